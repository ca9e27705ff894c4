"""A code PR's sheet: a generated page beside its translation or its earlier self, or a file."""

from dataclasses import replace

from builder.compare import diff
from builder.core.errors import InputError
from builder.core.messages import Message, per_language
from builder.pipeline import (
    Checker,
    check_api_change,
    code_source,
    earlier_code_path,
    first_edit,
    generated_for,
)
from builder.site import GeneratedPage, Site, generated_page_of, generated_text, place_of
from builder.sources import ChangeKind
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.comparing import Compare, Comparison, View, compare, edited_lines
from webapp.previews.loaded_projects import load_project
from webapp.previews.panes import Pane, aligned, rendered_pane

_NEW = Message("This page is new.")
_DELETED = Message("This page is deleted.")


def _code_file(site: Site, base: Site, path: str) -> Comparison | None:
    before, after = code_source(base, earlier_code_path(site, base, path)), code_source(site, path)
    if not (before or after):
        return None
    language = site.layout.languages[0]
    pane = Pane("source", language, path, notice=None if after else Message("This file is deleted."))
    edited = edited_lines(before.text if before else "", after.text) if after else ()
    languages = language, (language,), site.layout.languages
    return Comparison([pane], "", "", after.text if after else None, [], *languages, edited_lines=edited)


def _generated_pane(
    checker: Checker, site: Site, page: GeneratedPage, site_path: str, absent: Message
) -> Pane:
    text, language = generated_text(site, page.api_name), site.layout.language(page.path)
    if text.rst is None:
        return Pane(language, site.layout.named(language), notice=absent)
    pane = rendered_pane(
        checker, site, language, lambda: generated_page_of(site, page.api_name, page.path), site_path
    )
    return replace(pane, origin=text.origin, written_at=text.place(1))


def _translation_pane(checker: Checker, site: Site, path: str, site_path: str) -> Pane:
    language = site.layout.named(site.layout.language(path))
    if path not in site.snapshot.files:
        notice = Message("This page has no {language} version.", language=per_language(language.name_in))
        return Pane(language.code, language, notice=notice)
    return rendered_pane(checker, site, language.code, lambda: checker.page_at(site, path), site_path)


@job("previews.compare_code", INTERACTIVE)
def compare_code(request: Compare) -> Comparison:
    assert request.base
    loaded, path, view = load_project(request.site.project_id), request.change.path, request.view
    site, base = loaded.site(request.site), loaded.site(request.base)
    if (page := generated_for(site, path)) is None:
        return _code_file(site, base, path) or compare.function(request)
    earlier = loaded.site(request.against) if request.against else base
    with loaded.pipeline.batch(request.site.owner) as checker:
        before = _generated_pane(checker, earlier, page, request.site_path, _NEW)
        after = _generated_pane(checker, site, page, request.site_path, _DELETED)
        translation = _translation_pane(checker, site, path, request.site_path)
        is_edited = request.change.kind is not ChangeKind.AFFECTED
        findings = check_api_change(checker, site, base, path) if is_edited else []
    if before.html and after.html:
        was, now = (generated_text(each, page.api_name) for each in (earlier, site))
        after = replace(after, written_at=first_edit(was, now)) if was.rst != now.rst else after
    marked = diff(before.html, after.html) if before.html and after.html else None
    changes, source = marked.changes if marked else None, None
    if view is View.VERSIONS or (view is View.CHANGES and not marked):
        panes = [
            replace(before, side="before", html=marked.before if marked else before.html),
            replace(after, side="after", html=marked.after if marked else after.html, primary=True),
        ]
    elif view is View.CHANGES and marked:
        panes = [replace(after, side="changes", html=marked.inline, primary=True)]
    else:
        shown = replace(after, html=marked.inline) if marked else after
        sides = {pane.side: pane for pane in aligned(site, replace(translation, primary=True), shown)}
        panes = [sides[code] for code in site.layout.pair(translation.side, shown.side)]
        try:
            source = site.source(path).text
        except InputError:
            source = None
    pair = tuple(map(site.layout.named, site.layout.pair(translation.side, after.side)))
    address = place_of(site, page.path).address
    languages = translation.language, pair, site.layout.languages
    return Comparison(panes, page.api_name, address, source, findings, *languages, changes)
