import posixpath
import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation
from django.views.decorators.http import require_safe

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import can_name_a_file, format_of
from builder.search import LONGEST_QUERY
from builder.site import Place
from builder.sources import ChangeKind
from webapp import wording
from webapp.failures import StillWorking
from webapp.previews.choices import CHOICE, chosen_site
from webapp.previews.code_projects import CODE_SITE, code_project
from webapp.previews.default_branch import fetched
from webapp.previews.host_names import site_of_host, site_url
from webapp.previews.models import Preview, Project, Revision
from webapp.previews.projects import find_project
from webapp.previews.site_ref import SiteRef
from webapp.previews.submitting import finds_a_push, kept_fresh, preview_for_visitor
from webapp.previews.views.workspace import known_preview, progress_of
from webapp.site.pages import frame_language
from webapp.site.sidebar import sidebar_html
from webapp.site.tasks import (
    MissingPage,
    Query,
    Visit,
    find_file,
    find_renamed,
    list_languages,
    list_pages,
    search_site,
    show_page,
)
from webapp.site.themed import ThemedFile, read_themed_file, themed_response

_PREVIEW_NAME = re.compile(
    rf"preview-(?:pr-([1-9][0-9]{{0,8}})|(?:shared|branch)-([0-9a-f]+))(?:-({CHOICE}))?"
)
_LANGUAGE_CODE = re.compile(r"[\w-]{2,20}", re.ASCII)
_SEARCH_LIST = "search-list.json"
_SEARCH = "search.json"
_SECONDS_FOR_A_SEARCH = 3  # then the browser asks again, and no web thread waits for an index
_LONGEST_ADDRESS = 1000


@dataclass(frozen=True)
class Shown:
    """Which site a name stands for."""

    project: Project
    preview: Preview | None = None
    revision: Revision | None = None
    follows_pushes: bool = False

    @property
    def ref(self) -> SiteRef:
        return self.revision.site_ref if self.revision else self.project.site_ref

    def context(self) -> dict[str, Any]:
        return {"project": self.project, "preview": self.preview, "revision": self.revision}


def _shown(project: Project, name: str) -> Shown:
    if name == "latest":
        return Shown(fetched(project))
    if code := CODE_SITE.fullmatch(name):
        if not project.docs.has_code_prs or code[1] != project.code_name:
            raise Http404
        return _shown(code_project(project), f"preview-{code[2]}")
    if not (match := _PREVIEW_NAME.fullmatch(name)):
        raise Http404
    pr, token, head = match.groups()
    if pr and head and (chosen := chosen_site(project, int(pr), head)):
        return Shown(project, *chosen, follows_pushes=head.startswith("code-"))
    preview = preview_for_visitor(project, int(pr)) if pr else known_preview(project.slug, token=token)
    if preview.refs:
        preview = kept_fresh(preview)
    if not head:
        return Shown(project, preview, preview.current, follows_pushes=True)
    named = preview.revisions.filter(head__startswith=head)
    if preview.current and not named.exists():
        finds_a_push(preview)
        if preview.answered == preview.asked and not named.exists():
            raise Http404
    return Shown(project, preview, named.first())


def _landing(shown: Shown) -> str:
    """The first changed page, since that is what a visitor came to see."""
    pages = shown.revision.pages.exclude(kind=ChangeKind.DELETED) if shown.revision else None
    first = pages and (pages.filter(kind=ChangeKind.ADDED).first() or pages.first())
    return first.address if first else f"{shown.project.languages[0].code}/"


def _has_language(shown: Shown, code: str) -> bool:
    """A change may add a language, and an old one may still have a language that has since gone."""
    if any(each.code == code for each in shown.project.languages):
        return True
    if not (shown.revision and _LANGUAGE_CODE.fullmatch(code)):
        return False
    changed = shown.revision.pages.filter(address__startswith=f"{code}/")
    return changed.exists() or code in list_languages.call(shown.ref)


def _waiting(request: HttpRequest, shown: Shown, preview: Preview) -> HttpResponse:
    return render(request, "previews/waiting.html", shown.context() | {"progress": progress_of(preview)})


def _new_address(shown: Shown, missing: Place) -> str | None:
    renamed = shown.revision.pages.filter(kind=ChangeKind.RENAMED) if shown.revision else None
    renames = tuple(renamed.values_list("base_path", "path")) if renamed is not None else ()
    return find_renamed.call(MissingPage(shown.ref, missing, renames))


def _search_results(request: HttpRequest, shown: Shown, site_path: str, language: str) -> HttpResponse:
    text = request.GET.get("q", "").replace("\0", "").strip()[:LONGEST_QUERY]
    try:
        hits = search_site.call(Query(shown.ref, language, text), _SECONDS_FOR_A_SEARCH)
    except StillWorking:
        return JsonResponse({"results": []}, status=HTTPStatus.ACCEPTED)
    results = [
        {
            "url": site_path
            + quote(Place(language, hit.docname).address)
            + (hit.anchor and f"#{hit.anchor}"),
            "title": hit.title,
            "docname": hit.docname,
            "excerpt": dict(zip(("before", "match", "after"), hit.excerpt, strict=True)),
        }
        for hit in hits
    ]
    return JsonResponse({"results": results})


def _document(request: HttpRequest, shown: Shown, visit: Visit, unthemed: Message | None) -> HttpResponse:
    """`unthemed` says why the project's own theme could not build the page."""
    page = show_page.call(visit)
    if not page.path and (moved := _new_address(shown, page.place)):
        return HttpResponseRedirect(visit.site_path + quote(moved))
    if not page.path and shown.preview and shown.follows_pushes:
        if finds_a_push(shown.preview):
            return HttpResponseRedirect(request.get_full_path())
        if shown.preview.answered < shown.preview.asked:
            return _waiting(request, shown, shown.preview)  # the push being fetched may add it
    if not visit.name and page.path:
        return HttpResponseRedirect(visit.site_path + quote(page.place.address))
    changed = (
        list(shown.revision.pages.only("path", "kind", "title", "address", "revision"))
        if shown.revision
        else []
    )
    own = next((each for each in changed if each.address == page.place.address), None)
    deleted = bool(own and own.kind == ChangeKind.DELETED and not page.html)
    status = HTTPStatus.GONE if deleted else HTTPStatus.OK if page.path else HTTPStatus.NOT_FOUND
    context = {"page": page, "site_path": visit.site_path, "changed": changed, "own": own, "deleted": deleted}
    if (
        page.html
        and not site_of_host(request)
        and (themed := site_url(request, shown.project, request.path)) != request.path
    ):
        context["themed_url"] = themed
    context["unthemed"] = unthemed if page.html else None
    context["sidebar"] = sidebar_html(page.sidebar, f"{visit.site_path}{page.place.language}/")
    with translation.override(frame_language(page.language, wording.language())):
        return render(request, "site/page.html", shown.context() | context, status=status)


def _themed(
    request: HttpRequest, shown: Shown, site_path: str, language: str, name: str
) -> HttpResponse | None:
    """None if the theme has no such file. Raises InputError if it cannot build the page."""
    name += "index.html" * name.endswith("/")
    encoded = read_themed_file.call(ThemedFile(shown.ref, language, name))
    if encoded is None:
        return None
    banner = shown.context() | {"site_path": site_path}
    if shown.revision and name.endswith(".html"):
        changed = list(shown.revision.pages.exclude(kind=ChangeKind.DELETED).defer("stored_findings"))
        own = next((each for each in changed if each.address == f"{language}/{name}"), None)
        banner |= {
            "changed": changed,
            "path": own.path if own else "",
            "docname": own and own.docname_in_catalog,
        }
    return themed_response(request, name, encoded, banner)


def _serve(request: HttpRequest, project: str, name: str, site_path: str, address: str) -> HttpResponse:
    shown = _shown(find_project(project), name)
    if shown.preview and shown.revision is None:
        return _waiting(request, shown, shown.preview)
    if (set_up := shown.project.first_build) and set_up.step:
        raise StillWorking(set_up.step.say(wording.language()))
    if not address:
        return HttpResponseRedirect(site_path + quote(_landing(shown)))
    language, _, rest = address.partition("/")
    if not _has_language(shown, language) or not can_name_a_file(rest) or len(rest) > _LONGEST_ADDRESS:
        raise Http404
    if rest == _SEARCH:
        return _search_results(request, shown, site_path, language)
    may_be_themed = rest and shown.project.trust and site_of_host(request)
    unthemed = None
    try:
        if may_be_themed and (themed := _themed(request, shown, site_path, language, rest)):
            return themed
    except InputError as error:
        unthemed = error.failure.message
    stem, suffix = posixpath.splitext(rest)
    if rest == _SEARCH_LIST:
        return JsonResponse({"pages": list_pages.call(Visit(shown.ref, language))})
    if format_of(rest):
        return HttpResponseRedirect(site_path + quote(f"{language}/{stem}.html"))
    if suffix not in ("", ".html") and (url := find_file.call(Visit(shown.ref, language, rest))):
        return HttpResponseRedirect(url)
    return _document(
        request, shown, Visit(shown.ref, language, rest.removesuffix(".html"), site_path), unthemed
    )


@require_safe
def page(request: HttpRequest, project: str, name: str, address: str = "") -> HttpResponse:
    return _serve(request, project, name, f"/{project}/{name}/documentation/docs/", address)


@require_safe
def working_tree_state(request: HttpRequest) -> HttpResponse:
    """A themed page may ask only its own host whether there has been a save."""
    if not settings.WORKING_TREE:
        raise Http404
    return JsonResponse(progress_of(get_object_or_404(Preview, pr=settings.WORKING_TREE.PULL_REQUEST)))


@require_safe
def page_by_host(request: HttpRequest, address: str = "") -> HttpResponse:
    named = site_of_host(request)
    assert named
    return _serve(request, *named, "/documentation/docs/", address)
