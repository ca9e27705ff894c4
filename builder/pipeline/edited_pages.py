"""The pages that a change edits."""

from collections.abc import Iterable, Sequence

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.pipeline.catalog_changes import translated_pages
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.sources.linked_changes import with_linked_files

_MOST_NEW_LANGUAGES = 20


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


def _refuse_too_many_languages(site: Site, base: Site) -> None:
    """A trusted project's whole site is built for each, and anyone can open a pull request."""
    added = [each for each in site.layout.catalog_editions if each.language.code not in base.layout.codes]
    if site.base is not None and len(added) > _MOST_NEW_LANGUAGES:
        said = Message(
            "The change adds catalogs in {count} new languages; the limit is {limit}.",
            count=len(added),
            limit=_MOST_NEW_LANGUAGES,
        )
        raise InputError("too-many-files", said)


def changed_pages(site: Site, base: Site, changes: Iterable[Change]) -> list[Change]:
    """A page moved into the source root counts as added, and one moved out of it as deleted.

    A gettext catalog stands for those of its pages whose entries differ.
    """
    _refuse_too_many_languages(site, base)
    pages = []
    direct = list(changes)
    reached = with_linked_files(direct, site.snapshot, base.snapshot)
    refuse_too_many(reached[len(direct) :], site.limits)  # a few symlinks can stand for any number of pages
    for change in direct:
        if change.path.endswith(".po"):
            pages += translated_pages(site, base, change)
    refuse_too_many(pages, site.limits)  # one catalog can translate any number of pages
    for change in reached:
        was_page = change.base_path is not None and base.layout.is_page(change.base_path)
        if change.kind is not ChangeKind.DELETED and site.layout.is_page(change.path):
            pages.append(change if was_page else Change(change.path, ChangeKind.ADDED, None))
        elif was_page and change.base_path:
            pages.append(Change(change.base_path, ChangeKind.DELETED, change.base_path))
    return pages
