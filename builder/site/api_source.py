"""Where the text of generated API pages comes from. Only a plug-in can read one; the core hands it around."""

import re
from abc import ABC, abstractmethod
from hashlib import sha256
from pathlib import Path

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.plugins import parts
from builder.profiles import Profile
from builder.sources.changes import Change
from builder.sources.remote import Remote

_NUMBER = re.compile(r"(?:[#＃]|https?://[^\s?#]{1,300}/pull/)?(\d{1,9})(?:[/?#]\S*+|[.,;。，；])?")
_A_DAY = 24 * 3600


class ApiSource:
    """This one holds nothing, and `unavailable` says why. A plug-in's subclass holds a package."""

    def __init__(self, unavailable: Message | None) -> None:
        self.unavailable = unavailable  # why a name that is not found may exist all the same
        self.origin = ""  # the release or commit that it holds
        self.identity = sha256(repr([unavailable]).encode()).hexdigest()[:24]  # changes with what it holds

    def file(self, path: str) -> bytes | None:
        """By its path in the code repository. None if the source lacks it, or it is too large to read."""
        return None

    def changed_files(self, base: "ApiSource") -> list[Change]:
        """Between two commits of a code PR."""
        return []

    def fault_in(self, path: str) -> tuple[int, str] | None:
        """The line at which one of its files cannot be parsed, and why."""
        return None


NO_API_SOURCE = ApiSource(Message("No API source is loaded."))


class ApiReader(ABC):
    """A plug-in's part: opens API sources. The functions below say what each method must do."""

    @abstractmethod
    def open(self, spec: str, profile: Profile, cache_dir: Path) -> ApiSource | None: ...

    @abstractmethod
    def prepare(
        self, spec: str, profile: Profile, cache_dir: Path, summarise: bool, fresh_seconds: float
    ) -> None: ...

    @abstractmethod
    def fetch_code_pr(
        self, remote: Remote | str, number: int, profile: Profile, cache_dir: Path, fallback: ApiSource
    ) -> str: ...

    @abstractmethod
    def open_code_pr(
        self,
        remote: Remote | str,
        number: int,
        commit: str,
        profile: Profile,
        cache_dir: Path,
        fallback: ApiSource,
        against: str = "",
    ) -> ApiSource: ...


def _reader(profile: Profile) -> ApiReader | None:
    return next(iter(parts(profile.plugins, ApiReader)), None) if profile.api.package else None  # type: ignore[type-abstract]


def open_api_source(spec: str, profile: Profile, cache_dir: Path) -> ApiSource | None:
    """`spec` is what the operator names. Quick, with no network: None if it has yet to be prepared."""
    reader = _reader(profile)
    return reader.open(spec, profile, cache_dir) if reader else NO_API_SOURCE


def prepare_api_source(
    spec: str, profile: Profile, cache_dir: Path, summarise: bool = True, fresh_seconds: float = _A_DAY
) -> None:
    """Download it, or its newer release if none was looked for in the last `fresh_seconds`.

    `summarise` reads all of it ahead, which only pays in a server.
    """
    if reader := _reader(profile):
        reader.prepare(spec, profile, cache_dir, summarise, fresh_seconds)


def _code_pr_reader(profile: Profile) -> ApiReader:
    if reader := _reader(profile):
        return reader
    raise InputError("bad-code-pr", Message("This project has no API pages."))


def fetch_code_pr(
    remote: Remote | str, number: int, profile: Profile, cache_dir: Path, fallback: ApiSource
) -> str:
    """Fetch the pull request as it is now, and give its head commit."""
    return _code_pr_reader(profile).fetch_code_pr(remote, number, profile, cache_dir, fallback)


def open_code_pr(
    remote: Remote | str,
    number: int,
    commit: str,
    profile: Profile,
    cache_dir: Path,
    fallback: ApiSource,
    against: str = "",
) -> ApiSource:
    """The package at a commit of the code PR, or at its base. A name that it lacks comes from `fallback`.

    `against` is the commit that it is compared with. What only that one has was added or removed between
    the two, so `fallback` does not stand in for it.
    """
    return _code_pr_reader(profile).open_code_pr(
        remote, number, commit, profile, cache_dir, fallback, against
    )


def named_code_pr(body: str, key: str) -> int | None:
    """The number on the last line of a pull request's description that reads `KEY=number`."""
    if not key:
        return None
    for line in reversed(body.removeprefix("\ufeff").splitlines()):
        name, equals, value = line.partition("=")
        if equals and name.strip() == key:
            number = _NUMBER.fullmatch(next(iter(value.split(maxsplit=1)), ""))
            return (int(number[1]) or None) if number else None
    return None
