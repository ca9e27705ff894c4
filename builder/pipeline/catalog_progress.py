"""How much of each page a language's catalogs translate, counted without a render."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from builder.compare.passages import passages_of, word_count
from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Format
from builder.markup.catalog import Catalog, Entry
from builder.site.site import Site
from builder.site.translations import located_in, reading_of

_NOT_WORDS = re.compile(r"[\W_]+")
_LAYOUT = re.compile(r"^(?:[-*+|>:] |\[ \] )+| \|(?= )|\\(?= |$)")  # the last is Markdown's line break
_FEWEST_WORDS = 2  # a paragraph of one word may be a setting's value, which Sphinx does not extract
# Where Sphinx may part what is one passage here: at a line, a cell, a classifier, or after a marker.
_EDGE = re.compile(
    r"\n[ \t>]*+(?:\d{1,9}[.)] |\[\^[^]\n]{1,200}\]:|:[\w-]{1,30}: .*|[`~:]{3,}+\{[\w:-]{1,30}\}"
    r"|\{(?:[.#]|[\w-]{1,30}=).*\}$|[-*+] \[[xX]\])?|[,|:]",
    re.MULTILINE,
)
_TYPE = re.compile(r"\s*+:(?:var|r)?type\b")  # which Sphinx does not extract
_FIELD = re.compile(r"\s*+:[\w -]{1,30}: ")  # in MyST, it may as well be a directive's option
_ATTRIBUTES = re.compile(r"\s*+\{(?:[.#]|[\w-]{1,30}=).*\}")  # MyST's, of the block below
_FENCE_WITH_TEXT = re.compile(r"\s*+[`~:]{3,}+\{\w{1,30}\} ++\S")


@dataclass(frozen=True)
class PageProgress:
    docname: str
    catalog: str  # its path, where the file may be yet to come
    translated: int = 0  # this and the next two count entries
    fuzzy: int = 0
    untranslated: int = 0
    absent: int = 0  # passages that the source has gained or reworded since the catalog was extracted
    words: int = 0  # still to be translated
    problem: Message | None = None  # why the catalog cannot be read


def _key(text: str) -> str:
    return _NOT_WORDS.sub("", text)


def _spelling(text: str) -> str:
    """Sphinx needs the very text, apart from its wrapping and the markers around it."""
    return " ".join(_LAYOUT.sub(" ", text.replace("\\|", "|")).split()).rstrip(":# ")


class _Passage(NamedTuple):
    words: int  # 0 unless Sphinx surely extracts it
    text: str
    lines: str  # as written


def _cells(row: str) -> Iterator[_Passage]:
    """A bar inside code would split a cell, and a row of HTML has no cells for Sphinx."""
    cells = row.split(" | ")
    is_sure = not any(each.count("`") % 2 or each.count("``") % 2 for each in cells)
    for cell in cells:
        is_text = is_sure and word_count(cell) >= _FEWEST_WORDS and not cell.startswith(("<", "!["))
        yield _Passage(word_count(cell) * is_text, cell, cell)


def _known_parts(lines: str, known: Sequence[str]) -> list[str]:
    """The keys, among the sorted `known`, that make up a passage. Empty if some of its text is in none."""
    pieces = [each for each in _EDGE.split(f"\n{lines}") if _key(each)]
    parts, start = [], 0
    while start < len(pieces):
        key, longest = "", None
        for end in range(start, len(pieces)):
            key += _key(pieces[end])
            at = bisect_left(known, key)
            if at == len(known) or not known[at].startswith(key):
                break
            longest = (key, end) if known[at] == key else longest
        if not longest:
            return []
        parts.append(longest[0])
        start = longest[1] + 1
    return parts


class CatalogProgress:
    """It keeps what it has read of the source's pages, for the next language."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._pages: dict[str, dict[str, _Passage]] = {}

    def _passages(self, docname: str) -> dict[str, _Passage]:
        """By key."""
        if docname not in self._pages:
            found = self._pages[docname] = {}
            with suppress(InputError):
                path = self._site.layout.path(docname, self._site.layout.source.code) or ""
                lines = (source := self._site.source(path)).text.split("\n")
                for each in passages_of(source):
                    if each.tag == "tr":
                        found |= {_key(cell.text): cell for cell in _cells(each.text)}
                    elif not each.is_code:
                        is_long = len(each.words) >= _FEWEST_WORDS or each.tag.startswith("h")
                        above = bool(each.admonition and _FENCE_WITH_TEXT.match(lines[each.line - 2]))
                        written = "\n".join(lines[each.line - 1 - above : each.end_line])
                        is_field = (_TYPE if source.format is Format.RST else _FIELD).match(written)
                        is_markup = each.text.startswith(("<", "![")) or _ATTRIBUTES.fullmatch(written)
                        is_sure = is_long and not (is_field or is_markup)
                        found[_key(each.text)] = _Passage(len(each.words) * is_sure, each.text, written)
        return self._pages[docname]

    def _of_catalog(self, language: str, path: str, docnames: list[str]) -> Iterator[PageProgress]:
        in_force: dict[tuple[str | None, str], Entry] = {}
        for each_path in self._site.layout.catalog_paths(docnames[0], language):
            catalog = reading_of(self._site, each_path).catalog
            if not isinstance(catalog, Catalog):
                yield from (
                    PageProgress(each, each_path, problem=catalog.failure.message) for each in docnames
                )
                return
            for entry in catalog.entries:  # the first folder that translates an entry wins
                if entry.key not in in_force or (entry.translated and not in_force[entry.key].translated):
                    in_force[entry.key] = entry
        by_key = {_key(entry.msgid): entry for entry in in_force.values()}
        spellings = {_spelling(entry.msgid) for entry in in_force.values()}
        located: dict[str, list[Entry]] = defaultdict(list)
        names, known = set(docnames), sorted(by_key)
        for entry in in_force.values():
            for docname in located_in(entry, names) if len(names) > 1 else names:
                located[docname].append(entry)
        for docname in docnames:
            passages = self._passages(docname)
            parts = {
                key: [key] if key in by_key else _known_parts(each.lines, known)
                for key, each in passages.items()
            }
            own = (*located[docname], *(by_key[key] for keys in parts.values() for key in keys))
            entries = {entry.key: entry for entry in own}.values()
            waiting = [entry for entry in entries if not entry.translated]
            fuzzy = sum(bool(entry.msgstr) for entry in waiting)
            absent = [
                each.words
                for key, each in passages.items()
                if each.words and (_spelling(each.text) not in spellings if key in by_key else not parts[key])
            ]
            words = sum(absent) + sum(word_count(entry.msgid) for entry in waiting)
            yield PageProgress(
                docname, path, len(entries) - len(waiting), fuzzy, len(waiting) - fuzzy, len(absent), words
            )

    def of(self, language: str) -> Iterator[PageProgress]:
        by_catalog = defaultdict(list)
        for docname in sorted(self._site.index(language).documents):
            by_catalog[self._site.layout.catalog(docname, language)].append(docname)
        for path, docnames in by_catalog.items():
            yield from self._of_catalog(language, path, docnames)
