"""Open both sides of a revision, and list the pages that its build will check."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from django.conf import settings

from builder.core.findings import Finding
from builder.engines import digest
from builder.pipeline import (
    Checker,
    changed_pages,
    refuse_too_many,
)
from builder.site import Site, counterpart, has_text, place_of, plain_title, translated_title
from builder.sources import Change, ChangeKind, CommitRange, overlay_changes, refuse_too_heavy
from webapp.previews import code_prs
from webapp.previews.loaded_projects import LoadedProject, load_project
from webapp.previews.models import Page, Revision

FIRST_BATCH = 8  # most pull requests fit in it
_LONGEST_BATCH = 50
_LONG_PAGE = 20_000  # characters


@dataclass(frozen=True)
class Sides:
    loaded: LoadedProject
    site: Site
    base: Site

    @classmethod
    def of(cls, revision: Revision) -> "Sides":
        loaded = load_project(revision.preview.project)
        loaded.pipeline.start_soon()
        base = loaded.site(revision.base_ref)
        return cls(loaded, loaded.site(revision.site_ref), base)

    def changes(self, revision: Revision) -> list[Change]:
        if revision.overlay:
            overlay = revision.overlay
            return overlay_changes(self.base.snapshot.files, overlay["files"], overlay["renames"])
        return self.loaded.changes(revision.base, revision.head)

    def read_ahead(self, pages: Sequence[Page]) -> AbstractContextManager[None]:
        """In one exchange with git for each side, and not in several for each page."""
        found: dict[str, bytes] = {}
        for site, paths in ((self.site, [p.path for p in pages]), (self.base, [p.base_path for p in pages])):
            ids = [site.snapshot.files[path] for path in paths if path in site.snapshot.files]
            contents = site.snapshot.read_blobs(ids, _LONG_PAGE)
            found |= {blob: data for blob, data in zip(ids, contents, strict=True) if data}
        return self.loaded.mirror.holding(found)

    def findings(self, checker: Checker, change: Change) -> list[Finding]:
        return list(checker.check_change(self.site, self.base, change).findings)

    def readable_counterpart(self, page: Page) -> str:
        """The counterpart's address, if it has any text.

        Asking the API source takes milliseconds a page, so planning skips this and each batch does it.
        """
        other = counterpart(self.site, place_of(self.site, page.path, page.docname_in_catalog))
        return other.address if other and has_text(self.site, other) else ""

    def page(self, change: Change) -> Page:
        deleted = change.kind is ChangeKind.DELETED
        site = self.base if deleted else self.site
        place, scan = place_of(site, change.path, change.docname), site.scans.get(change.path)
        other = None if deleted else counterpart(site, place)
        title = plain_title((scan and scan.title) or "", change.path)
        return Page(
            path=change.path,
            base_path=change.base_path or "",
            kind=change.kind,
            blob=self.site.snapshot.files.get(change.path, ""),
            title=translated_title(site, place.language, place.docname) if change.docname else title,
            long=bool(scan and scan.length > _LONG_PAGE),
            address=place.address,
            counterpart_address=other.address if other else "",
            built=deleted,
        )


@dataclass(frozen=True)
class Plan:
    revision: Revision  # unsaved
    pages: list[Page]
    sides: Sides


def in_batches(pages: list[Page], batch: int = 0) -> list[Page]:
    """Numbered from `batch`. The last ones get shorter, so that the cores finish together."""
    done, size = 0, FIRST_BATCH
    while done < len(pages):
        for page in pages[done : done + size]:
            page.batch = batch
        done, batch = done + size, batch + 1
        size = min(max((len(pages) - done) // 3, FIRST_BATCH), _LONGEST_BATCH)
    return pages


def _digest(revision: Revision, sides: Sides) -> str:
    ref = revision.site_ref
    bases = revision.base + ref.source_commit + (ref.commit if revision.code_change else "")
    return digest(f"{bases} {sides.site.api.identity} {sides.loaded.pipeline.version(sides.site)}".encode())


def plan(revision: Revision) -> Plan:
    """Its project's row must have been read just now."""
    loaded = load_project(revision.preview.project)
    if revision.code_change:
        pages = in_batches(code_prs.plan_pages(loaded, revision))
        sides = Sides.of(revision)
        revision.build = _digest(revision, sides)
        return Plan(revision, pages, sides)
    # Counted before anything is indexed, so that the refusal is quick.
    changes = [] if revision.overlay else loaded.changes(revision.base, revision.head)
    refuse_too_many(changes, settings.LIMITS)
    refuse_too_heavy(
        loaded.mirror, CommitRange(revision.head, revision.base, ""), len(changes), settings.LIMITS
    )
    sides = Sides.of(revision)
    changes = changes or sides.changes(revision)
    revision.build = _digest(revision, sides)
    pages = [sides.page(change) for change in changed_pages(sides.site, sides.base, changes)]
    return Plan(revision, in_batches(pages), sides)
