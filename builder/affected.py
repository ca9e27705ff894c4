"""The pages of a change: those it edits, and those whose output it changes from outside."""

from collections.abc import Iterable, Sequence

from builder.errors import InputError
from builder.index.lookups import find_label
from builder.limits import Limits
from builder.profiles import LANGUAGES
from builder.render.protocol import Work
from builder.render.renderer import Batch, page_of
from builder.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.text import format_of

# Pages that are rendered twice to see whether they differ. If there are more, all are listed on suspicion.
_MOST_CONFIRMED = 40


def refuse_too_many(changes: Sequence[Change], limits: Limits) -> None:
    if len(changes) > (limit := limits.files_per_change):
        raise InputError(
            "too-many-files",
            f"The change has {len(changes):,} files; the limit is {limit:,}.",
            f"此变更包含 {len(changes):,} 个文件，上限为 {limit:,} 个。",
        )


def changed_pages(site: Site, base: Site, changes: Iterable[Change]) -> list[Change]:
    """A page moved into the source root counts as added, and one moved out of it as deleted."""
    pages = []
    for change in changes:
        was_page = change.base_path is not None and base.layout.is_page(change.base_path)
        if change.kind is not ChangeKind.DELETED and site.layout.is_page(change.path):
            pages.append(change if was_page else Change(change.path, ChangeKind.ADDED, None))
        elif was_page and change.base_path:
            pages.append(Change(change.base_path, ChangeKind.DELETED, change.base_path))
    return pages


def _title(site: Site, path: str) -> str | None:
    return (site.scans[path].title or "") if path in site.scans else None


def _differs(batch: Batch, site: Site, base: Site, language: str, path: str) -> bool:
    docname = site.layout.docname(path, language) or ""
    try:
        after, before = (
            batch.run(each, Work.RENDER, page_of(each, language, docname)) for each in (site, base)
        )
    except InputError:
        return False
    return after.html != before.html


def affected_pages(batch: Batch, site: Site, base: Site, changes: Sequence[Change]) -> list[Change]:
    touched = {path for change in changes for path in (change.path, change.base_path) if path}
    defined = {
        label.name
        for each in (site, base)
        for path in touched & each.scans.keys()
        for label in each.scans[path].labels
    }
    retitled = {path for path in touched if format_of(path) and _title(site, path) != _title(base, path)}
    affected: set[str] = set()
    for language in LANGUAGES:
        index = site.index(language)
        moved = {
            name for name in defined if find_label(site, language, name) != find_label(base, language, name)
        }

        def unchanged(paths: Iterable[str], language: str = language) -> set[str]:
            return {path for path in paths if path not in touched and site.layout.language(path) == language}

        affected |= unchanged(index.pages_embedding(touched))
        suspects = sorted(unchanged(index.pages_referring_to(moved, retitled)) - affected)
        too_many = len(suspects) > _MOST_CONFIRMED
        affected.update(path for path in suspects if too_many or _differs(batch, site, base, language, path))
    return [Change(path, ChangeKind.AFFECTED, path) for path in sorted(affected)]
