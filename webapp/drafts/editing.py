"""Read, write, upload, rename and delete a draft's files."""

import posixpath
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from django.conf import settings
from django.db import transaction

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Source
from builder.drafting import check_picture, checked_draft_path, editor_text, is_picture, saved_like
from builder.markup import is_catalog
from builder.sources import blob_id, checked_page_path, checked_text
from webapp.drafts.bases import file_at
from webapp.drafts.models import Action, Draft, File, content
from webapp.drafts.versions import commit, stale


def checked_path(draft: Draft, typed: str) -> str:
    """A safe path, with its accents encoded as in an existing file's name, or else composed (NFC)."""
    path = checked_draft_path(typed, draft.folders)
    composed, decomposed = unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)
    if composed == decomposed:
        return path
    spellings = dict.fromkeys((path, composed, decomposed))
    return next((each for each in spellings if each in draft.files or file_at(draft, each).blob), composed)


def page_path(draft: Draft, typed: str) -> str:
    """Of a file that is edited as text: a page, or a catalog that translates some."""
    path = checked_path(draft, typed)
    return path if is_catalog(path) else checked_page_path(path)


def not_a_catalog() -> InputError:
    return InputError("bad-path", Message("A catalog's path ends in .po."))


def existing_file(draft: Draft, path: str) -> File:
    file = file_at(draft, path)
    if file.blob is None:
        raise InputError("not-found", Message("There is no file {path}.", path=path))
    return file


def text_of(path: str, file: File) -> str:
    """A file's text as the editor shows it."""
    return editor_text(Source.decode(path, content(file.blob) or b"").raw)


def _holding(file: File, data: bytes) -> File:
    return replace(file, blob=blob_id(data), size=len(data))


def _as_saved(draft: Draft, file: File, text: str) -> bytes:
    original = content((draft.files[file.moved_from] if file.moved_from else file).original) or b""
    return saved_like(original.decode(errors="replace"), text).encode()


def save_text(
    draft: Draft, typed_path: str, text: str, version: int, replaces: str | None = None, typing: bool = False
) -> File:
    """With `replaces`, the id of the content being replaced ("" for none), other files may have changed."""
    path, text = page_path(draft, typed_path), checked_text(text, settings.LIMITS)
    file = file_at(draft, path)
    if version != draft.version if replaces is None else replaces != (file.blob or ""):
        raise stale()
    data = _as_saved(draft, file, text)
    saved = _holding(file, data)
    commit(draft, draft.files | {path: saved}, Action.EDIT, path, typing, contents=[data])
    return saved


def set_aside(draft: Draft, typed_path: str, text: str) -> None:
    """Put a text into the history, and leave the draft's files as they are."""
    path, text = page_path(draft, typed_path), checked_text(text, settings.LIMITS)
    files, file, conflicts = draft.files, file_at(draft, path), draft.conflicts
    data = _as_saved(draft, file, text)
    with transaction.atomic():
        commit(draft, files | {path: _holding(file, data)}, Action.EDIT, path, contents=[data])
        commit(draft, files, Action.RESTORE, conflicts=conflicts)


def save_texts(draft: Draft, texts: Mapping[str, str], action: Action, path: str, title: str = "") -> None:
    """Several pages as one version, listed in the history under `path`. `title` names an unnamed draft."""
    files, contents = draft.files, []
    for typed, text in texts.items():
        each = page_path(draft, typed)
        file = file_at(draft, each)
        contents.append(_as_saved(draft, file, checked_text(text, settings.LIMITS)))
        files[each] = _holding(file, contents[-1])
    commit(draft, files, action, path, contents=contents)
    if title and Draft.objects.filter(pk=draft.pk, title="").update(title=title[:200]):
        draft.title = title[:200]


def _taken(path: str) -> InputError:
    return InputError("path-taken", Message("There is already a file {path}.", path=path))


def add_picture(draft: Draft, typed_path: str, data: bytes, replacing: bool = False) -> str:
    """Its path, which is numbered if the one asked for is taken and is not to be replaced."""
    check_picture(typed_path.strip(), data, settings.LIMITS)
    path = checked_path(draft, typed_path)
    stem, suffix = posixpath.splitext(path)
    number = 1
    while (file := file_at(draft, path)).blob not in (None, blob_id(data)) and not replacing:
        number += 1
        path = checked_path(draft, f"{stem}_{number}{suffix}")
    commit(draft, draft.files | {path: _holding(file, data)}, Action.UPLOAD, path, contents=[data])
    return path


def rename(draft: Draft, typed_path: str, typed_new_path: str) -> str:
    path, new_path = checked_path(draft, typed_path), checked_path(draft, typed_new_path)
    file, place = existing_file(draft, path), file_at(draft, new_path)
    if place.blob:
        raise _taken(new_path)
    if is_picture(path):
        check_picture(new_path, content(file.blob) or b"", settings.LIMITS)
    elif not is_catalog(path):
        checked_page_path(new_path)
    elif not is_catalog(new_path):
        raise not_a_catalog()
    origin = file.moved_from or (path if file.original else "")
    moved = replace(
        file, original=place.original, moved_from=origin, mode=(place if place.original else file).mode
    )
    commit(
        draft,
        draft.files | {path: replace(file, blob=None, size=0), new_path: moved},
        Action.RENAME,
        new_path,
    )
    return new_path


def delete(draft: Draft, typed_path: str) -> None:
    path = checked_path(draft, typed_path)
    gone = replace(existing_file(draft, path), blob=None, size=0)
    commit(draft, draft.files | {path: gone}, Action.DELETE, path)


def revert(draft: Draft, typed_path: str) -> None:
    """Make a path as the base has it, and undo the move that brought it there."""
    path = checked_path(draft, typed_path)
    undone = (path, draft.renames.get(path))
    commit(
        draft, {each: file for each, file in draft.files.items() if each not in undone}, Action.REVERT, path
    )
