"""Which pages of a change read differently in one revision than in another."""

from dataclasses import dataclass

from builder.compare import other_name
from builder.core.errors import GalleyError, InputError
from builder.engines import Addresses, place
from builder.pipeline import Checker
from builder.site import Site, generated_text
from builder.sources import ChangeKind, overlay_changes
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.reviews.models import Update

_MOST_RENDERED = 40  # pages that are rendered in both revisions; of more, the index is asked


@dataclass(frozen=True)
class Between:
    earlier_id: int
    later_id: int
    builds: str


def _as_shown(checker: Checker, site: Site, path: str) -> str:
    """With each picture and download named by its content."""
    try:
        page = checker.page_at(site, path)
    except InputError as error:
        return error.failure.code
    html = checker.render(site, page).html
    return html and place(html, site, page, Addresses(str, lambda file: f"/{site.snapshot.files[file]}"))


def _changed_from_outside(checker: Checker, was: Site, now: Site, paths: list[str]) -> set[str]:
    """Of pages whose own text is the same: by a picture, an included file or a linked page's title."""
    if len(paths) <= _MOST_RENDERED:
        return {path for path in paths if _as_shown(checker, was, path) != _as_shown(checker, now, path)}
    before, after = was.snapshot.files, now.snapshot.files
    differing = {path: after.get(path) for path, _blob in before.items() ^ after.items()}
    return {each.path for each in checker.affected_pages(now, was, overlay_changes(before, differing, {}))}


def _possibly_changed(earlier: Revision, later: Revision, now: Site) -> list[str]:
    """Without the earlier commit, only a page with the same text that embeds no file is surely the same."""
    same = set(earlier.pages.exclude(kind=ChangeKind.AFFECTED).values_list("path", "blob"))
    return [
        path
        for path, blob in later.pages.values_list("path", "blob")
        if (path, blob) not in same or (path in now.scans and now.scans[path].embeds)
    ]


def _updated_apis(earlier: Revision, later: Revision, was: Site | None, now: Site) -> list[str]:
    """A code PR's page is its API's English, beside the committed page that describes it."""
    names = {
        path: name for each in (later, earlier) for path, name in each.pages.values_list("path", "title")
    }

    def reading(site: Site, path: str) -> tuple[str | None, str | None]:
        return generated_text(site, names[path]).rst, site.snapshot.files.get(path)

    return [path for path in names if was is None or reading(was, path) != reading(now, path)]


@job("reviews.find_updated_pages", INTERACTIVE)
def find_updated_pages(request: Between) -> list[str]:
    revisions = Revision.objects.select_related("preview__project")
    earlier, later = revisions.get(pk=request.earlier_id), revisions.get(pk=request.later_id)
    loaded = load_project(later.preview.project_id)
    now = loaded.site(later.site_ref)
    try:
        was = loaded.site(earlier.site_ref)
    except GalleyError:  # a force-push may have taken it away
        was = None
    if later.code_change:
        return _updated_apis(earlier, later, was, now)
    if was is None:
        return _possibly_changed(earlier, later, now)
    before, after = was.snapshot.files, now.snapshot.files
    listed = [path for each in (later, earlier) for path in each.pages.values_list("path", flat=True)]
    # A renamed page counts once, under the name that it has now.
    gone = before.keys() - after.keys()
    names = ((path in gone and other_name(path, was, now)) or path for path in dict.fromkeys(listed))
    paths = [path for path in dict.fromkeys(names) if path in before or path in after]
    if earlier.code_commit != later.code_commit:
        return paths
    unedited = [path for path in paths if before.get(path) == after.get(path)]
    with loaded.pipeline.batch(later.site_ref.owner) as checker:
        same = set(unedited) - _changed_from_outside(checker, was, now, unedited)
    return [path for path in paths if path not in same]


def updated_pages(earlier: Revision, later: Revision) -> list[str]:
    """Also a page that the change no longer touches. Never call it inside a transaction."""
    if earlier.pk == later.pk:
        return []
    # A revision's list of pages is complete once it is surveyed.
    builds = " ".join(f"{each.build} {each.surveyed}" for each in (earlier, later))
    key = {"earlier": earlier, "later": later, "builds": builds}
    if known := Update.objects.filter(**key).first():
        return list(known.pages)
    pages = find_updated_pages.call(Between(earlier.pk, later.pk, builds), seconds=60)
    Update.objects.bulk_create([Update(pages=pages, **key)], ignore_conflicts=True)
    return pages
