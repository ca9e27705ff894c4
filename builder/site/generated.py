"""Pages that no file holds: a plug-in writes one for an API that a page of another language describes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from builder.core.messages import Message
from builder.core.plugins import parts
from builder.markup.scan import PageScan
from builder.profiles import Profile
from builder.site.api_source import ApiSource
from builder.site.layout import Layout
from builder.sources.changes import ChangeKind


@dataclass(frozen=True)
class GeneratedPage:
    path: str  # where its file would be
    api_name: str
    described_in: str  # the path of the committed page that describes the same API, or should
    label: str  # the one that it defines


LineRange = tuple[int, int]  # the first and the last


@dataclass(frozen=True)
class DescribedCode:
    """A function, class or member on a generated page, and the lines of code that it is made from."""

    lines: LineRange  # of the page, from its signature on
    file: str
    signature_lines: LineRange
    doc_lines: LineRange | None


@dataclass(frozen=True)
class GeneratedText:
    rst: str | None
    reason: Message | None = None  # why there is no text
    origin: str = ""  # the release or commit it came from
    file: str = ""
    lines: tuple[int, ...] = ()  # for each line of `rst`, its line in `file`
    # By line of `rst`, the file and line of text that comes from another file, as an inherited method's does.
    elsewhere: Mapping[int, tuple[str, int]] = field(default_factory=dict)
    described: tuple[DescribedCode, ...] = ()

    def place(self, line: int) -> tuple[str, int]:
        """The file and line that a line of `rst` comes from."""
        return self.elsewhere.get(line) or (self.file, self.lines[min(max(line, 1), len(self.lines)) - 1])


class PageGenerator(ABC):
    """A plug-in's part. Which pages exist depends on the snapshot alone, and their text on the API source."""

    language: str  # of the pages that it writes

    @abstractmethod
    def docname_decided_by(self, layout: Layout, path: str) -> str | None:
        """The page that may come or go when this file changes."""

    @abstractmethod
    def page(self, layout: Layout, scans: Mapping[str, PageScan], docname: str) -> GeneratedPage | None:
        """For a docname that no file has."""

    @abstractmethod
    def label(self, api_name: str) -> str: ...

    @abstractmethod
    def may_be_published(self, profile: Profile, docname: str) -> bool:
        """Whether the live site may have such a page, though no committed page calls for it."""

    @abstractmethod
    def why_absent(self, source: ApiSource, api_name: str) -> Message | None:
        """None if there is text. Much quicker than writing it."""

    @abstractmethod
    def text(self, source: ApiSource, api_name: str) -> GeneratedText: ...

    def changed_apis(
        self, before: ApiSource, after: ApiSource, described: Collection[str]
    ) -> dict[str, ChangeKind]:
        """The APIs whose pages differ: those that committed pages describe, and other public ones.

        One is `AFFECTED` if all that changed in it is also on another of these pages.
        """
        return {}

    def undescribed_page(self, layout: Layout, api_name: str) -> GeneratedPage | None:
        """Where the page of an API would be that no committed page describes."""
        return None

    def needs_translating(self, before: ApiSource, after: ApiSource, api_name: str) -> bool:
        """Whether more has changed than what a translation takes over by itself."""
        return True


def page_generator(profile: Profile, language: str | None = None) -> PageGenerator | None:
    """The first that writes this language, or any."""
    generators = parts(profile.plugins, PageGenerator)  # type: ignore[type-abstract]
    return next((each for each in generators if language in (None, each.language)), None)
