"""Make a pull request in the spare repository, have it previewed and reviewed, and take it away again."""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime

from django.conf import settings
from django.utils import timezone
from pydantic import TypeAdapter

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.github.bot import bot
from webapp.github.credentials import credentials, is_on_github, own_address
from webapp.github.errors import Refused
from webapp.github.models import Delivery
from webapp.github.webhooks import Event
from webapp.operations.doctor.examination import CheckStatus, Result, attempt, failed, ok, warning
from webapp.operations.doctor.round_trip.steps import PAGE, TEXT
from webapp.operations.doctor.services import is_migrated
from webapp.previews.github_addresses import github_name
from webapp.previews.models import Project

Outcome = tuple[str, Result]  # with the step's key
OUTCOME = TypeAdapter(Outcome)
_TITLE = "galley doctor"
_SECONDS_FOR_THE_REHEARSAL = 600
_SHARED_WITH_THE_SERVER = ("DATABASE_URL", "REDIS_URL", "GALLEY_STORAGE_DIR", "GALLEY_S3_BUCKET")


def needs(name: str) -> Message:
    return Message(
        "The round trip opens a pull request in {name}, writes to it, closes it and deletes "
        "its branch. There it needs write permission for Contents, Pull requests and Checks "
        "(a token: Commit statuses).",
        name=name,
    )


def _own_repositories() -> set[str]:
    projects = list(Project.objects.all())
    addresses = [settings.PADDLE_REPO, settings.PADDLE_CODE_REPO, *(each.code_repo for each in projects)]
    names = [*map(github_name, addresses), *(each.github_repo for each in projects if is_on_github(each))]
    return {name.lower() for name in names}


def _require_spare(name: str) -> None:
    if name.lower() in _own_repositories():
        raise InputError(
            "not-spare",
            Message("{name} belongs to one of Galley's projects, so nothing was written there.", name=name),
        )


@dataclass
class _Trip:
    project: Project  # never saved
    branch: str = field(default_factory=lambda: f"galley-doctor/{secrets.token_hex(4)}")
    began_at: datetime = field(default_factory=timezone.now)
    base: str = ""
    base_commit: str = ""
    branch_asked_for: bool = False
    pull_asked_for: bool = False
    number: int = 0

    @property
    def path(self) -> str:
        return f"/repos/{self.project.github_repo}"

    def find_repository(self) -> Result:
        if not is_migrated():
            return failed(Message("Start Galley once first."))
        _require_spare(self.project.github_repo)
        client = bot(self.project)
        repository = client.get(self.path)
        _require_spare(name := repository["full_name"])  # a renamed repository answers to its old name too
        self.project.github_repo, self.base = name, repository["default_branch"]
        self.base_commit = client.get(f"{self.path}/git/ref/heads/{self.base}")["object"]["sha"]
        return ok(Message("{name} can be read.", name=name))

    def make_branch(self) -> Result:
        client, objects = bot(self.project), f"{self.path}/git"
        base_tree = client.get(f"{objects}/commits/{self.base_commit}")["tree"]["sha"]
        entry = {"path": PAGE, "mode": "100644", "type": "blob", "content": TEXT}
        tree = client.write("POST", f"{objects}/trees", {"base_tree": base_tree, "tree": [entry]})["sha"]
        fields = {"message": _TITLE, "tree": tree, "parents": [self.base_commit]}
        commit = client.write("POST", f"{objects}/commits", fields)["sha"]
        self.branch_asked_for = True
        client.write("POST", f"{objects}/refs", {"ref": f"refs/heads/{self.branch}", "sha": commit})
        return ok(Message("Made {branch}.", branch=self.branch))

    def open_pull_request(self) -> Result:
        self.pull_asked_for = True
        fields = {"title": _TITLE, "head": self.branch, "base": self.base}
        opened = bot(self.project).write("POST", f"{self.path}/pulls", fields)
        self.number, url = opened["number"], opened["html_url"]
        return ok(Message("Opened {url}", url=url))

    def _environment(self, data_dir: str) -> dict[str, str]:
        own = asdict(credentials())
        given = {f"GITHUB_{name.upper()}": own[name] for name in ("app_id", "private_key", "token")} | {
            "GITHUB_URL": settings.GITHUB_URL,
            "GITHUB_API": settings.GITHUB_API,
            "GITHUB_WRITE_PAUSE_SECONDS": str(settings.GITHUB_WRITE_PAUSE_SECONDS),
            "PUBLIC_URL": own_address() or "http://localhost",
            "DATA_DIR": data_dir,
        }
        inherited = {name: value for name, value in os.environ.items() if name not in _SHARED_WITH_THE_SERVER}
        return inherited | {f"GALLEY_{name}": value for name, value in given.items()}

    def rehearse(self) -> Iterator[Outcome]:
        """In a process with a data folder of its own, so that this instance never holds the project."""
        module = f"{__package__}.rehearsal"
        command = [sys.executable, "-P", "-m", module, self.project.repo, str(self.number)]
        with (
            tempfile.TemporaryDirectory(prefix="galley-doctor-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as log,
            subprocess.Popen(
                command, env=self._environment(folder), stdout=subprocess.PIPE, stderr=log
            ) as process,
        ):
            limit = threading.Timer(_SECONDS_FOR_THE_REHEARSAL, process.kill)
            limit.start()
            try:
                yield from map(OUTCOME.validate_json, process.stdout or ())
                status = process.wait()
            finally:
                limit.cancel()
                process.kill()
            if status:
                log.seek(0)
                cause = log.read().decode(errors="replace").strip().rpartition("\n")[2] or status
                yield "build", failed(Message("The test stopped early: {cause}", cause=cause))

    def _was_announced(self) -> bool:
        payloads = Delivery.objects.filter(received_at__gte=self.began_at).values_list("payload", flat=True)
        events = map(TypeAdapter(Event).validate_json, payloads)
        return any(
            (each.repository, each.number) == (self.project.github_repo, self.number) for each in events
        )

    def await_webhook(self, seconds: float) -> Result:
        if not credentials().webhook_secret:
            remedy = Message("To have them, set GALLEY_GITHUB_WEBHOOK_SECRET.")
            return warning(Message("Webhooks are not set up, so Galley polls."), remedy)
        deadline = time.monotonic() + seconds
        while not self._was_announced():
            if time.monotonic() > deadline:
                return warning(Message("None arrived for this pull request."))
            time.sleep(0.2)
        return ok(Message("It arrived, with the right signature."))

    def tidy_up(self) -> Result:
        """What was asked for may exist even though no answer came."""
        client, owner = bot(self.project), self.project.github_repo.partition("/")[0]
        try:
            if self.pull_asked_for:
                found = client.every(f"{self.path}/pulls", head=f"{owner}:{self.branch}")
                for number in [self.number] if self.number else [each["number"] for each in found]:
                    client.write("PATCH", f"{self.path}/pulls/{number}", {"state": "closed"})
        finally:
            try:
                client.write("DELETE", f"{self.path}/git/refs/heads/{self.branch}")
            except Refused as refusal:
                if not refusal.is_invalid:  # GitHub's answer for a branch that does not exist
                    raise
        return ok(
            Message("No open pull request and no branch {branch} is left.", branch=self.branch),
        )


def round_trip(name: str, webhook_seconds: float) -> Generator[Outcome, None, None]:
    """It ends at the first step that the rest depend on, and tidies up even when it is interrupted."""
    trip = _Trip(Project(repo=f"{settings.GITHUB_URL}/{name}.git", github_repo=name))
    steps = {"repository": trip.find_repository, "branch": trip.make_branch, "pull": trip.open_pull_request}
    tidied: list[Outcome] = []
    try:
        for key, step in steps.items():
            yield key, (result := attempt(step))
            if result.status is CheckStatus.FAILED:
                break
        else:
            yield from trip.rehearse()
            yield "webhook", attempt(lambda: trip.await_webhook(webhook_seconds))
    finally:
        if trip.branch_asked_for:
            tidied.append(("tidy", attempt(trip.tidy_up)))
    yield from tidied
