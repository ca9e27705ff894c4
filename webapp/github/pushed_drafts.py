"""Once a draft's push has arrived, the draft and its later pushes start from that commit."""

from dataclasses import replace
from typing import Any

from webapp.drafts import versions
from webapp.drafts.models import Action, Draft, File, content, keep, to_stored
from webapp.drafts.updating import Move, move_files
from webapp.github.models import Push


def _files(push: Push) -> dict[str, File]:
    return {path: File(**fields) for path, fields in push.draft_files.items()}


def _since(push: Push, files: dict[str, File]) -> dict[str, File]:
    """Rebase `files`, which are changes to the push's parent, onto the push's commit."""
    pushed = _files(push)
    undone = {
        path: File(file.original, file.blob, len(content(file.original) or b""), file.mode)
        for path, file in pushed.items()
        if path not in files
    }
    saved = {
        path: replace(file, original=pushed[path].blob, moved_from="") if path in pushed else file
        for path, file in files.items()
    }
    return {path: file for path, file in (undone | saved).items() if file.blob != file.original}


def store_files(push: Push, files: dict[str, File]) -> None:
    for path, file in files.items():
        push.files.create(path=path, mode=file.mode, data=content(file.blob))


def _keep_contents(push: Push) -> None:
    """Store the pushed contents again: the draft may have dropped its copies while the push waited."""
    for file in push.files.exclude(data=None):
        keep(bytes(file.data or b""))


def move_draft_onto(push: Push) -> None:
    """Make the pushed commit the draft's base. The draft keeps only what was saved after the push began."""
    if (draft := Draft.objects.select_for_update().filter(pk=push.draft_id).first()) is None:
        return
    _keep_contents(push)
    files, conflicts = draft.files, draft.conflicts
    if draft.base != push.parent:
        if draft.pr == push.pr:
            return  # it has been updated from the pull request already
        moved = move_files.function(Move(draft.base_ref, push.parent, files))
        files, conflicts = moved.files, conflicts | moved.conflicts
    facts: dict[str, Any] = {
        "base": push.commit,
        "pr": push.pr,
        "branch": "",
        "title": draft.title or push.title[:200],
    }
    versions.commit(draft, _since(push, files), Action.UPDATE, "", False, conflicts=conflicts, **facts)


def move_push_onto(push: Push, later: Push) -> None:
    later.change(pr=push.pr, target_branch="", branch="")
    _keep_contents(later)
    files = _files(later)
    if later.parent != push.parent:
        assert later.draft
        moved = move_files.function(
            Move(replace(later.draft.base_ref, commit=later.parent), push.parent, files)
        )
        if moved.conflicts:
            return  # it fails as a push to a branch that has moved, and the draft keeps its text
        files = moved.files
    files = _since(push, files)
    later.change(parent=push.commit, draft_files=to_stored(files))
    later.files.all().delete()
    store_files(later, files)
    if not files:
        later.change(commit=push.commit, done=True)
