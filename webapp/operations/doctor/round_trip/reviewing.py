"""Preview and review one pull request with the server's jobs and outbox tasks, reading each back."""

from collections.abc import Iterator
from importlib import import_module

from builder.core.errors import GalleyError
from builder.core.messages import Message
from webapp.accounts.models import Role
from webapp.accounts.people import ensure_user
from webapp.github.bot import bot
from webapp.github.check_runs import update_check
from webapp.github.credentials import credentials
from webapp.github.discussion import Json, read_comments, read_states
from webapp.github.link_comment import comment_body, update_link
from webapp.github.models import Pull, ThreadCopy
from webapp.github.outbox import empty_outbox
from webapp.github.pulls import read_pull
from webapp.github.reports import report_on
from webapp.github.reviews_out import send_review
from webapp.github.threads_out import send_thread
from webapp.jobs.models import Job
from webapp.jobs.queue import execute
from webapp.operations.doctor.examination import CheckStatus, Result, attempt, failed, failure_of, ok
from webapp.operations.doctor.round_trip.spare import Outcome
from webapp.operations.doctor.round_trip.steps import LINE, PAGE
from webapp.previews.models import Preview, Revision
from webapp.previews.projects import add_project
from webapp.previews.submitting import submit
from webapp.reviews.models import Thread, Verdict
from webapp.reviews.reviewing import submit_review
from webapp.reviews.threads import Remark, Target, reply, set_resolved, start_thread

_SUGGESTED, _REPLY = "这是一条修改建议。", "这是一条回复。"
_SUBMISSIONS = 3  # git may lag behind the API


def _run_jobs() -> None:
    """All but the outbox, whose tasks are run one by one so that each gets a verdict."""
    waiting = Job.objects.filter(state=Job.State.QUEUED).exclude(kind=empty_outbox.name)
    while job := waiting.order_by("pk").first():
        execute(job.pk)


def _read_back(found: object, success: Message) -> Result:
    if found:
        return Result(CheckStatus.OK, success)
    return failed(Message("It was sent, but GitHub does not show it."))


class _Rehearsal:
    def __init__(self, repo: str, number: int) -> None:
        self.project = add_project("doctor", "galley doctor", repo, "sphinx", "none", "")
        self.number, self.reviewer = number, ensure_user("galley doctor", Role.REVIEWER)
        self.path = f"/repos/{self.project.github_repo}"
        self.first_failures: dict[str, Result] = {}

    @property
    def pull(self) -> Pull:
        return Pull.objects.get()

    @property
    def revision(self) -> Revision:
        return Revision.objects.get()

    def _comments(self) -> list[Json]:
        return read_comments(bot(self.project), self.pull)

    def build(self) -> Result:
        """The comment and the check first go out while it builds, as they do for any pull request."""
        read_pull.work(self.project, self.number)
        for key, task in (("link", update_link), ("check", update_check)):
            try:
                task.work(self.project, self.number)
            except GalleyError as error:
                self.first_failures[key] = failure_of(error)
        for _ in range(_SUBMISSIONS):
            _run_jobs()
            if not (failure := Preview.objects.get().failure):
                break
            submit(self.project, self.number)
        if failure:
            return failed(failure.message)
        if not self.revision.pages.filter(path=PAGE, built=True).exists():
            return failed(Message("{page} was not built.", page=PAGE))
        self.project.refresh_from_db()
        if self.project.private:
            return ok(Message("Fetched from a private repository, and built."))
        return ok(Message("Fetched and built."))

    def edit_link(self) -> Result:
        update_link.work(self.project, self.number)
        pull = self.pull
        posted = bot(self.project).every(f"{self.path}/issues/{self.number}/comments")
        bodies = [each["body"].strip() for each in posted if each["id"] == pull.comment_id]
        found = bodies == [comment_body(pull, report_on(pull)).strip()]
        return _read_back(found, Message("Posted, edited and read back."))

    def end_check(self) -> Result:
        update_check.work(self.project, self.number)
        client, commit = bot(self.project), f"{self.path}/commits/{self.pull.head}"
        if credentials().is_app:
            ours = {each.external_id.hex for each in self.pull.checks.all()}
            runs = client.get(f"{commit}/check-runs", filter="all")["check_runs"]
            found = any(each["external_id"] in ours and each["status"] == "completed" for each in runs)
        else:
            statuses = client.every(f"{commit}/statuses")
            found = any(
                each["context"].startswith("Galley") and each["state"] != "pending" for each in statuses
            )
        return _read_back(found, Message("Started, completed and read back."))

    def review(self) -> Result:
        remark = Remark("galley doctor", _SUGGESTED)
        start_thread(self.revision, Target(PAGE, LINE), self.reviewer, remark, in_worker=True)
        send_review.work(self.project, submit_review(self.revision, self.reviewer, Verdict.COMMENT).pk)
        on_the_line = [each["body"] for each in self._comments() if each["line"] == LINE]
        found = any(f"suggestion\n{_SUGGESTED}" in body for body in on_the_line)
        return _read_back(found, Message("Posted with a suggestion on a line, and read back."))

    def reply(self) -> Result:
        reply(Thread.objects.get(), self.reviewer, Remark(_REPLY), in_worker=True)
        send_thread.work(self.project, ThreadCopy.objects.get().pk)
        found = any(each.get("in_reply_to_id") and _REPLY in each["body"] for each in self._comments())
        return _read_back(found, Message("Posted in the thread, and read back."))

    def resolve(self) -> Result:
        set_resolved(Thread.objects.get(), True, self.reviewer)
        send_thread.work(self.project, ThreadCopy.objects.get().pk)
        if (copy := ThreadCopy.objects.get()).resolving_refused:
            return failed(Message("GitHub refused to resolve the thread."))
        state = read_states(bot(self.project), self.pull, self._comments()).get(copy.root_id or 0)
        return _read_back(state and state["isResolved"], Message("Resolved, and read back."))


def preview_and_review(repo: str, number: int) -> Iterator[Outcome]:
    for app in ("previews", "github"):
        import_module(f"webapp.{app}.tasks")
    rehearsal = _Rehearsal(repo, number)
    for key, step, is_needed in (
        ("build", rehearsal.build, True),
        ("link", rehearsal.edit_link, False),
        ("check", rehearsal.end_check, False),
        ("review", rehearsal.review, True),
        ("reply", rehearsal.reply, False),
        ("resolve", rehearsal.resolve, False),
    ):
        yield key, (result := rehearsal.first_failures.get(key) or attempt(step))
        if is_needed and result.status is CheckStatus.FAILED:
            return
