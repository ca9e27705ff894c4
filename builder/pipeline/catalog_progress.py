"""How much of each page a language's catalogs translate, counted without a render."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from builder.compare.passages import passages_of, word_count
from builder.core.errors import InputError
from builder.core.messages import Message
from builder.markup.catalog import Catalog, Entry
from builder.site.site import Site
from builder.site.translations import located_in, reading_of

_NOT_WORDS = re.compile(r"[\W_]+")
_FEWEST_WORDS = 2  # a paragraph of one word may be a setting's value, which Sphinx does not extract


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


class CatalogProgress:
    """It keeps what it has read of the source's pages, for the next language."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._pages: dict[str, dict[str, int]] = {}

    def _passages(self, docname: str) -> dict[str, int]:
        """For the key of each text, its number of words if Sphinx surely extracts it, and else 0."""
        if docname not in self._pages:
            found = self._pages[docname] = {}
            with suppress(InputError):
                path = self._site.layout.path(docname, self._site.layout.source.code) or ""
                for each in passages_of(self._site.source(path)):
                    if each.tag == "tr":
                        found |= {_key(cell): 0 for cell in each.text.split(" | ") if _key(cell) not in found}
                    elif not each.is_code:
                        is_long = len(each.words) >= _FEWEST_WORDS or each.tag.startswith("h")
                        is_sure = is_long and not each.text.startswith(("<", "!["))
                        found[_key(each.text)] = len(each.words) * is_sure
        return self._pages[docname]

    def _of_catalog(self, path: str, docnames: list[str]) -> Iterator[PageProgress]:
        catalog = reading_of(self._site, path).catalog
        if not isinstance(catalog, Catalog):
            yield from (PageProgress(each, path, problem=catalog.failure.message) for each in docnames)
            return
        by_key = {_key(entry.msgid): entry for entry in catalog.entries}
        located: dict[str, list[Entry]] = defaultdict(list)
        names = set(docnames)
        for entry in catalog.entries:
            for docname in located_in(entry, names) if len(names) > 1 else names:
                located[docname].append(entry)
        for docname in docnames:
            passages = self._passages(docname)
            own = (*located[docname], *(by_key[key] for key in passages if key in by_key))
            entries = {entry.key: entry for entry in own}.values()
            waiting = [entry for entry in entries if not entry.translated]
            fuzzy = sum(bool(entry.msgstr) for entry in waiting)
            absent = [words for key, words in passages.items() if words and key not in by_key]
            words = sum(absent) + sum(word_count(entry.msgid) for entry in waiting)
            yield PageProgress(
                docname, path, len(entries) - len(waiting), fuzzy, len(waiting) - fuzzy, len(absent), words
            )

    def of(self, language: str) -> Iterator[PageProgress]:
        by_catalog = defaultdict(list)
        for docname in sorted(self._site.index(language).documents):
            by_catalog[self._site.layout.catalog(docname, language)].append(docname)
        for path, docnames in by_catalog.items():
            yield from self._of_catalog(path, docnames)
