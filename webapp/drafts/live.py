"""What the editor asks while someone types. The text is laid over the draft, and nothing is saved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from django.conf import settings

from builder.core.errors import InputError
from builder.core.findings import Finding
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.drafting import spelt_labels
from builder.engines import digest
from builder.lint import is_capped
from builder.pipeline import mark_new, pasted_page
from builder.site import Site, page_at
from builder.sources import checked_text
from webapp.drafts.editing import page_path
from webapp.drafts.models import Draft
from webapp.drafts.origins import origin_of
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import main_path
from webapp.previews.panes import Pane
from webapp.previews.pastes import Rendering, beside, render_alone, render_beside_counterpart
from webapp.previews.site_ref import SiteRef

_SITES_KEPT = 8
_MOST_FIX_ROUNDS = 5  # a fix can uncover a finding of another rule
_LONG_PAGE = 100_000  # characters of HTML, from which sending and matching it take long enough to be felt
_HEADING = re.compile(r"<(?:h[1-6]|dt)\b[^>]*+>(.*?)</(?:h[1-6]|dt)>", re.DOTALL)
_TAG = re.compile(r"<[^<>]*+>")


@dataclass(frozen=True)
class Typed:
    site: SiteRef  # without this page, so that saving it changes nothing here
    site_path: str
    path: str
    base_path: str
    text: str
    counterpart_tag: str = ""  # identifies the counterpart page that the editor already has
    older_too: bool = False  # whether fixing takes in the findings that are not new
    pair: tuple[str, ...] = ()  # the languages that the writer has picked
    docname: str = ""  # which of its pages is shown, where the text is a catalog
    owner: str = ""  # the draft, whose texts may share a child
    lint: bool = True  # if not, the answer has no findings

    @classmethod
    def checked(cls, draft: Draft, typed_path: str, text: str, docname: str = "") -> "Typed":
        path = page_path(draft, typed_path)
        site_name = f"preview-pr-{draft.pr}" if draft.pr else "latest"
        site_path = main_path("site:page", draft.project.slug, site_name, "")
        text = checked_text(text, settings.LIMITS)
        return cls(
            draft.site_ref(without=path),
            site_path,
            path,
            draft.renames.get(path, path),
            text,
            docname=docname,
            owner=f"draft {draft.pk}",
        )


@lru_cache(_SITES_KEPT)
def draft_site(ref: SiteRef) -> Site:
    """Cached, or each pause in typing would read the draft's other files and pictures again."""
    return load_project(ref.project_id).site(ref)


def placed(request: Typed) -> tuple[Site, PageInput]:
    return pasted_page(draft_site(request.site), request.text, request.path, None, request.docname)


@lru_cache(4 * _SITES_KEPT)
def _at_base(ref: SiteRef, path: str, docname: str) -> tuple[Sequence[Finding], Source]:
    loaded = load_project(ref.project_id)
    site = loaded.site(ref)
    try:
        page = page_at(site, path, docname)
    except InputError:
        return (), Source(path, "")
    return loaded.pipeline.checker.check_page(site, page).findings, page.source


def _marked(request: Typed, page: PageInput, findings: Sequence[Finding]) -> list[Finding]:
    """With `new` false on those that are neither the draft's doing nor its pull request's."""
    if not findings:
        return []
    origin = origin_of(request.site)
    path = origin.path_of(request.base_path)
    return (
        mark_new(findings, page.source, *_at_base(origin.site, path, request.docname))
        if path
        else list(findings)
    )


def _counterpart_tag(request: Typed, own: Pane) -> str:
    """A digest of all that the counterpart page depends on. Of the typed text, that is only its headings."""
    headings = [_TAG.sub("", each) for each in _HEADING.findall(own.html)]
    return digest(repr((request.site, request.path, request.docname, request.pair, headings)).encode())


def _rendering(request: Typed, site: Site, page: PageInput) -> tuple[Rendering, str | None]:
    pipeline = load_project(request.site.project_id).pipeline
    if request.counterpart_tag and (shown := beside(site, page, request.pair)):
        alone = render_alone(pipeline, site, page, request.site_path, request.owner, request.lint)
        if _counterpart_tag(request, alone.own) == request.counterpart_tag:
            return replace(alone, other=Pane(shown.code, shown)), request.counterpart_tag
    both = render_beside_counterpart(
        pipeline, site, page, request.site_path, request.pair, request.owner, request.lint
    )
    is_long = both.own.html and both.other and len(both.other.html) > _LONG_PAGE
    return both, _counterpart_tag(request, both.own) if is_long else None


@dataclass(frozen=True)
class Drawn:
    rendering: Rendering
    counterpart_tag: str | None  # if the counterpart is long. It is omitted if the request had that tag
    docname: str  # where the text is a catalog: the page that is shown, and all that it translates
    docnames: list[str]


@job("drafts.render_typed", INTERACTIVE)
def render_typed(request: Typed) -> Drawn:
    site, page = placed(request)
    rendering, tag = _rendering(request, site, page)
    rendering = replace(rendering, findings=_marked(request, page, rendering.findings))
    return Drawn(
        rendering, tag, page.docname if page.original else "", site.layout.catalog_docnames(request.path)
    )


@job("drafts.fix_typed", INTERACTIVE)
def fix_typed(request: Typed) -> str:
    site, page = placed(request)
    checker = load_project(request.site.project_id).pipeline.checker
    if request.older_too:
        return checker.fix_all(site, page)
    for _ in range(_MOST_FIX_ROUNDS):
        findings = checker.lint_page(site, page)
        fixed = checker.fix_new(site, page, _marked(request, page, findings))
        if fixed == page.source.raw or is_capped(findings):  # older findings would come into view as new
            return fixed
        page = replace(page, source=Source(page.source.path, fixed))
    return page.source.raw


@dataclass(frozen=True)
class Names:
    labels: dict[str, str]  # with their titles
    apis: dict[str, str]  # with their kinds
    directives: list[str]
    roles: list[str]
    pages: list[str]


@job("drafts.list_names", INTERACTIVE)
def list_names(request: Typed) -> Names:
    site = draft_site(request.site)
    checker = load_project(request.site.project_id).pipeline.checker
    inventory = checker.inventory(site, site.layout.language(request.path))
    spelt = spelt_labels(site, inventory.objects)
    labels = {spelt.get(name, name): each.title for name, each in inventory.labels.items()}
    apis = {name: kind for name, kind in inventory.objects.items() if "." in name}
    markup = inventory.vocabulary
    return Names(labels, apis, list(markup.directives), list(markup.roles), sorted(site.scans))
