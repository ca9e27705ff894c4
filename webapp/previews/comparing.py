"""What the workspace shows of one page: beside another language, its source, or its earlier self."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import StrEnum

from rapidfuzz.distance import Indel

from builder.compare import diff, other_name
from builder.core.errors import InputError
from builder.core.findings import Finding
from builder.core.messages import Message, per_language
from builder.languages import Language
from builder.pipeline import Checker, edited_entry_lines
from builder.site import Place, Site, counterpart, generated_text, page_with_line, place_of
from builder.sources import Change, ChangeKind
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews import first_view
from webapp.previews.loaded_projects import load_project
from webapp.previews.panes import Pane, aligned, pane_of, rendered_pane
from webapp.previews.site_ref import SiteRef

_MOST_LINE_PAIRS = 10**9  # the comparison takes a bit of memory for each
_NEW = Message("This page is new.")
_DELETED = Message("This page is deleted.")


class View(StrEnum):
    LANGUAGES = "languages"
    VERSIONS = "versions"
    CHANGES = "changes"
    SOURCE = "source"


@dataclass(frozen=True)
class Compare:
    site: SiteRef
    base: SiteRef | None  # what findings are new against
    change: Change
    view: View
    site_path: str
    against: SiteRef | None = None  # the earlier version to show, if not the base
    pair: tuple[str, ...] = ()  # the languages that the reader has picked
    line: int = 0  # of a catalog, to choose among its pages where the change names none


@dataclass(frozen=True)
class Comparison:
    panes: list[Pane]
    title: str
    address: str
    source: str | None  # None if it is deleted or is not text
    findings: list[Finding]
    language: Language  # the page's
    pair: tuple[Language, ...]  # it and its counterpart's, if any, in the order of their panes
    languages: tuple[Language, ...]  # the site's
    changes: int | None = None
    edited_lines: tuple[int, ...] = ()
    source_differs: bool = False  # from the earlier version's
    docname: str = ""  # where the path is a catalog


def counterpart_language(site: Site, place: Place, pair: Sequence[str]) -> Language | None:
    """The language to show beside a page, from the reader's `pair` if it can be. None if there is none."""
    layout = site.layout
    if not layout.translations:
        return None
    chosen = next((code for code in layout.codes if code in pair and code != place.language), None)
    if not chosen and len(layout.codes) > 2 and (usual := counterpart(site, place)):
        chosen = usual.language
    return layout.named(chosen or layout.other(place.language) or "")


def counterpart_pane(
    checker: Checker, site: Site, path: str, shown: Language, site_path: str, docname: str = ""
) -> Pane:
    language = shown.code
    other = counterpart(site, place_of(site, path, docname), language)
    if other is None:
        notice = Message("This page has no {language} version.", language=per_language(shown.name_in))
        return Pane(language, shown, notice=notice)
    pane = rendered_pane(
        checker, site, language, lambda: checker.page_of(site, language, other.docname), site_path
    )
    generated = site.index(language).generated.get(other.docname)
    return (
        replace(pane, origin=generated_text(site, generated.api_name).origin)
        if generated and pane.html
        else pane
    )


def _earlier_pane(checker: Checker, earlier: Site, site: Site, request: Compare, language: Language) -> Pane:
    paths = (request.change.path, request.change.base_path)
    path = next((each for each in paths if each in earlier.snapshot.files), None)
    if path is None and request.change.docname and request.change.kind is ChangeKind.AFFECTED:
        path = request.change.path  # a page that has no catalog yet
    if path is None and checker.is_engines_own(earlier, request.change.path):
        path = request.change.path
    if path is None and request.against:
        path = other_name(request.change.path, site, earlier)
    if path is None:
        return Pane("before", language, notice=_NEW)
    change = replace(request.change, base_path=path)
    pane = rendered_pane(
        checker, earlier, language.code, lambda: checker.page_before(earlier, change), request.site_path
    )
    return replace(pane, side="before")


def _docname_in_catalog(checker: Checker, site: Site, request: Compare) -> str:
    """Which of a catalog's pages is asked for. Empty for any other file."""
    path, named = request.change.path, request.change.docname
    docnames = site.layout.catalog_docnames(path)
    if not named or not site.layout.is_among_catalogs(path):
        return (page_with_line(site, path, request.line) or docnames[0]) if docnames else ""
    if named not in docnames:
        checker.page_at(site, path, named)  # raises, unless the project's Sphinx generates the page
    return named


@job("previews.compare", INTERACTIVE)
def compare(request: Compare) -> Comparison:
    loaded, change, view = load_project(request.site.project_id), request.change, request.view
    checker, site = loaded.pipeline.checker, loaded.site(request.site)
    base = loaded.site(request.base) if request.base else site
    earlier = loaded.site(request.against) if request.against else base
    # An earlier revision may have a page that neither this one nor the base has.
    withdrawn = request.against and change.path in earlier.snapshot.files.keys() - site.snapshot.files.keys()
    deleted = change.kind is ChangeKind.DELETED or withdrawn
    holder = earlier if withdrawn else base if deleted else site
    change = replace(change, docname=_docname_in_catalog(checker, holder, request))
    request = replace(request, change=change)
    if (
        not deleted
        and not change.docname  # a page whose catalog is yet to be written is all untranslated
        and change.kind is not ChangeKind.AFFECTED  # which may be a page that the engine generates
        and change.path not in site.snapshot.files
        and change.path not in site.snapshot.broken_links
    ):
        raise InputError("not-found", Message("There is no page {path}.", path=change.path))
    place = place_of(holder, change.path, change.docname)
    language, beside = site.layout.named(place.language), counterpart_language(site, place, request.pair)
    pair = (
        tuple(map(site.layout.named, site.layout.pair(language.code, beside.code))) if beside else (language,)
    )
    languages = language, pair, site.layout.languages
    with loaded.pipeline.batch(request.site.owner) as other, ThreadPoolExecutor(1) as pool:
        second: Future[Pane] | None = None
        if deleted or view in (View.VERSIONS, View.CHANGES):
            second = pool.submit(_earlier_pane, other, earlier, site, request, language)
        elif view is View.SOURCE:
            second = pool.submit(Pane, "source", language, change.path)
        elif beside:
            second = pool.submit(
                counterpart_pane, other, site, change.path, beside, request.site_path, change.docname
            )
        if deleted and second:
            panes = [second.result(), Pane("after", language, notice=_DELETED)]
            return Comparison(panes, "", place.address, None, [], *languages, docname=change.docname)
        with loaded.pipeline.batch(request.site.owner) as batch:
            outcome = batch.check_change(site, base, change)
    try:
        page = checker.page_at(site, change.path, change.docname)
        own, source = pane_of(site, page, outcome, request.site_path), page.source.text
    except InputError as error:
        own, source = Pane(language.code, language, change.path, notice=error.failure.message), None
    panes, changes = _arranged(site, view, replace(own, primary=True), second.result() if second else None)
    edited = (
        edited_entry_lines(site, base, change)
        if change.docname
        else _edited_lines(base, change, source or "")
    )
    files = earlier.snapshot.files
    differs = site.snapshot.files.get(change.path) != files.get(
        change.path, files.get(change.base_path or "")
    )
    findings = list(outcome.findings)
    first_view.note_shown(request.site.commit)
    return Comparison(
        panes,
        outcome.title,
        place.address,
        source,
        findings,
        *languages,
        changes,
        edited,
        differs,
        change.docname,
    )


def _edited_lines(base: Site, change: Change, text: str) -> tuple[int, ...]:
    try:
        before = base.source(change.base_path or "").text
    except InputError:
        return ()
    return edited_lines(before, text)


def edited_lines(earlier: str, text: str) -> tuple[int, ...]:
    before, lines = earlier.split("\n"), text.split("\n")
    if len(before) * len(lines) > _MOST_LINE_PAIRS:
        return ()
    added = (edit.dest_pos for edit in Indel.editops(before, lines) if edit.tag == "insert")
    return tuple(index + 1 for index in added if lines[index].strip())


def _arranged(site: Site, view: View, own: Pane, other: Pane | None) -> tuple[list[Pane], int | None]:
    if other is None:
        return [own], None
    if view is View.LANGUAGES:
        panes = {pane.side: pane for pane in aligned(site, own, other)}
        return [panes[code] for code in site.layout.pair(own.side, other.side)], None
    if view is View.SOURCE:
        return [other, own], None
    if not own.html:
        return [other, replace(own, side="after")], None
    marked = diff(other.html, own.html)
    if view is View.CHANGES:
        return [replace(own, side="changes", html=marked.inline)], marked.changes
    return [replace(other, html=marked.before), replace(own, side="after", html=marked.after)], marked.changes
