"""The pages that a change edits."""

from collections.abc import Iterable, Sequence

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.sources.linked_changes import with_linked_files


def refuse_too_many(changes: Sequence[Change], limits: Limits) -> None:
    if len(changes) > (limit := limits.files_per_change):
        raise InputError(
            "too-many-files",
            Message(
                "The change has {count} files; the limit is {limit}.",
                count=f"{len(changes):,}",
                limit=f"{limit:,}",
            ),
        )


def changed_pages(site: Site, base: Site, changes: Iterable[Change]) -> list[Change]:
    """A page moved into the source root counts as added, and one moved out of it as deleted."""
    pages = []
    direct = list(changes)
    reached = with_linked_files(direct, site.snapshot, base.snapshot)
    refuse_too_many(reached[len(direct) :], site.limits)  # a few symlinks can stand for any number of pages
    for change in reached:
        was_page = change.base_path is not None and base.layout.is_page(change.base_path)
        if change.kind is not ChangeKind.DELETED and site.layout.is_page(change.path):
            pages.append(change if was_page else Change(change.path, ChangeKind.ADDED, None))
        elif was_page and change.base_path:
            pages.append(Change(change.base_path, ChangeKind.DELETED, change.base_path))
    return pages
