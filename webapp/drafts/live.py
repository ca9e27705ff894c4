"""What the editor asks while someone types. The text is laid over the draft, and nothing is saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from django.conf import settings

from builder import lint
from builder.checking import page_at
from builder.drafting.api_template import api_label
from builder.errors import InputError
from builder.findings import Finding
from builder.index.navigation import plain_title
from builder.lint.parse.rst_names import DIRECTIVES, ROLES
from builder.pages import PageInput
from builder.pasting import checked_text, pasted_page
from builder.render.protocol import Work
from builder.site import Site
from webapp.drafts.editing import page_path
from webapp.drafts.models import Draft
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.models import main_path
from webapp.previews.pastes import Rendering, render_beside_counterpart
from webapp.previews.site_ref import SiteRef
from webapp.previews.workbench import workbench

_SITES_KEPT = 8


@dataclass(frozen=True)
class Typed:
    site: SiteRef  # without this page, so that saving it changes nothing here
    site_path: str
    path: str
    base_path: str
    text: str

    @classmethod
    def checked(cls, draft: Draft, typed_path: str, text: str) -> "Typed":
        path = page_path(draft, typed_path)
        site_name = f"preview-pr-{draft.pr}" if draft.pr else "latest"
        site_path = main_path("site:page", draft.project.slug, site_name, "")
        text = checked_text(text, settings.LIMITS)
        return cls(draft.site_ref(without=path), site_path, path, draft.renames.get(path, path), text)


@lru_cache(_SITES_KEPT)
def _site(ref: SiteRef) -> Site:
    """Kept, or each pause in typing would read the draft's other files and pictures again."""
    return workbench(ref.project_id).site(ref)


def _placed(request: Typed) -> tuple[Site, PageInput]:
    return pasted_page(_site(request.site), request.text, request.path, None)


@lru_cache(4 * _SITES_KEPT)
def _at_base(ref: SiteRef, path: str) -> tuple[Sequence[Finding], str]:
    bench = workbench(ref.project_id)
    site = bench.site(ref)
    try:
        page = page_at(site, path)
    except InputError:
        return (), ""
    return bench.renderer.run(site, Work.CHECK, page).findings, page.source.text


@job(INTERACTIVE)
def render_typed(request: Typed) -> Rendering:
    site, page = _placed(request)
    renderer = workbench(request.site.project_id).renderer
    rendering = render_beside_counterpart(renderer, site, page, request.site_path)
    if not rendering.findings:
        return rendering
    before = _at_base(replace(request.site, files=()), request.base_path)
    return replace(rendering, findings=lint.mark_new(rendering.findings, page.source.text, *before))


@job(INTERACTIVE)
def fix_typed(request: Typed) -> str:
    site, page = _placed(request)
    outcome = workbench(request.site.project_id).renderer.run(site, Work.FIX, page)
    if failure := outcome.failure:
        raise InputError(failure.code, failure.message.en, failure.message.zh)
    return outcome.fixed or ""


@dataclass(frozen=True)
class Names:
    labels: dict[str, str]  # with their titles
    apis: dict[str, str]  # with their kinds
    directives: list[str]
    roles: list[str]
    pages: list[str]


@job(INTERACTIVE)
def list_names(request: Typed) -> Names:
    site = _site(request.site)
    index = site.index(site.layout.language(request.path))
    # Sphinx keeps labels in lower case, and authors write an API's as the API is spelt.
    spelt = {label.lower(): label for label in (api_label(site, name) for name in index.objects)}
    labels = {spelt.get(name, name): plain_title(each[-1].title or "") for name, each in index.labels.items()}
    apis = {name: each.kind for name, each in index.objects.items() if "." in name}
    return Names(labels, apis, sorted(DIRECTIVES), sorted(ROLES), sorted(site.scans))
