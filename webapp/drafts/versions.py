"""Every change to a draft is its next version, and goes into its history."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from http import HTTPStatus
from pathlib import PurePosixPath

from django.db import transaction
from django.utils import timezone
from rapidfuzz.distance import Postfix, Prefix

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from builder.drafting import Conflict, has_markers, is_picture
from builder.sources import blob_id
from webapp.drafts.bases import in_the_way
from webapp.drafts.models import Action, Draft, File, Version, content, keep, to_stored
from webapp.failures import Refusal

MOST_FILES, MOST_BYTES, MOST_VERSIONS = 200, 100 * MEGABYTE, 5000
_RUN_OF_SAVES = timedelta(minutes=1)


def stale() -> Refusal:
    return Refusal(
        HTTPStatus.CONFLICT,
        "stale-version",
        Message(
            "The draft has changed since you last read it, perhaps in another tab. Nothing was overwritten."
        ),
    )


def check_version(draft: Draft, version: int) -> None:
    if version != draft.version:
        raise stale()


def _tidied(files: dict[str, File]) -> dict[str, File]:
    """The files that differ from the base. `moved_from` is kept only where the old path is still deleted."""
    changed = {path: file for path, file in files.items() if file.blob != file.original}
    gone = {path for path, file in changed.items() if file.blob is None}
    return {
        path: file if file.moved_from in gone and file.original is None else replace(file, moved_from="")
        for path, file in changed.items()
    }


def _check_room(files: dict[str, File]) -> None:
    if len(files) > MOST_FILES or sum(file.size for file in files.values()) > MOST_BYTES:
        raise InputError(
            "too-large",
            Message(
                "A draft holds at most {most_files} files and {megabytes} MB.",
                most_files=MOST_FILES,
                megabytes=MOST_BYTES // MEGABYTE,
            ),
        )
    for path in files:
        for folder in map(str, PurePosixPath(path).parents):
            if folder in files:
                raise in_the_way(folder, path)


def _check_room_in_history(draft: Draft, files: dict[str, File]) -> None:
    """A picture that is replaced or deleted stays in the history, and so goes on taking room."""
    states = [files, *(version.files for version in draft.versions.only("stored_files", "draft"))]
    sizes = {file.blob: file.size for state in states for path, file in state.items() if is_picture(path)}
    if sum(sizes.values()) > MOST_BYTES:
        most = MOST_BYTES // MEGABYTE
        raise InputError(
            "too-large",
            Message(
                "A draft's pictures take at most {most} MB, with the earlier ones in its history. Clear "
                "the history to make room.",
                most=most,
            ),
        )


def _text(file: File) -> str:
    return (content(file.blob) or b"").decode(errors="replace")


def _is_within(text: str, other: str) -> bool:
    """Whether `other` is `text` with more typed in at one or two places."""
    start = Prefix.similarity(text, other)
    end = Postfix.similarity(text[start:], other[start:])
    return text[start : len(text) - end] in other[start : len(other) - end]


def _row_to_continue(draft: Draft, files: dict[str, File], path: str) -> Version | None:
    """The history entry that this save can overwrite: recent typing whose text other versions have too."""
    last, previous, *_ = [*draft.versions.all()[:2], None, None]
    if not last or (last.action, last.path) != (Action.EDIT, path):
        return None
    typed = last.files.get(path)
    if not typed or timezone.now() - last.begun_at >= _RUN_OF_SAVES:
        return None
    text, neighbours = _text(typed), [files, previous.files] if previous else [files]
    at_base = replace(typed, blob=typed.original)
    return last if any(_is_within(text, _text(each.get(path, at_base))) for each in neighbours) else None


def _conflicts_left(
    conflicts: Mapping[str, str], files: dict[str, File], path: str, action: Action
) -> dict[str, str]:
    """The conflicts left after a change.

    A conflict of lines lasts while its markers do. Any other kind ends when its file is acted on.
    """
    marked = [each for each, kind in conflicts.items() if kind == Conflict.LINES]
    if action in (Action.UPDATE, Action.RESTORE):
        marked = list(files)  # these may bring older markers along
    elif marked:
        marked.append(path)  # where a rename may have taken them
    others = {each: kind for each, kind in conflicts.items() if kind != Conflict.LINES and each != path}
    pages = (each for each in marked if each in files and not is_picture(each))
    return others | {each: Conflict.LINES for each in pages if has_markers(_text(files[each]))}


def commit(
    draft: Draft,
    files: dict[str, File],
    action: Action,
    path: str = "",
    typing: bool = False,
    *,
    contents: Iterable[bytes] = (),
    conflicts: Mapping[str, str] | None = None,
    **facts: object,
) -> None:
    """Make `files` the draft's, unless it has changed since it was read. `facts` are its other new fields.

    `contents` are those of `files` that are not stored yet. A change that is refused stores none of them.
    """
    files, now = _tidied(files), timezone.now()
    _check_room(files)
    if action is Action.UPLOAD:
        _check_room_in_history(draft, files)
    fields = {"stored_files": to_stored(files), "version": draft.version + 1} | facts
    with transaction.atomic():
        row = Draft.objects.filter(pk=draft.pk)
        if not row.filter(version=draft.version).update(updated_at=now, **fields):
            raise stale()
        used = {file.blob for file in files.values()}
        for data in contents:
            if blob_id(data) in used:
                keep(data)
        left = _conflicts_left(draft.conflicts if conflicts is None else conflicts, files, path, action)
        if left != draft.conflicts:
            row.update(conflicts=left)
            draft.conflicts = left
        entry = (typing and _row_to_continue(draft, files, path)) or Version(draft=draft, path=path)
        for name, value in fields.items():
            setattr(draft, name, value)
        entry.number, entry.action, entry.saved_at = draft.version, action, now
        entry.base, entry.stored_files = draft.base, draft.stored_files
        entry.save()
        if oldest := draft.versions.values_list("number", flat=True)[MOST_VERSIONS:].first():
            draft.versions.filter(number__lte=oldest).delete()


def clear_history(draft: Draft) -> None:
    draft.versions.filter(number__lt=draft.version).delete()


def restore(draft: Draft, number: int) -> None:
    """Go back to an earlier version and the base that it had. What is replaced stays in the history."""
    earlier = draft.versions.filter(number=number).first()
    if earlier is None:
        raise InputError("not-found", Message("The history has no version {number}.", number=number))
    commit(draft, earlier.files, Action.RESTORE, base=earlier.base, conflicts={})
