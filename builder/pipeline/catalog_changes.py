"""The pages that read differently because a change edits their gettext catalogs."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from builder.markup.catalog import Catalog
from builder.site.site import Site
from builder.site.translated_dependants import pages_quoting, pages_showing_localised
from builder.site.translations import pages_with, reading_of
from builder.sources.changes import Change, ChangeKind

_MOST_CONFIRMED = 100  # pages that are rendered twice to see whether they differ


def changed_msgids(site: Site, base: Site, path: str, base_path: str | None) -> set[str]:
    """Of the entries whose translation or fuzziness differs. Wrapping, order and comments do not count."""
    before = reading_of(base, base_path).translations if base_path else {}
    return {msgid for msgid, _ in reading_of(site, path).translations.items() ^ before.items()}


def edited_entry_lines(site: Site, base: Site, change: Change) -> tuple[int, ...]:
    """The lines of the translations that the change edits."""
    catalog = reading_of(site, change.path).catalog
    if not isinstance(catalog, Catalog):
        return ()
    edited = changed_msgids(site, base, change.path, change.base_path)
    return tuple(
        line
        for each in catalog.entries
        if each.msgid in edited
        for line in range(each.msgstr_line, each.last_line + 1)
    )


def _edited_docnames(site: Site, base: Site, change: Change) -> list[str]:
    docnames = site.layout.catalog_docnames(change.path)
    if change.base_path != change.path:
        return docnames
    found = pages_with(site, change.path, changed_msgids(site, base, change.path, change.base_path))
    # What is wrong with a catalog is told on its pages, so it needs one even if none reads differently.
    is_or_was_broken = any(
        not isinstance(reading_of(each, change.path).catalog, Catalog) for each in (site, base)
    )
    return found or (docnames[:1] if is_or_was_broken else [])


def _only_looks_moved(site: Site, base: Site, old: str, new: str) -> bool:
    """Git takes two catalogs for one if they share a header, or are one page's in two languages."""
    if not (base.layout.is_catalog(old) and site.layout.is_catalog(new)):
        return False
    was, now = base.layout.language(old), site.layout.language(new)
    if was != now:
        return site.layout.has_catalogs(was) or base.layout.has_catalogs(now)
    return not set(site.layout.catalog_docnames(old)) <= set(site.layout.catalog_docnames(new))


def translated_pages(site: Site, base: Site, change: Change) -> list[Change]:
    """One for each page whose entries differ, with the catalog as its path."""
    old = change.base_path
    if old and change.kind is ChangeKind.RENAMED and _only_looks_moved(site, base, old, change.path):
        halves = Change(old, ChangeKind.DELETED, old), Change(change.path, ChangeKind.ADDED, None)
        return [page for half in halves for page in translated_pages(site, base, half)]
    before = base.layout.catalog_docnames(change.base_path) if change.base_path else []
    now = [] if change.kind is ChangeKind.DELETED else site.layout.catalog_docnames(change.path)
    if not now:
        gone = change.base_path if change.base_path not in site.snapshot.files else None
        return [Change(gone, ChangeKind.DELETED, gone, each) for each in before] if gone else []
    pages = []
    for docname in _edited_docnames(site, base, change):
        # A catalog that moves with its page is that page's earlier version too.
        has_past = docname in before or len(before) == len(now) == 1
        kind, base_path = (change.kind, change.base_path) if has_past else (ChangeKind.ADDED, None)
        pages.append(Change(change.path, kind, base_path, docname))
    return pages


def affected_translations(
    site: Site, base: Site, changes: Sequence[Change], differs: Callable[[str, str], bool]
) -> list[Change]:
    """The pages that show another's translated heading or term, or a picture that is their language's own.

    `differs` renders a language's page on both sides.
    """
    pages = [
        (site.layout.language(each.path), page)
        for each in changes
        if site.layout.is_catalog(each.path)
        for page in translated_pages(site, base, each)
    ]
    listed = {(language, page.docname) for language, page in pages}
    suspects = {
        (language, docname)
        for language, page in pages
        if base.layout.has_catalogs(language)
        for docname in pages_quoting(
            site, page.docname, changed_msgids(site, base, page.path, page.base_path)
        )
    } - listed
    found = {each for each in suspects if len(suspects) > _MOST_CONFIRMED or differs(*each)}
    files = {path for each in changes for path in (each.path, each.base_path) if path}
    found |= set(pages_showing_localised(site, files)) - listed
    return [
        Change(path, ChangeKind.AFFECTED, path, docname)
        for language, docname in sorted(found)
        for path in [site.layout.catalog(docname, language)]
    ]


def generated_translations(
    site: Site,
    base: Site,
    changes: Sequence[Change],
    docnames_of: Callable[[str], Iterable[str]],
    differs: Callable[[str, str], bool],
) -> Iterator[Change]:
    """Of the pages that have no file, such as autosummary's. `docnames_of` gives all of a language's."""
    layout = site.layout
    for change in changes:
        path, language = change.path, layout.language(change.path)
        is_comparable = layout.is_among_catalogs(path) and base.layout.has_catalogs(language)
        if is_comparable and changed_msgids(site, base, path, change.base_path):
            for docname in sorted(set(docnames_of(language)) - set(layout.catalog_docnames(path))):
                if path in layout.catalog_paths(docname, language) and differs(language, docname):
                    yield Change(path, ChangeKind.AFFECTED, path, docname)


def why_no_page(site: Site, base: Site, change: Change) -> str:
    """The code of the notice for a changed catalog none of whose pages is listed."""
    is_edited = changed_msgids(site, base, change.path, change.base_path)
    return "catalog" if is_edited else "same-translations"
