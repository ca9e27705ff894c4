"""Translate a page passage by passage. Its catalog is a file of the draft like any other."""

from contextlib import suppress
from dataclasses import dataclass

from builder.core.errors import InputError
from builder.core.findings import Edit
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Source, shown
from builder.drafting import ShownEntry, shown_entry, translating_edits
from builder.markup import is_catalog, read_catalog, with_edits
from builder.site import Site, catalog_at
from webapp.drafts import editing, live
from webapp.drafts.bases import file_at
from webapp.drafts.models import Draft, File
from webapp.drafts.versions import stale
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project

_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Passage:
    catalog: live.Typed
    msgid: str
    msgstr: str | None  # None only reads the entry


def _refuse_unless_shown(request: Passage, site: Site, page: PageInput) -> None:
    """An entry is added only for a passage that the page has."""
    checker = load_project(request.catalog.site.project_id).pipeline.checker
    if page.original and any(each.msgid == request.msgid for each in checker.render(site, page).passages):
        return
    said = Message("Neither the catalog nor its page has the passage “{text}”.", text=shown(request.msgid))
    raise InputError("no-such-passage", said)


@job("drafts.translate_passage", INTERACTIVE)
def translate_passage(request: Passage) -> tuple[ShownEntry | None, tuple[Edit, ...]]:
    """The entry as it is, and the edits that give it the translation."""
    typed = request.catalog
    catalog = read_catalog(Source(typed.path, typed.text))
    entry = catalog.find(request.msgid)
    found = shown_entry(catalog, entry) if entry else None
    if request.msgstr is None:
        return found, ()
    (site, page), before = live.placed(typed), None
    if not entry:
        _refuse_unless_shown(request, site, page)
    with suppress(InputError):  # the draft may be mending it
        before = catalog_at(live.draft_site(typed.site), typed.base_path)
    language = site.layout.named(page.language)
    return found, translating_edits(catalog, request.msgid, request.msgstr, language, before)


def look_up(request: Passage) -> tuple[ShownEntry | None, tuple[Edit, ...]]:
    if not is_catalog(request.catalog.path):
        raise editing.not_a_catalog()
    return translate_passage.call(request, _WAIT_SECONDS)


def save_translation(
    draft: Draft, typed_path: str, docname: str, msgid: str, msgstr: str, version: int
) -> File:
    if version != draft.version:
        raise stale()
    path = editing.page_path(draft, typed_path)
    file = file_at(draft, path)
    text = editing.text_of(path, file)
    _, edits = look_up(Passage(live.Typed.checked(draft, path, text, docname), msgid, msgstr))
    return editing.save_text(draft, path, with_edits(Source(path, text), edits), version) if edits else file
