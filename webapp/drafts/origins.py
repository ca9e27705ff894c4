"""What a draft's findings are measured against. For one on a pull request, that is where the PR began."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from builder.core.errors import InputError
from builder.sources import Change, ChangeKind, find_span
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.previews.site_ref import SiteRef

_KEPT = 32


@dataclass(frozen=True)
class Origin:
    site: SiteRef
    changes: dict[str, Change]  # from there to the draft's base, by path

    def path_of(self, base_path: str | None) -> str | None:
        """The path at the origin of a file in the draft's base, or None if it was added since."""
        change = self.changes.get(base_path or "")
        return change.base_path if change else base_path

    def followed_by(self, changes: Sequence[Change]) -> list[Change]:
        """The changes from the origin to the draft, given the draft's changes to its base."""
        superseded = {path for each in changes for path in (each.path, each.base_path)}
        joined = [each for each in self.changes.values() if each.path not in superseded]
        for change in changes:
            earlier = self.path_of(change.base_path or (change.path if change.path in self.changes else None))
            if change.kind is ChangeKind.DELETED:
                joined += [Change(earlier, ChangeKind.DELETED, earlier)] if earlier else []
            elif earlier is None:
                joined.append(Change(change.path, ChangeKind.ADDED, None))
            else:
                kind = ChangeKind.MODIFIED if earlier == change.path else ChangeKind.RENAMED
                joined.append(Change(change.path, kind, earlier))
        return joined


@lru_cache(_KEPT)
def _of_pull_request(head: SiteRef, previewed_base: str | None) -> Origin:
    loaded = load_project(head.project_id)
    loaded.require(head.commit, head.pr)
    try:
        base = previewed_base or find_span(loaded.mirror, head.commit, None).base
    except InputError:  # it shares no history with any branch
        return Origin(head, {})
    changes = {each.path: each for each in loaded.mirror.changes(base, head.commit)}
    return Origin(replace(head, commit=base), changes)


def origin_of(draft: SiteRef) -> Origin:
    """The commit that a draft's findings are compared with. It reads git, so call it only in a worker."""
    head = replace(draft, files=())
    if head.pr is None:
        return Origin(head, {})
    # The preview knows which branch GitHub says the PR is aimed at, and the editor should agree with it.
    previewed = Revision.objects.filter(
        preview__project=head.project_id, preview__pr=head.pr, head=head.commit
    )
    return _of_pull_request(head, previewed.values_list("base", flat=True).last())
