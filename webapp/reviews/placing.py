"""Place threads and dismissals on a revision. Each is carried from where it was made, so nothing drifts."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction

from builder.compare import LineAnchor, LinePlacement, carry, carry_in_catalog, most_alike
from builder.core.errors import InputError
from builder.markup import is_catalog
from builder.site import Site
from builder.sources import ChangeKind, GitError
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import LoadedProject, load_project
from webapp.previews.models import Blob, Revision
from webapp.reviews.models import Anchor, Placement, Side
from webapp.reviews.sources import CommentedFile, generated_pages, open_document, run, site_of


@dataclass(frozen=True)
class PlacementRequest:
    revision_id: int
    build: str
    anchor_ids: tuple[int, ...]


def placements(
    revision: Revision, anchors: Sequence[Anchor], in_worker: bool = False
) -> dict[int, Placement]:
    """By anchor id. One that is deleted meanwhile may be left out. Never call it inside a transaction."""

    def stored() -> dict[int, Placement]:
        rows = Placement.objects.filter(revision=revision, build=revision.build)
        return {row.anchor_id: row for row in rows}

    found = stored() if anchors else {}
    if missing := tuple(anchor.pk for anchor in anchors if anchor.pk not in found):
        run(place, PlacementRequest(revision.pk, revision.build, missing), in_worker)
        found = stored()
    return found


def placement_in(
    document: CommentedFile,
    anchor: Anchor,
    revision: Revision,
    line: int,
    end_line: int,
    outdated: bool = False,
) -> Placement:
    return Placement(
        anchor_id=anchor.pk,
        revision=revision,
        build=revision.build,
        path=document.path,
        page=document.page,
        line=line,
        end_line=end_line,
        outdated=outdated,
        excerpt=document.excerpt(line, end_line),
        docstring=document.docstring(line, end_line),
    )


class _Journey:
    """From the revision that some anchors were made on to the one that is being read."""

    def __init__(self, loaded: LoadedProject, start: Revision, end: Revision, side: str) -> None:
        self._bench, self._start, self._end, self._side = loaded, start, end, side
        self._site: Site = loaded.site(site_of(end, side))
        self._before = dict(start.pages.values_list("path", "base_path"))
        self._now = dict(end.pages.exclude(kind=ChangeKind.DELETED).values_list("path", "base_path"))
        self._by_git: dict[str, str] | None = None

    def _renames_by_git(self) -> dict[str, str]:
        if self._by_git is None:
            self._by_git = {}
            commits = [site_of(each, self._side).commit for each in (self._start, self._end)]
            with suppress(GitError):  # a force-push may have taken the earlier commit away
                changes = self._bench.mirror.changes(*commits)
                self._by_git = {c.base_path or "": c.path for c in changes if c.kind is ChangeKind.RENAMED}
        return self._by_git

    def _most_alike(self, path: str, text: str) -> str | None:
        """For what git cannot see: a draft's new file, and a commit that is gone."""
        arrived = [each for each, base in self._now.items() if not base and each not in self._before]
        return most_alike(path, text, self._site.source, arrived)

    def _follow(self, path: str, text: str) -> str | None:
        files = self._site.snapshot.files
        base_path = self._before.get(path, path) if self._side == Side.HEAD else ""
        # Two names for one file of the base are the same page, even if another file has taken the old name.
        same_page = next((each for each, base in self._now.items() if base_path and base == base_path), None)
        for known in (same_page, path, base_path):
            if known in files:
                return known
        return self._renames_by_git().get(path) or (
            self._most_alike(path, text) if self._side == Side.HEAD else None
        )

    def document(self, anchor: Anchor, text: str) -> CommentedFile | None:
        path = anchor.page if self._end.code_change else self._follow(anchor.page, text)
        if anchor.is_generated:
            pages = generated_pages(self._site)
            path = next((each.path for each in pages if each.described_in == path), anchor.path)
        try:
            return open_document(self._site, path) if path else None
        except InputError:
            return None

    def carry(self, anchors: list[Anchor]) -> list[Placement]:
        """All of them point into the same text."""
        text = bytes(Blob.objects.get(pk=anchors[0].text_id).data).decode()
        document = self.document(anchors[0], text)
        if document is None:
            return [self._gone(anchor) for anchor in anchors]
        places = [LinePlacement(each.line, each.end_line, outdated=False) for each in anchors]
        if document.text != text:
            spans = [
                LineAnchor(each.line, each.end_line, each.quote, each.prefix_on_its_line) for each in anchors
            ]
            follow = carry_in_catalog if is_catalog(document.path) else carry
            places = follow(spans, text, document.text)
        return [
            placement_in(document, anchor, self._end, place.line, place.end_line, place.outdated)
            for anchor, place in zip(anchors, places, strict=True)
        ]

    def _gone(self, anchor: Anchor) -> Placement:
        nothing = CommentedFile(anchor.path, anchor.page, "")
        placement = placement_in(nothing, anchor, self._end, anchor.line, anchor.end_line, outdated=True)
        placement.gone = True
        return placement


@job("reviews.place", INTERACTIVE)
def place(request: PlacementRequest) -> None:
    revisions = Revision.objects.select_related("preview__project")
    end = revisions.get(pk=request.revision_id)
    end.build = request.build  # what the caller will look for, even if a new build has begun
    wanted = set(request.anchor_ids)
    anchors = Anchor.objects.filter(preview=end.preview_id)
    groups: dict[tuple[int, str], dict[tuple[str, str], list[Anchor]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for anchor in anchors:
        if anchor.pk in wanted:
            groups[anchor.revision_id, anchor.side][anchor.path, anchor.text_id].append(anchor)
    loaded, placed = load_project(end.preview.project_id), []
    for (start, side), files in groups.items():
        journey = _Journey(loaded, revisions.get(pk=start), end, side)
        placed += [placement for group in files.values() for placement in journey.carry(group)]
    with transaction.atomic():
        remaining = set(anchors.select_for_update().values_list("pk", flat=True))
        kept = [each for each in placed if each.anchor_id in remaining]
        Placement.objects.bulk_create(kept, batch_size=500, ignore_conflicts=True)
