"""What a language's gettext catalogs say of a site's pages."""

import re
import threading
from collections import OrderedDict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from builder.core.errors import InputError
from builder.core.text import Source
from builder.markup.catalog import Catalog, Entry, read_as_sphinx, read_catalog
from builder.markup.catalog_syntax import saved_lines
from builder.site.locale_dirs import Catalogs
from builder.site.navigation import plain_title
from builder.site.site import Site

_CHARACTERS_KEPT = 8_000_000  # of the catalogs that were read last
# A passage starts and ends at one of these: after a marker or a field's name, before a target, or in a cell.
_EDGE = re.compile(r"""[\n|:.,)"}<]|  """)
_NOT_WORDS = re.compile(r"[\W_]+")
# With these, a page may show passages that cannot be found in its text.
_HIDES_PASSAGES = re.compile(r"(?:\.\. +|\{)auto\w+|include(?:::|\})|^\s*(?:\+[-=]+\+|=+ +=)|:file:", re.M)


@dataclass(frozen=True)
class Reading:
    """One version of a catalog's file."""

    source: Source
    catalog: Catalog | InputError  # or why it cannot be read

    @property
    def size(self) -> int:
        return len(self.source.raw) + len(self.source.path)

    @cached_property
    def translations(self) -> dict[str, tuple[str, bool]]:
        """By msgid, each text and whether it is fuzzy. Sphinx reads some files that gettext refuses."""
        if isinstance(self.catalog, Catalog):
            entries = (each for each in self.catalog.entries if each.context is None and each.msgstr)
            return {each.msgid: (each.msgstr, each.fuzzy) for each in entries}
        with suppress(ValueError, LookupError):
            return {
                each.id: (each.string, each.fuzzy)
                for each in read_as_sphinx(saved_lines(self.source))
                if isinstance(each.id, str) and isinstance(each.string, str)
                if each.id and each.string and not each.context
            }
        return {}


class _Readings(OrderedDict[tuple[str, str], Reading]):
    """By path and blob id, the one that was used longest ago first."""

    characters = 0

    def add(self, key: tuple[str, str], reading: Reading) -> None:
        if key not in self:
            self[key] = reading
            self.characters += reading.size
        while self.characters > _CHARACTERS_KEPT:
            self.characters -= self.popitem(last=False)[1].size


_readings = _Readings()
_reading_lock = threading.Lock()


def _read(source: Source) -> Reading:
    try:
        return Reading(source, read_catalog(source))
    except InputError as error:
        return Reading(source, error.with_traceback(None))


def reading_of(site: Site, path: str) -> Reading:
    """A catalog that the site lacks is an empty one."""
    key = path, site.snapshot.files.get(path, "")
    with _reading_lock:
        if key in _readings:
            _readings.move_to_end(key)
            return _readings[key]
    try:
        reading = _read(site.source(path) if path in site.snapshot.files else Source(path, ""))
    except InputError as error:
        reading = Reading(Source(path, ""), error.with_traceback(None))
    with _reading_lock:
        _readings.add(key, reading)
    return reading


def reading_of_source(source: Source) -> Reading:
    """A text that a site has had read lately is not read again."""
    with _reading_lock:
        known = next((each for each in reversed(_readings.values()) if each.source == source), None)
    return known if known and source.raw else _read(source)


def catalog_at(site: Site, path: str) -> Catalog:
    """Raises InputError, which is a `BrokenCatalog` if it can name a line."""
    catalog = reading_of(site, path).catalog
    if isinstance(catalog, InputError):
        raise catalog.with_traceback(None)
    return catalog


def find_translations(site: Site, language: str, docname: str, msgids: list[str]) -> dict[str, str]:
    """Those that a build shows, of one page's passages."""
    settings, found = site.layout.catalogs(language), {}
    for path in reversed(site.layout.catalog_paths(docname, language)):
        known = reading_of(site, path).translations
        for msgid in known.keys() & msgids:
            text, is_fuzzy = known[msgid]
            if not is_fuzzy or (settings and settings.shows_fuzzy):
                found[msgid] = text
    return dict(sorted(found.items()))


def translation_settings(site: Site, language: str) -> Catalogs | None:
    return site.layout.catalogs(language)


class _PageText:
    """A page's words, with the places at which a passage may start and end."""

    def __init__(self, text: str) -> None:
        pieces = [_NOT_WORDS.sub("", each) for each in _EDGE.split(text)]
        self._words, self._edges = "".join(pieces), {0, *accumulate(map(len, pieces))}
        self.hides_passages = bool(_HIDES_PASSAGES.search(text))

    def has(self, msgid: str) -> bool:
        words, at = _NOT_WORDS.sub("", msgid), -1
        while words and (at := self._words.find(words, at + 1)) >= 0:
            if at in self._edges and at + len(words) in self._edges:
                return True
        return False


def _page_text(site: Site, docname: str) -> _PageText:
    def read() -> _PageText:
        path, texts = site.layout.path(docname, site.layout.source.code) or "", []
        for each in (path, *site.inclusions.parts.get(path, ())):
            with suppress(InputError):
                texts.append(site.source(each).text)
        return _PageText("\n".join(texts))

    return site.kept((_PageText, docname), read)


def located_in(entry: Entry | None, docnames: Collection[str]) -> Iterator[str]:
    """A location is relative to a folder that the catalog does not name, so its end decides."""
    for file, _line in entry.locations if entry else ():
        parts = file.replace("\\", "/").rpartition(".")[0].split("/")
        endings = ("/".join(parts[at:]) for at in range(len(parts)))
        yield from [each for each in endings if each in docnames][:1]


def pages_with(site: Site, path: str, msgids: Collection[str]) -> list[str]:
    """The docnames of those of a catalog's pages that may show one of these passages. None is rendered."""
    docnames = site.layout.catalog_docnames(path)
    if len(docnames) < 2 or not msgids:
        return docnames if msgids else []
    texts, catalog = {each: _page_text(site, each) for each in docnames}, reading_of(site, path).catalog
    opaque = {each for each in docnames if texts[each].hides_passages}
    found: set[str] = set()
    for msgid in msgids:
        entry = catalog.find(msgid) if isinstance(catalog, Catalog) else None
        shown = {each for each in docnames if texts[each].has(msgid)}
        located = set(located_in(entry, texts))
        found |= shown | (located & opaque) or located or opaque
        if len(found) == len(docnames):
            break
    return sorted(found)


def page_with_line(site: Site, path: str, line: int) -> str:
    """The docname of a page that shows the entry at a line of a catalog. Empty if there is none."""
    catalog = reading_of(site, path).catalog
    entry = catalog.entry_at(line) if isinstance(catalog, Catalog) else None
    return next(iter(pages_with(site, path, [entry.msgid])), "") if entry else ""


def translated_title(site: Site, language: str, docname: str) -> str:
    """As plain text, without a render."""
    path = site.layout.path(docname, language) or ""
    title = (path in site.scans and site.scans[path].title) or ""
    return plain_title(find_translations(site, language, docname, [title]).get(title, title), path)


def entries_of_page(site: Site, path: str, docname: str) -> list[Entry]:
    """As far as the text and the location comments tell. Raises InputError if the catalog is broken."""
    entries, docnames = catalog_at(site, path).entries, set(site.layout.catalog_docnames(path))
    if len(docnames) < 2:
        return list(entries)
    text = _page_text(site, docname)
    return [each for each in entries if docname in located_in(each, docnames) or text.has(each.msgid)]
