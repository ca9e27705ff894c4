"""What every engine offers: a page's HTML, Sphinx's warnings, and an inventory of the site. None lints.

    with engine.open(site.base).fork(site) as session:
        rendered = session.render(page)

tests/builder/engines/test_contract.py holds each engine to this.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from builder.core.errors import Failure
from builder.core.findings import SphinxWarning
from builder.core.messages import Message
from builder.core.pages import PageInput, Vocabulary
from builder.site.site import Site
from builder.sources.changes import Change
from builder.sources.snapshot import Snapshot

# These may be the machine's fault as much as the page's, so a result with one of them is never kept.
PASSING_FAILURES = ("too-slow", "child-died", "out-of-memory")


class Passage(NamedTuple):
    """A text that a gettext catalog can translate."""

    msgid: str
    line: int  # the one that Sphinx names in a warning about it


@dataclass(frozen=True)
class Rendered:
    """`html` is the sanitised body, with Sphinx's own relative links.

    Its blocks are the source map. One from the page's own file has `data-line`. One from an included
    file or a docstring may have `data-source-path` and `data-source-line` instead.
    On a page that `is_translated`, each passage's block also has its percent-encoded `data-msgid`.
    """

    html: str = ""
    title: str = ""
    warnings: tuple[SphinxWarning, ...] = ()
    failure: Failure | None = None  # why there is no body
    notice: Message | None = field(default=None, kw_only=True)  # or why, if that is no fault
    passages: tuple[Passage, ...] = field(default=(), kw_only=True)  # of a page that `is_translated`


class Destination(NamedTuple):
    """Where a reference leads."""

    path: str  # of the page's source in the repository, where a generated page has no file
    title: str  # as plain text; may be empty


@dataclass(frozen=True)
class Inventory:
    """The names that one language's site defines."""

    documents: Mapping[str, Destination]  # by docname, generated pages too
    labels: Mapping[str, Destination]  # by lower-case name
    objects: Mapping[str, str]  # from a full name to its kind, such as "function"
    vocabulary: Vocabulary


class Session(Protocol):
    """One site, ready to be rendered."""

    @property
    def left_out(self) -> Sequence[str]:
        """The paths that differ from the base's and were not used, since they are code."""

    def render(self, page: PageInput) -> Rendered:
        """A page of the site. The page's fault gives a `failure`, and the engine's raises OperatorError."""

    def inventory(self, language: str) -> Inventory: ...

    def vocabulary(self, language: str) -> Vocabulary:
        """As in the inventory, but without waiting for the change to be read."""

    def affected(self, base: Site, changes: Sequence[Change]) -> Sequence[str]:
        """The paths of the pages that read differently than in `base`, though `changes` do not edit them."""

    def themed_file(self, language: str, name: str) -> bytes | None:
        """A file of the site in the project's own theme, such as `a/b.html` or `_static/basic.css`."""


class Warm(Protocol):
    """An engine that has read a base."""

    @property
    def version(self) -> str:
        """Changes with anything but the site's files that can change a page."""

    def fork(self, site: Site) -> AbstractContextManager[Session]:
        """Called for each page and from several threads, so it must be cheap after the first time."""


class Engine(Protocol):
    def open(self, base: Snapshot) -> Warm:
        """May take minutes the first time, and is cheap after. The code in `base` may be run."""
