"""A repository elsewhere, and the part of the user's git configuration that reaching it takes."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.core.proxies import proxy_variables
from builder.sources.git import BareRepository, GitError, Repository, run_git
from builder.sources.git_environment import Setting, configured_environment, with_settings

TokenSource = Callable[[], str | None]

_FOR_REACHING = re.compile(
    r"(credential|http)\..+|url\..+\.insteadof|core\.(askpass|gitproxy|sshcommand)|ssh\.variant|safe\.directory"
)
# Those that only lead to a server. A rewrite to ssh, or to an address with a user, brings credentials.
_WITHOUT_IDENTITY = re.compile(
    r"http\.([^@]+\.)?(proxy\w*|sslcainfo|sslcapath|sslverify|sslbackend|version)"
    r"|url\.(https?://|file://|/)[^@]*\.insteadof|safe\.directory"
)
_ASKS_WHO_IT_IS = re.compile("could not read Username|repository '.*' not found|returned error: 40[14]")
_READ_AGAIN_SECONDS = 30
_STALL_LIMITS = (("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "30"))
_TOKEN_VARIABLE = "GALLEY_GIT_TOKEN"
# printf is built into the shell, so the token is no process's argument.
_TOKEN_HELPER = f"!printf 'username=x-access-token\\npassword=%s\\n' \"${_TOKEN_VARIABLE}\" #"
# curl reads .netrc from the home folder.
_NO_CREDENTIALS = {"HOME": os.devnull, "NETRC": os.devnull, "GIT_ASKPASS": "", "SSH_ASKPASS": ""}
_NOWHERE = Path("/")  # for commands that need no repository


def is_local(remote: str) -> bool:
    return remote.startswith("file://") or not re.match(r"[^/]+:", remote)


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]{1,500}@", "", text)


def settings_for_reaching(url: str) -> list[Setting]:
    """The user's credentials, proxies, certificates, ssh and URL rewrites, and the folders they trust."""
    # The URL is for `includeIf "hasconfig:remote.*.url:…"`.
    environment = with_settings(configured_environment(), [("remote.origin.url", url)])
    listed = run_git(_NOWHERE, ["config", "--list", "-z"], environment | {"GIT_DIR": "."}, seconds=10)
    entries = (entry.partition("\n") for entry in os.fsdecode(listed).split("\0"))
    return [
        (name, value if has_value else "true")
        for name, has_value, value in entries
        if _FOR_REACHING.fullmatch(name)
    ]


@lru_cache(maxsize=32)
def _recent_settings(url: str, _environment: frozenset[Setting], _period: int) -> list[Setting]:
    try:
        return settings_for_reaching(url)
    except GitError:  # most remotes need none of it, and `galley doctor` reports the cause
        return []


def _without_identity(settings: Sequence[Setting]) -> list[Setting]:
    """Paths are spelt out, since git then runs with no home folder."""
    kept = [(name, value) for name, value in settings if _WITHOUT_IDENTITY.fullmatch(name)]
    return [
        (name, str(Path(value).expanduser()) if value.startswith("~/") else value) for name, value in kept
    ]


@contextmanager
def _file_trusting(folders: Sequence[str]) -> Iterator[str]:
    """The git that serves a local repository takes `safe.directory` only from a file."""
    with tempfile.NamedTemporaryFile(prefix="galley-git-") as file:
        for folder in folders:
            quoted = folder.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            file.write(os.fsencode(f'[safe]\ndirectory = "{quoted}"\n'))
        file.flush()
        yield file.name


@dataclass(frozen=True)
class Remote:
    url: str
    # Asked before each connection over a network, since a token expires. Only HTTP uses the answer.
    token: TokenSource | None = field(default=None, compare=False, repr=False)
    anonymous: bool = False  # whether to leave out the user's credentials

    def __bool__(self) -> bool:
        return bool(self.url)

    def __str__(self) -> str:
        return without_credentials(self.url)

    @property
    def location(self) -> str:
        """What git is given: a path is made absolute, since git runs in another folder."""
        is_path = is_local(self.url) and not self.url.startswith("file://")
        return str(Path(self.url).expanduser().absolute()) if is_path else self.url

    def run(
        self, repository: Repository, *arguments: str, settings: Sequence[Setting] = (), **options: Any
    ) -> bytes:
        """A git command that connects to this remote. `options` are those of `run_git`."""
        period = int(time.monotonic() // _READ_AGAIN_SECONDS)
        users = _recent_settings(self.location, frozenset(os.environ.items()), period)
        environment = repository.environment() | proxy_variables()
        if self.anonymous:
            users = _without_identity(users)
            environment |= _NO_CREDENTIALS
        environment = with_settings(environment, [*users, *_STALL_LIMITS, *settings])
        server = re.match(r"https?://[^/]+", without_credentials(self.url))
        if (token := self.token() if self.token and not is_local(self.url) else None) and server:
            # The empty value drops the user's own helpers, which would store the token.
            helpers = [("credential.helper", ""), (f"credential.{server[0]}.helper", _TOKEN_HELPER)]
            environment = with_settings(environment, helpers) | {_TOKEN_VARIABLE: token}
        with ExitStack() as stack:
            if trusted := [value for name, value in users if name == "safe.directory"]:
                environment["GIT_CONFIG_GLOBAL"] = stack.enter_context(_file_trusting(trusted))
            try:
                return run_git(repository.path, arguments, environment, **options)
            except GitError as error:
                detail = without_credentials(error.detail)
                raise GitError(detail.replace(token, "…") if token else detail) from None

    def unreachable(self, error: GitError) -> OperatorError:
        return OperatorError(
            "remote-unreachable",
            Message(
                "The repository {remote} could not be fetched. git said: {detail}",
                remote=self,
                detail=error.detail,
            ),
        )

    def _list(self, option: str, *patterns: str, seconds: float) -> str:
        command = ("ls-remote", option, "--", self.location, *patterns)
        try:
            return self.run(BareRepository(_NOWHERE), *command, seconds=seconds).decode(errors="replace")
        except GitError as error:
            raise self.unreachable(error) from error

    def default_branch(self, seconds: float) -> str | None:
        listed = self._list("--symref", "HEAD", seconds=seconds)
        named = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listed, re.MULTILINE)
        return named[1] if named else None

    def is_open_to_anyone(self, seconds: float) -> bool | None:
        """Whether it can be read over HTTP with no credentials at all. None if the server does not say."""
        stranger = Remote(self.url, anonymous=True)
        try:
            stranger.run(BareRepository(_NOWHERE), "ls-remote", "--heads", "--", self.url, seconds=seconds)
        except GitError as error:
            return False if _ASKS_WHO_IT_IS.search(error.detail) else None
        return True

    def check(self, seconds: float) -> None:
        """Raises unless this is a repository with a branch, and Galley can read it."""
        if "\trefs/heads/" not in self._list("--heads", seconds=seconds):
            raise OperatorError(
                "remote-empty", Message("The repository {remote} has no branch.", remote=self)
            )
