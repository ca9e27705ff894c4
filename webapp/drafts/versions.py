"""Every change to a draft is its next version, and goes into its history."""

from dataclasses import replace
from datetime import timedelta
from http import HTTPStatus
from pathlib import PurePosixPath

from django.db import transaction
from django.utils import timezone

from builder.errors import InputError
from builder.limits import MEGABYTE
from webapp.drafts.bases import in_the_way
from webapp.drafts.models import Action, Draft, File, Version, to_stored
from webapp.failures import Refusal

MOST_FILES, MOST_BYTES, MOST_VERSIONS = 200, 100 * MEGABYTE, 200
_RUN_OF_SAVES = timedelta(minutes=1)
_LARGE_CUT_BYTES = 200  # the text before such a cut stays in the history


def stale() -> Refusal:
    return Refusal(
        HTTPStatus.CONFLICT,
        "stale-version",
        "The draft has changed since you last read it, perhaps in another tab. Nothing was overwritten.",
        "草稿在你上次读取之后已被修改（可能是在另一个标签页中），本次没有覆盖任何内容。",
    )


def check_version(draft: Draft, version: int) -> None:
    if version != draft.version:
        raise stale()


def _tidied(files: dict[str, File]) -> dict[str, File]:
    """Without what equals the base, and without moves that are no longer one."""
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
            f"A draft holds at most {MOST_FILES} files and {MOST_BYTES // MEGABYTE} MB.",
            f"一份草稿最多包含 {MOST_FILES} 个文件，总计 {MOST_BYTES // MEGABYTE} MB。",
        )
    for path in files:
        for folder in map(str, PurePosixPath(path).parents):
            if folder in files:
                raise in_the_way(folder, path)


def _continues(last: Version, files: dict[str, File], path: str) -> bool:
    before, after = last.files.get(path), files.get(path)
    return (
        (last.action, last.path) == (Action.EDIT, path)
        and timezone.now() - last.begun_at < _RUN_OF_SAVES
        and before is not None
        and after is not None
        and before.size - after.size < _LARGE_CUT_BYTES
    )


def commit(
    draft: Draft,
    files: dict[str, File],
    action: Action,
    path: str = "",
    typing: bool = False,
    **facts: object,
) -> None:
    """Make `files` the draft's, unless it has changed since it was read. `facts` are its other new fields."""
    files, now = _tidied(files), timezone.now()
    _check_room(files)
    conflicts = {each: kind for each, kind in draft.conflicts.items() if each != path}
    fields = {"stored_files": to_stored(files), "version": draft.version + 1, "conflicts": conflicts} | facts
    with transaction.atomic():
        if not Draft.objects.filter(pk=draft.pk, version=draft.version).update(updated_at=now, **fields):
            raise stale()
        for name, value in fields.items():
            setattr(draft, name, value)
        last = draft.versions.first()
        row = last if typing and last and _continues(last, files, path) else Version(draft=draft, path=path)
        row.number, row.action, row.saved_at = draft.version, action, now
        row.base, row.stored_files = draft.base, draft.stored_files
        row.save()
        if oldest := draft.versions.values_list("number", flat=True)[MOST_VERSIONS:].first():
            draft.versions.filter(number__lte=oldest).delete()


def restore(draft: Draft, number: int) -> None:
    """With the base it had then. What is replaced stays in the history."""
    earlier = draft.versions.filter(number=number).first()
    if earlier is None:
        raise InputError(
            "not-found", f"The history has no version {number}.", f"历史记录中没有版本 {number}。"
        )
    commit(draft, earlier.files, Action.RESTORE, base=earlier.base, conflicts={})
