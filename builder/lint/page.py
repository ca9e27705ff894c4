"""What a rule is given: a parsed page, and a way to ask about its site."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

from builder.core.pages import PageInput
from builder.core.text import Format
from builder.languages import Language, other_east_asian_language
from builder.lint.includes import included_documents
from builder.lint.lookups import LabelFault, dead_targets, label_faults
from builder.lint.settings import Scope, Settings
from builder.markup.api_page import ApiPage, read_api_page
from builder.markup.document import Document, Kind, Link, Span
from builder.markup.parse import parse
from builder.markup.positions import Positions, positions_in
from builder.markup.scan import normalise_label
from builder.profiles import Profile
from builder.site.conf_settings import page_settings
from builder.site.expanders import macro_pattern
from builder.site.myst_syntax import myst_syntax
from builder.site.questions import Ask

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
has_han = re.compile(f"[{HAN}]").search
_HAN_RUN = re.compile(f"[{HAN}]+")
_LATIN_RUN = re.compile("[A-Za-z]+")
_EAST_ASIAN = {
    "zh": has_han,
    "ja": re.compile(f"[{HAN}\u3041-\u30ff]").search,
    "ko": re.compile("[\uac00-\ud7a3]").search,
}
_FOOTNOTE_LABEL = re.compile(r"\[[^\]\s]++\]")
_MARKED_EXTERNAL = re.compile(r"[^()\n]{0,200}\)\{[^{}\n]{0,200}\.external\b")
_NEARBY = 200
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


T = TypeVar("T")


def _count(letters: re.Pattern[str], text: str) -> int:
    return sum(map(len, letters.findall(text)))


@dataclass(frozen=True)
class PageKind:
    """A plug-in's part: a scope of its own, which its rules and a profile's terms can be limited to."""

    name: str
    holds: Callable[["Page"], bool]


class Page:
    def __init__(
        self,
        given: PageInput,
        profile: Profile,
        settings: Settings,
        ask: Ask,
        rule_names: Collection[str],
        positions: Positions | None = None,
    ) -> None:
        self.input = given
        self.profile = profile
        self.settings = settings
        self.ask = ask
        self.rule_names = rule_names  # of every rule that a comment may silence
        self.path = given.source.path
        self.positions = positions or positions_in(given.source)
        self.text = self.positions.text  # for a notebook, its Markdown cells
        self.document = self.parse(self.text)
        self._derived: dict[Callable[..., Any], Any] = {}

    def parse(self, text: str) -> Document:
        """This page's text, or an edited one."""
        return parse(text, self.input.source.format is Format.RST, macro_pattern(self.profile))

    @property
    def prose(self) -> str:
        return self.document.prose

    @cached_property
    def language(self) -> Language:
        return self.profile.language(self.input.language)

    @cached_property
    def languages(self) -> frozenset[str]:
        """Those whose prose rules apply: the page's own, unless its text shows that it is in another."""
        own = self.language.base
        if own != "zh":
            return frozenset([own, "zh"] if own == "en" and self._is_untranslated_copy() else [own])
        if other := other_east_asian_language(self.prose):
            return frozenset([other])
        return frozenset([own] if has_han(self.text) else [])

    def _is_untranslated_copy(self) -> bool:
        """Where a profile names Chinese, an English page may start as a copy of the Chinese one."""
        named = (self.profile.language(code).base for code in self.profile.languages)
        if "zh" not in named or not has_han(self.text) or other_east_asian_language(self.prose):
            return False
        return _count(_HAN_RUN, self.prose) >= _count(_LATIN_RUN, self.prose)

    def is_east_asian(self, span: Span) -> bool:
        """Whether a Chinese, Japanese or Korean page has its own script in a span or near it.

        These put no space beside markup, which then fails silently all the time, so there it is taken for a
        mistake. In other text that Sphinx accepts, it is more often meant as it is, and a rule only suggests.
        """
        start, end = max(span.start - _NEARBY, 0), span.end + _NEARBY
        find_script = _EAST_ASIAN.get(self.language.base)
        return bool(find_script and find_script(self.text, start, end))

    @cached_property
    def api(self) -> ApiPage | None:
        """For any RST page that describes a Python object, whatever its language or profile."""
        return read_api_page(self.document)

    @cached_property
    def _myst_syntax(self) -> set[str]:
        return myst_syntax(self.input, self.profile, self.ask)

    def has_myst(self, syntax: str) -> bool:
        """Lint reads all of MyST's syntax, of which a project may have switched on only some."""
        return syntax in self._myst_syntax

    @cached_property
    def included(self) -> list[Document]:
        return included_documents(
            self.document, self.path, page_settings(self.input, self.profile, self.ask), self.ask
        )

    @cached_property
    def defined_references(self) -> set[str]:
        """The substitutions and footnotes that RST may refer to here, as in `|name|` and `[1]_`."""
        defined = {"|release|", "|version|", "|today|"}
        if vocabulary := self.input.vocabulary:
            defined |= {f"|{normalise_label(name)}|" for name in vocabulary.substitutions}
        for document in (self.document, *self.included):
            for block in document.of_kind(Kind.OTHER):
                if block.name == "substitution" and block.argument:
                    defined.add(f"|{normalise_label(document.read(block.argument))}|")
                elif block.name == "footnote" and (
                    label := _FOOTNOTE_LABEL.search(document.text, *block.head)
                ):
                    defined.add(f"{label[0].lower()}_")
        return defined

    @cached_property
    def label_faults(self) -> dict[str, LabelFault]:
        """By normalised name, the labels asked for that are undefined or have no title."""
        wanted = {normalise_label(link.target) for link in self.document.links if link.kind == "ref"}
        if not wanted or not self.input.has_repository:
            return {}
        return self.ask(label_faults, self.input.language, sorted(wanted))

    @cached_property
    def dead_links(self) -> list[tuple[str, Link, str]]:
        """Each link that leads nowhere, after its kind, and then a file that it may mean."""
        asked: dict[tuple[str, str], list[Link]] = {}
        for link in self.document.links if self.input.has_repository else ():
            if key := self._local_target(link):
                asked.setdefault(key, []).append(link)
        keys = list(asked)
        dead = self.ask(dead_targets, self.input.language, self.path, keys) if keys else {}
        return [(keys[index][0], link, near) for index, near in dead.items() for link in asked[keys[index]]]

    def _local_target(self, link: Link) -> tuple[str, str] | None:
        target = "".join(link.target.split("\n")).strip()
        is_standard_include = link.kind == "file" and target.startswith("<")
        is_external = _MARKED_EXTERNAL.match(self.text, link.span.end) and self.has_myst("attrs_inline")
        if link.kind in ("ref", "name") or is_standard_include or is_external:
            return None
        if _SCHEME.match(target):
            live = self.profile.live_site and re.match(self.profile.live_site, target)
            return ("live", live[0]) if live else None
        is_url = link.kind == "link" or (link.kind == "picture" and not self.document.is_rst)
        file = target.partition("#")[0].partition("?")[0] if is_url else target
        is_name = self.document.is_rst and link.kind == "link" and file.endswith("_")
        # A link from the root names the web server's root, which is not the repository's.
        from_root = file.startswith("/") and link.kind == "link"
        return (link.kind, file) if file and self.input.placed and not is_name and not from_root else None

    @cached_property
    def scopes(self) -> set[Scope]:
        return {Scope.ANY, Scope.RST if self.document.is_rst else Scope.MARKDOWN}

    def is_in(self, scope: Scope | PageKind) -> bool:
        return self.derived(scope.holds) if isinstance(scope, PageKind) else scope in self.scopes

    def derived(self, compute: Callable[[Self], T]) -> T:
        """`compute(page)`, worked out once for all the rules that need it."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]
