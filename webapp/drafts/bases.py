"""A draft's base commit and the files in it, which only a worker can read."""

import posixpath
from dataclasses import dataclass

from django.conf import settings

from builder.core.errors import GalleyError, InputError, OperatorError
from builder.core.messages import Message
from builder.drafting import is_picture, source_folders
from builder.site import fetch_code_pr
from webapp.drafts.models import Draft, File, keep
from webapp.jobs.clients import GALLEY_ITSELF, working_for
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import LoadedProject, load_project
from webapp.previews.site_ref import SiteRef

FETCH_WAIT_SECONDS = 90
_FILE_MODES = ("100644", "100755")
_FOLDER_MODE = "040000"


@dataclass(frozen=True)
class FindBase:
    project_id: int
    pr: int | None
    code_pr: int | None
    occasion: str  # requests with the same value share one job, and so one fetch
    code_commit: str = ""  # used if the code PR cannot be fetched now


@dataclass(frozen=True)
class Base:
    commit: str
    branch: str
    folders: list[str]
    code_commit: str


def _default_head(loaded: LoadedProject) -> str:
    try:
        loaded.mirror.fetch_branches()
    except OperatorError:
        if not loaded.mirror.exists:
            raise  # otherwise writing goes on from the last commit fetched
    return loaded.note_default_branch()


def _code_commit(loaded: LoadedProject, number: int, known: str) -> str:
    if not loaded.code_repo:
        raise InputError("no-code-repo", Message("This project has no code repository."))
    try:
        return fetch_code_pr(loaded.code_repo, number, loaded.profile, settings.CACHE_DIR, loaded.api)
    except GalleyError:
        if not known:
            raise
        return known


@job("drafts.find_base", INTERACTIVE)
def find_base(request: FindBase) -> Base:
    loaded = load_project(request.project_id)
    loaded.clone()
    commit = loaded.mirror.fetch_pull_request(request.pr) if request.pr else _default_head(loaded)
    site = loaded.site(SiteRef(request.project_id, commit, request.pr))
    branch = "" if request.pr else loaded.mirror.default_branch()
    code_commit = _code_commit(loaded, request.code_pr, request.code_commit) if request.code_pr else ""
    return Base(commit, branch, source_folders(site), code_commit)


def _mode(loaded: LoadedProject, commit: str, path: str) -> str:
    return loaded.mirror.text("--literal-pathspecs", "ls-tree", "--full-tree", commit, "--", path)[:6]


def base_file(loaded: LoadedProject, ref: SiteRef, path: str) -> File:
    """The path as a draft starts with it, its content stored. Refuses one where no file can stand."""
    snapshot = loaded.site(ref).snapshot
    mode, folder = _mode(loaded, ref.commit, path), path
    if mode in _FILE_MODES:
        data = snapshot.read(
            path, settings.LIMITS.picture_bytes if is_picture(path) else settings.LIMITS.page_bytes
        )
        with working_for(lambda: GALLEY_ITSELF):  # the repository's bytes are on nobody's quota
            blob = keep(data)
        return File(blob, blob, len(data), mode)
    while not mode and (folder := posixpath.dirname(folder)):
        mode = _mode(loaded, ref.commit, folder)
    if folder == path or mode not in ("", _FOLDER_MODE):
        raise in_the_way(folder, path)
    return File(None, None)


def in_the_way(other: str, path: str) -> InputError:
    return InputError(
        "bad-path",
        Message(
            "{path} cannot be written, because {other} is a folder, link or file that is in its way.",
            path=path,
            other=other,
        ),
    )


@dataclass(frozen=True)
class ReadBase:
    site: SiteRef
    path: str


@job("drafts.read_base", INTERACTIVE)
def read_base(request: ReadBase) -> File:
    return base_file(load_project(request.site.project_id), request.site, request.path)


def file_at(draft: Draft, path: str) -> File:
    """Only a path that the draft has not changed needs a worker."""
    return draft.files.get(path) or read_base.call(ReadBase(draft.base_ref, path), seconds=60)
