"""Render, lint and fix pasted text."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from django.conf import settings

from builder.core.errors import OperatorError
from builder.core.findings import Finding
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Format
from builder.languages import ENGLISH, Language
from builder.markup import described_api
from builder.pipeline import Pipeline, pasted_page
from builder.site import Place, Site, generated_page_of
from builder.sources import checked_page_path, checked_text
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.comparing import counterpart_language, counterpart_pane
from webapp.previews.default_branch import refresh_if_stale, site_at_hand
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Project
from webapp.previews.panes import Pane, aligned, pane_of, rendered_pane
from webapp.previews.site_ref import SiteRef

_NO_API = Message(
    "The English page appears here when the text describes an API, or has the path of a translated page."
)
_NO_PATH = Message("The page in this language appears here when you give the path of a translated page.")


@dataclass(frozen=True)
class Pasted:
    site: SiteRef
    site_path: str
    text: str
    path: str
    format: Format | None
    pair: tuple[str, ...] = ()  # the languages that the reader has picked
    typist: str = ""  # whose earlier texts it may share a child with

    @classmethod
    def checked(cls, project: Project, text: str, path: str, kind: Format | None) -> "Pasted":
        path = checked_page_path(path) if path.strip() else ""
        return cls(project.site_ref, project.site_path, checked_text(text, settings.LIMITS), path, kind)


@dataclass(frozen=True)
class Rendering:
    own: Pane
    other: Pane | None  # None in a project of one language
    languages: tuple[Language, ...]  # the site's, in the order of their panes
    findings: list[Finding]
    format: Format
    format_guessed: bool = False  # from the text, since neither a path nor a format was given


def _placed(request: Pasted) -> tuple[Pipeline, Site, PageInput]:
    loaded = load_project(request.site.project_id)
    try:
        site = site_at_hand(loaded, request.site)
    except OperatorError:  # a paste needs no repository
        site = loaded.site(replace(request.site, commit=""))
    return loaded.pipeline, *pasted_page(site, request.text, request.path, request.format)


def beside(site: Site, page: PageInput, pair: Sequence[str]) -> Language | None:
    return counterpart_language(site, Place(page.language, page.docname), pair)


def _other_language(pipeline: Pipeline, site: Site, page: PageInput, shown: Language, site_path: str) -> Pane:
    if page.original:
        find = partial(pipeline.checker.page_of, site, shown.code, page.docname)
        return rendered_pane(pipeline.checker, site, shown.code, find, site_path)
    has_docstrings = bool(site.profile.api.package) and shown.code == ENGLISH.code
    pane = Pane(shown.code, shown, notice=_NO_API if has_docstrings else _NO_PATH)
    if page.placed and site.layout.is_page(page.source.path):
        pane = counterpart_pane(pipeline.checker, site, page.source.path, shown, site_path)
    if pane.html or not has_docstrings or not (name := described_api(page.source)):
        return pane
    path = f"{site.layout.folder(shown.code)}paste{site.layout.suffix(shown.code)}.rst"
    from_a_release = not page.placed  # only drafts have code PRs, and their pages are placed
    with pipeline.trusted() if from_a_release else nullcontext(pipeline.checker) as checker:
        pane = rendered_pane(
            checker, site, shown.code, lambda: generated_page_of(site, name, path), site_path
        )
    return replace(pane, path=name, origin=site.api.origin if pane.html else "")


def render_alone(
    pipeline: Pipeline, site: Site, page: PageInput, site_path: str, owner: str = "", lint: bool = True
) -> Rendering:
    """With an `owner`, the child that built their last text builds this one."""
    with pipeline.batch(owner) as checker:
        checked = checker.check_page(site, page) if lint else None
        outcome = checked or checker.render(site, page)
    own = replace(pane_of(site, page, outcome, site_path), primary=True)
    languages = site.layout.languages if site.layout.translations else (own.language,)
    return Rendering(own, None, languages, list(checked.findings if checked else ()), page.source.format)


def render_beside_counterpart(
    pipeline: Pipeline,
    site: Site,
    page: PageInput,
    site_path: str,
    pair: Sequence[str],
    owner: str = "",
    lint: bool = True,
) -> Rendering:
    if (shown := beside(site, page, pair)) is None:
        return render_alone(pipeline, site, page, site_path, owner, lint)
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(_other_language, pipeline, site, page, shown, site_path)
        alone = render_alone(pipeline, site, page, site_path, owner, lint)
    own, other = aligned(site, alone.own, second.result())
    return replace(alone, own=own, other=other)


@job("previews.render_paste", INTERACTIVE)
def render_paste(request: Pasted) -> Rendering:
    owner = request.typist and f"{request.typist} {request.site.project_id}"
    rendering = render_beside_counterpart(*_placed(request), request.site_path, request.pair, owner)
    return replace(rendering, format_guessed=not (request.path or request.format))


@job("previews.fix_paste", INTERACTIVE)
def fix_paste(request: Pasted) -> str:
    pipeline, site, page = _placed(request)
    return pipeline.checker.fix_all(site, page)


def render(project: Project, request: Pasted) -> Rendering:
    refresh_if_stale(project)
    return render_paste.call(request, seconds=settings.LIMITS.page_seconds + 30)
