"""Follow a base that has moved, and join two tabs' edits, by three-way merge."""

import time
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from builder.drafting import Conflict, merge_text, rebase
from builder.sources import ChangeKind
from webapp.drafts.bases import FETCH_WAIT_SECONDS, Base, FindBase, base_file, find_base
from webapp.drafts.finishing import with_contents
from webapp.drafts.models import Action, Draft, File, content, keep, new_key
from webapp.drafts.versions import commit
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef

_SECONDS_BETWEEN_FETCHES = 3


@dataclass(frozen=True)
class Move:
    old: SiteRef
    new_commit: str
    files: dict[str, File]


@dataclass(frozen=True)
class Moved:
    files: dict[str, File]
    conflicts: dict[str, Conflict]


@job("drafts.move_files", INTERACTIVE)
def move_files(request: Move) -> Moved:
    loaded, new = load_project(request.old.project_id), replace(request.old, commit=request.new_commit)
    for each in (request.old, new):
        loaded.require(each.commit, each.pr)
    changes = loaded.mirror.changes(request.old.commit, new.commit)
    moves = {
        each.base_path: each.path for each in changes if each.base_path and each.kind is ChangeKind.RENAMED
    }

    @cache
    def at_base(path: str) -> File:
        return base_file(loaded, new, path)

    rebased = rebase(with_contents(request.files), lambda path: content(at_base(path).blob), moves)
    files = {}
    for path, data in rebased.contents.items():
        origin = rebased.renames.get(path, "")
        blob, mode = None if data is None else keep(data), at_base(origin or path).mode
        files[path] = File(blob, at_base(path).original, len(data or b""), mode, origin)
    return Moved(files, rebased.conflicts)


def _newest(draft: Draft, occasion: str) -> Base:
    request = FindBase(draft.project_id, draft.pr, draft.code_pr, occasion, draft.code_commit)
    return find_base.call(request, seconds=FETCH_WAIT_SECONDS)


def has_moved(draft: Draft, newest: Base) -> bool:
    return (newest.commit, newest.code_commit) != (draft.base, draft.code_commit)


def newest_base(draft: Draft) -> Base:
    """The newest commit of the draft's branch or pull request. Recent answers are shared, to save fetches."""
    return _newest(draft, f"{draft.base} {time.time() // _SECONDS_BETWEEN_FETCHES}")


def update(draft: Draft) -> None:
    """Onto the newest head of its branch or pull request. `draft.conflicts` then says what did not merge."""
    base = _newest(draft, new_key())
    if has_moved(draft, base):
        _move_onto(draft, base)


def leave_pull_request(draft: Draft) -> None:
    """Onto the default branch, as when its pull request has been merged."""
    request = FindBase(draft.project_id, None, draft.code_pr, new_key(), draft.code_commit)
    base = find_base.call(request, seconds=FETCH_WAIT_SECONDS)
    _move_onto(draft, base, pr=None, branch=base.branch)


def _move_onto(draft: Draft, base: Base, **facts: Any) -> None:
    moved = move_files.call(Move(draft.base_ref, base.commit, draft.files), seconds=FETCH_WAIT_SECONDS)
    commit(
        draft,
        moved.files,
        Action.UPDATE,
        conflicts=moved.conflicts,
        base=base.commit,
        folders=base.folders,
        code_commit=base.code_commit,
        **facts,
    )


@dataclass(frozen=True)
class Sides:
    ancestor: str
    mine: str
    theirs: str


@job("drafts.merge_tabs", INTERACTIVE)
def merge_tabs(sides: Sides) -> tuple[str, bool]:
    return merge_text(sides.ancestor, sides.mine, sides.theirs, "saved")
