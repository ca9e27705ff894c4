"""The pages whose output a change alters without editing them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from builder.core.errors import InputError
from builder.engines.builtin.numbering import counted_by_others
from builder.engines.builtin.protocol import Outcome, Outline, Work
from builder.engines.builtin.renderer import Batch, Renderer, run_or_raise
from builder.markup.mentions import ANY_NUMBER, fragment_key, full_name_key, name_key, page_key, word_keys
from builder.markup.scan import PageScan
from builder.site.conf_settings import site_settings
from builder.site.dependants import (
    TocChange,
    pages_asking,
    pages_including,
    pages_linking,
    pages_listing,
    pages_showing,
    scans_of,
)
from builder.site.lookups import find_label, pages_that_count
from builder.site.numbered_pages import numbered_with
from builder.site.pages import page_of
from builder.site.plain_settings import SECTION_LABELS
from builder.site.shared_definitions import pages_using_redefined
from builder.site.site import Site
from builder.sources.changes import Change
from builder.sources.linked_changes import with_linked_files

# Pages that are rendered twice to see whether they differ. If there are more, all are listed on suspicion.
_MOST_LIKELY_CONFIRMED = 40
_MOST_POSSIBLE_CONFIRMED = 400
_NO_OUTLINE = Outline(None, None, 0, (), (), [], {})


def _object_keys(name: str) -> set[str]:
    return {name_key(name), full_name_key(name), *word_keys(name)[-1:]}


def _may_be_filled_in(title: str | None) -> bool:
    return any(mark in (title or "") for mark in ("|", "{{"))


def _has_filled_title(scan: PageScan) -> bool:
    return any(map(_may_be_filled_in, (scan.title, *(each.title for each in scan.labels))))


@dataclass
class _Comparison:
    """One language's site before and after a change. Scans name suspects, and Sphinx decides."""

    runner: Renderer | Batch
    site: Site
    base: Site
    language: str
    edited: set[str]  # the pages whose text changed, with that of the files they include
    settled: set[str]  # the pages that are listed whatever this finds

    def _open(self, paths: Iterable[str]) -> set[str]:
        layout = self.site.layout
        return {path for path in paths if path not in self.settled and layout.language(path) == self.language}

    def _docname(self, path: str) -> str:
        return self.site.layout.docname(path, self.language) or ""

    def _outcomes(self, path: str, work: Work) -> Iterator[Outcome]:
        for each in (self.site, self.base):
            try:
                page = page_of(each, self.language, self._docname(path))
            except InputError:
                yield Outcome()
            else:
                yield run_or_raise(self.runner, each, work, page)

    def _differs(self, path: str) -> bool:
        after, before = self._outcomes(path, Work.RENDER)
        return (after.html, after.warnings) != (before.html, before.warnings)

    def _changed(self, aspect: Callable[[PageScan], object]) -> set[str]:
        """The edited pages whose scans differ in an aspect."""
        return {
            path
            for path in self.edited
            if [*map(aspect, scans_of(self.site, path))] != [*map(aspect, scans_of(self.base, path))]
        }

    def _scans(self, path: str) -> list[PageScan]:
        return scans_of(self.site, path) + scans_of(self.base, path)

    def _referring(self) -> set[str]:
        """The pages that name a label or a page that was added, removed, moved or retitled."""
        defined = {label.name for path in self.edited for scan in self._scans(path) for label in scan.labels}
        moved = {
            name
            for name in defined
            if find_label(self.site, self.language, name) != find_label(self.base, self.language, name)
        }
        return pages_linking(self.site, self.language, moved, self._changed(lambda scan: scan.title))

    def _listing(self) -> set[str]:
        changes = (
            (1, False, self._changed(lambda scan: (scan.title, scan.mentions.top_headings))),
            (2, False, self._changed(lambda scan: scan.toctrees)),
            # Objects are listed too, and any name may take the id that a heading had.
            (2, True, self._changed(lambda scan: (scan.mentions.headings, scan.mentions.words))),
            (2, True, self._changed(lambda scan: [name for name, _, _ in (*scan.objects, *scan.labels)])),
        )
        return pages_listing(
            self.site,
            self.language,
            (TocChange(level, self._docname(path), sub) for level, sub, paths in changes for path in paths),
        )

    def _numbered_with(self, path: str) -> set[str]:
        sites = (each for each in (self.site, self.base) if self.language in each.layout.codes)
        found = (numbered_with(each, self.language, [self._docname(path)]) for each in sites)
        return {docname for by_holder in found for pages in by_holder.values() for docname in pages}

    def _shifts_numbers(self, path: str) -> bool:
        after, before = (outcome.outline or _NO_OUTLINE for outcome in self._outcomes(path, Work.OUTLINE))
        return [*counted_by_others(after.skeleton)] != [*counted_by_others(before.skeleton)]

    def _renumbered(self) -> set[str]:
        holders = {path for path in self.edited if any(scan.mentions.numbered for scan in self._scans(path))}
        docnames: set[str] = set()
        for path in holders | self._changed(lambda scan: (scan.mentions.headings, scan.toctrees)):
            if (more := self._numbered_with(path) - docnames) and self._shifts_numbers(path):
                docnames |= more
        documents = self.site.index(self.language).documents
        listing = pages_listing(self.site, self.language, (TocChange(1, each) for each in docnames))
        return listing | {documents[each] for each in docnames if each in documents}

    def _possible_keys(self, path: str) -> set[str]:
        """Of all that other pages may take from an edited one, and that only Sphinx can compare."""
        keys = {fragment_key(path)}
        labelled = SECTION_LABELS in site_settings(self.site, self.language)["extensions"]
        for scan in self._scans(path):
            found = scan.mentions
            keys |= found.names | {key for word in found.words for key in _object_keys(word[1:])}
            if labelled:
                keys |= found.sections | {
                    name_key(f"{self._docname(path)}:{each}") for each in found.sections
                }
        return keys

    def _scanned_keys(self, path: str) -> set[str]:
        after, before = scans_of(self.site, path), scans_of(self.base, path)
        objects = [{each[:2] for scan in side for each in scan.objects} for side in (after, before)]
        labels = [
            {(each.name, each.title) for scan in side for each in scan.labels} for side in (after, before)
        ]
        keys = {key for name, _kind in objects[0] ^ objects[1] for key in _object_keys(name)}
        return keys | {name_key(name) for name, _title in labels[0] ^ labels[1]}

    def _changed_keys(self, path: str) -> set[str]:
        after, before = (outcome.outline or _NO_OUTLINE for outcome in self._outcomes(path, Work.OUTLINE))
        keys = {key for name, _anchor in {*after.symbols} ^ {*before.symbols} for key in _object_keys(name)}
        for entry in {*after.definitions} ^ {*before.definitions}:
            name = entry.key if isinstance(entry.key, str) else entry.key[1]
            keys |= {name_key(name)} if entry.table.endswith("labels") else _object_keys(name)
        keys |= {fragment_key(path)} if keys or after.slugs != before.slugs else set()
        return keys | ({ANY_NUMBER} if after.skeleton != before.skeleton else set())

    def _asking(self) -> set[str]:
        """The pages that may refer to something else that changed: an object, a term, a number."""
        site, language = self.site, self.language
        numbering = self._open(pages_asking(site, language, {ANY_NUMBER}))
        if site_settings(site, language).get("numfig"):
            numbering |= {
                site.index(language).documents[each] for each in pages_that_count(site, language)[1]
            }
        keys = set(map(page_key, self._changed(lambda scan: scan.title)))
        for path in self.edited:
            keys |= self._scanned_keys(path)
            if numbering or self._open(pages_asking(site, language, self._possible_keys(path))):
                keys |= self._changed_keys(path)
        return pages_asking(site, language, keys) | (numbering if ANY_NUMBER in keys else set())

    def _showing_titles_of(self, users: set[str]) -> set[str]:
        """Of pages where a substitution may have changed a title, and so its anchor too."""
        scans = [(path, scan) for path in users for scan in scans_of(self.site, path)]
        labels = {each.name for _, scan in scans for each in scan.labels if _may_be_filled_in(each.title)}
        titled = {path for path, scan in scans if _may_be_filled_in(scan.title)}
        listing = pages_listing(
            self.site, self.language, (TocChange(1, self._docname(each)) for each in users)
        )
        anchors = pages_asking(self.site, self.language, set(map(fragment_key, users)))
        return listing | anchors | pages_linking(self.site, self.language, labels, titled)

    def affected(self) -> Iterator[str]:
        users = pages_using_redefined(self.site, self.base, self.language)
        likely = self._open(users)
        users |= {
            path for path in self.edited & self.site.scans.keys() if _has_filled_title(self.site.scans[path])
        }
        possible = self._open(self._showing_titles_of(users)) if users else set()
        if self.edited:
            likely |= self._open(self._referring())
            possible |= self._open(self._listing() | self._asking() | self._renumbered())
        for suspects, most in (
            (likely, _MOST_LIKELY_CONFIRMED),
            (possible - likely, _MOST_POSSIBLE_CONFIRMED),
        ):
            yield from (path for path in sorted(suspects) if len(suspects) > most or self._differs(path))


def affected_paths(runner: Renderer | Batch, site: Site, base: Site, changes: Sequence[Change]) -> list[str]:
    """Those that show a changed file come first, then those that refer to something that changed."""
    changes = with_linked_files(changes, site.snapshot, base.snapshot)
    touched = {path for change in changes for path in (change.path, change.base_path) if path}
    edited = touched | pages_including(site, touched) | pages_including(base, touched)
    languages = site.layout.written_codes
    showing = {path for language in languages for path in pages_showing(site, language, touched)}
    showing = {
        path for path in (showing | edited) - touched if path in site.scans and site.layout.is_page(path)
    }
    referring: list[str] = []
    for language in languages:
        pages = {path for path in edited if any(each.layout.docname(path, language) for each in (site, base))}
        referring += _Comparison(runner, site, base, language, pages, touched | showing).affected()
    return [*sorted(showing), *sorted(referring)]
