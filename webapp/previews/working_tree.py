"""What `galley preview` serves: a checkout as the only project, with its saves as one pull request."""

import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.conf import settings
from django.db.models import F, Q
from django.http import HttpRequest

from builder.core.errors import Failure
from builder.core.messages import Message
from builder.core.text import format_of
from builder.markup import PICTURE_SUFFIXES
from builder.pipeline import Trust
from builder.sources import ChangeKind, WorkingTree
from webapp.previews.discovery import discover
from webapp.previews.models import Page, Preview, Project, Revision, SetUp
from webapp.previews.projects import add_project
from webapp.previews.submitting import submit
from webapp.previews.trusting import set_trust

_SLUG = "local"
_REVISIONS_KEPT = 5


def add_working_tree(tree: WorkingTree, trust: Trust) -> Project:
    repo = str(tree.store.path)
    profile, _ = discover(Project(slug=_SLUG, repo=repo), lambda line: None, trust)
    Preview.objects.filter(project__slug=_SLUG).delete()  # an earlier run's
    project = add_project(_SLUG, tree.root.name[:200], repo, profile, "none", "")
    set_trust(project, trust)
    SetUp.objects.filter(project=project).update(stored_failure=None, head="")
    submit(project, tree.PULL_REQUEST)
    return project


def build_failure(project: Project) -> Failure | None:
    """Why the code as it was last saved does not build. The last build that did goes on serving."""
    return SetUp.objects.defer("log").get(project=project).failure


def mending_advice() -> Message:
    return Message(
        "Mend the file, or install what is missing for {python}, and then save any file. "
        "To use another environment, start again with --python.",
        python=Project.objects.get(slug=_SLUG).python,
    )


def template_context(_: HttpRequest) -> dict[str, object]:
    return {"working_tree": settings.WORKING_TREE, "mending_advice": mending_advice}


def is_setting_up(project: Project) -> bool:
    """Also if it has yet to hear of the last save."""
    is_queued = Preview.objects.filter(project=project, answered__lt=F("asked")).exists()
    done = SetUp.objects.filter(project=project, head=F("project__head"), stored_step__isnull=True)
    return is_queued or not done.exists()


def _may_be_code(paths: Iterable[str]) -> bool:
    return not all(format_of(path) or path.lower().endswith((".po", *PICTURE_SUFFIXES)) for path in paths)


def show_saves(project: Project, tree: WorkingTree, retry: bool) -> bool:
    """Whether anything is being built. With `retry` what failed is, as packages may have been installed."""
    saved, has_failed = tree.record(), bool(build_failure(project))
    if saved is None and not (retry and has_failed):
        return False
    if has_failed or _may_be_code(saved or ()):
        tree.move_default_branch()  # the set-up follows it, and reports what goes wrong
    preview = submit(project, tree.PULL_REQUEST)
    newest = list(preview.revisions.order_by("-pk").values_list("pk", flat=True)[:_REVISIONS_KEPT])
    if newest:
        Revision.objects.filter(~Q(pk=preview.current_id), preview=preview, pk__lt=newest[-1]).delete()
    return True


def page_in_hand(project: Project, pages: Sequence[Page]) -> str:
    """The path of the edited page that was saved last, else of an affected one, else of the front page."""
    assert settings.WORKING_TREE
    root, edition = settings.WORKING_TREE.root, project.layout.editions[0]
    edited = [each.path for each in pages if each.kind != ChangeKind.AFFECTED]
    front = [posixpath.join(edition.folder, f"index{edition.suffix}.{each}") for each in ("rst", "md")]
    for paths in (edited, [each.path for each in pages], front):
        saved_at = {}
        for path in paths:
            with suppress(OSError):
                saved_at[path] = (root / path).stat().st_mtime_ns
        if saved_at:
            return max(saved_at, key=saved_at.__getitem__)
    return ""
