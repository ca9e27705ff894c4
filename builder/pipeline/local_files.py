"""Lints files on this machine: a checkout, a commit, a plain folder or a lone file."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from builder.core.cores import CORES
from builder.core.errors import InputError
from builder.core.findings import Finding
from builder.core.messages import Message, per_language
from builder.core.pages import PageInput
from builder.core.text import Format, Source, format_of, intended_format
from builder.engines.builtin.protocol import Work
from builder.lint.whole_change import lint_change
from builder.markup.catalog import is_catalog
from builder.markup.scan import scan_page
from builder.pipeline.checking import Checker, failure_finding
from builder.pipeline.edited_pages import changed_pages
from builder.pipeline.pipeline import Pipeline
from builder.pipeline.whole_catalogs import (
    check_catalog,
    check_catalog_change,
    translates_pages,
    whole_catalog,
)
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.sources.git import Checkout, GitError, Repository
from builder.sources.snapshot import Snapshot, blob_id, with_symlinks
from builder.sources.symlinks import link_on_disk

Result = TypeVar("Result")
# Under the source root, where a file from outside the repository is laid.
_OUTSIDE = "_outside"
_SAMPLE_BYTES = 100_000
_OWNER = "galley lint"


@dataclass(frozen=True)
class LocalPage:
    name: str  # as findings give it
    path: str  # in the site
    file: Path | None  # on disk, unless it is read from a commit
    change: Change | None = None


def find_repository(start: Path) -> tuple[Repository, Path | None] | None:
    """The repository around a folder, and its checkout unless it is bare."""
    probe = Checkout(start)
    try:
        if probe.text("rev-parse", "--is-inside-work-tree") != "true":
            return probe, None
        top = Path(probe.text("rev-parse", "--show-toplevel"))
    except GitError:
        return None
    return Checkout(top), top


def _entries_under(folder: Path) -> Iterator[Path]:
    """Files and symlinks. A symlinked folder is not entered."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "_build", "node_modules")))
        entries = (Path(parent, name) for name in sorted(names) + folders)
        yield from (entry for entry in entries if entry.is_symlink() or entry.is_file())


def files_under(folder: Path) -> Iterator[Path]:
    return filter(Path.is_file, _entries_under(folder))


def folder_snapshot(folder: Path) -> Snapshot:
    entries = {entry.relative_to(folder).as_posix(): entry for entry in _entries_under(folder)}
    links = {path: link_on_disk(entry) for path, entry in entries.items() if entry.is_symlink()}
    files = {path: blob_id(file.read_bytes()) for path, file in entries.items() if path not in links}
    by_id = {blob: entries[path] for path, blob in files.items()}

    def read_blobs(ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
        return (by_id[each].read_bytes() if by_id[each].stat().st_size <= limit else None for each in ids)

    return with_symlinks(files, links.items(), read_blobs)


def named_pages(
    arguments: Sequence[str], keep: Callable[[Path], bool], lone: bool = False
) -> Iterator[Source]:
    """The start of each page on disk that the arguments name, for telling whose they are.

    With `lone`, only of those that are in no Sphinx project's folder.
    """
    for named in filter(keep, map(Path, arguments)):
        if lone and is_in_sphinx_folder(named):
            continue
        for file in files_under(named) if named.is_dir() else [named]:
            if format_of(file.name) and file.is_file():
                with file.open("rb") as opened:
                    yield Source(file.name, opened.read(_SAMPLE_BYTES).decode(errors="replace"))


def is_in_sphinx_folder(path: Path) -> bool:
    """Whether a `conf.py` is beside it or above it or, for a folder, anywhere in it."""
    path = path.resolve()
    inside = files_under(path) if path.is_dir() else ()
    return any((each / "conf.py").is_file() for each in path.parents) or any(
        each.name == "conf.py" for each in inside
    )


def _no_such_path(path: str) -> InputError:
    return InputError("no-such-file", Message("There is no file or folder {path}.", path=path))


def _not_a_page(path: str) -> InputError:
    if kind := intended_format(path):
        said = Message(
            "Sphinx does not read a file with this suffix, so it is no page. Rename it to {name}.",
            name=Path(path).stem + kind,
        )
        return InputError("not-a-page", said)
    return InputError(
        "not-a-page",
        Message("{path} is not a page: give .rst, .md, .ipynb or .po files.", path=path),
    )


def _can_be_linted(path: str) -> bool:
    return format_of(path) is not None or is_catalog(path)


class LocalFiles:
    """`folder` is the checkout that `site` was read from or, for a commit, that paths are relative to."""

    def __init__(self, site: Site, folder: Path | None, on_disk: bool) -> None:
        self.site = site
        self.folder = folder
        self.on_disk = on_disk
        self.has_repository = site.layout.has_pages

    @property
    def has_anything(self) -> bool:
        """A repository of translations may have catalogs alone."""
        return self.has_repository or any(map(self._is_documentation, self.site.snapshot.files))

    def _is_documentation(self, path: str) -> bool:
        return self.site.layout.is_page(path) or translates_pages(self.site, path)

    def _inside(self, written: str) -> str | None:
        """The path in the site of an argument, relative to the current directory or else the repository."""
        file = Path(written).absolute()
        if self.folder and file.is_relative_to(self.folder):
            # As typed first: behind a symlinked folder, the same file may be no page.
            typed = file.relative_to(self.folder).as_posix()
            if self.site.snapshot.has_links and self._under(typed):
                return typed
        file = file.parent.resolve() / file.name if file.is_file() else file.resolve()
        if self.folder and file.is_relative_to(self.folder) and (file.exists() or not self.on_disk):
            path = file.relative_to(self.folder).as_posix()
            if self._under(path):
                return path
        path = posixpath.normpath(written)
        return path if self._under(path) and not (self.on_disk and file.is_file()) else None

    def _under(self, path: str) -> list[str]:
        files = self.site.snapshot.files
        if path in files or path in self.site.snapshot.broken_links:
            return [path]
        return [each for each in files if path == "." or each.startswith(f"{path}/")]

    def _target(self, path: str, change: Change | None = None) -> LocalPage:
        file = self.folder / self.site.snapshot.real_path(path) if self.folder and self.on_disk else None
        return LocalPage(path, path, file, change)

    def _lay_over(self, files: list[Path]) -> Iterator[LocalPage]:
        """Each comes with the files that it links to, so that only a dead link is reported as one."""
        root = self.site.layout.folder(self.site.layout.source.code) + _OUTSIDE
        overlay: dict[str, bytes | None] = {}
        for file in files:
            path = root + file.resolve().as_posix()
            overlay[path] = data = file.read_bytes()
            yield LocalPage(str(file), path, file)
            if is_catalog(path):
                continue
            links = scan_page(Source(path, data.decode(errors="replace"))).links
            for link in links if len(data) <= self.site.limits.page_bytes else ():
                stem = os.path.normpath(file.resolve().parent / unquote(link).removesuffix(".html"))
                for linked in filter(os.path.isfile, (stem + suffix for suffix in ("", *Format))):
                    if Path(linked).stat().st_size <= self.site.limits.picture_bytes:
                        overlay.setdefault(root + linked, Path(linked).read_bytes())
        self.site = self.site.overlaid(overlay)

    def _is_misnamed_page(self, path: str) -> bool:
        kind = intended_format(path)
        return kind is not None and self.site.layout.is_page(posixpath.splitext(path)[0] + kind)

    def pages(self, arguments: Sequence[str]) -> list[LocalPage]:
        """A folder stands for its pages and their catalogs or, if it holds none, for files like them."""
        paths: list[str] = []
        outside: list[Path] = []
        for written in arguments or ["."] * self.has_anything:
            inside = self._inside(written) if arguments else "."
            if inside is not None:
                files = list(filter(_can_be_linted, self._under(inside)))
                paths += list(filter(self._is_documentation, files)) or files
                paths += (unread := list(filter(self._is_misnamed_page, self._under(inside))))
                if not (files or unread) and self._under(inside) == [inside]:
                    raise _not_a_page(written)
            elif not self.on_disk or not Path(written).exists():
                raise _no_such_path(written)
            elif Path(written).is_dir():
                outside += [file for file in files_under(Path(written)) if _can_be_linted(file.name)]
            elif _can_be_linted(written):
                outside.append(Path(written))
            else:
                raise _not_a_page(written)
        targets = [self._target(path) for path in dict.fromkeys(paths)]
        return targets + (list(self._lay_over(list(dict.fromkeys(outside)))) if outside else [])

    def changes_in(self, arguments: Sequence[str], base: Site, changes: Sequence[Change]) -> list[Change]:
        """Those under the arguments. In a checkout, a file that git does not know yet counts as added."""
        known = {each.path for each in changes} | base.snapshot.files.keys()
        added = (
            Change(path, ChangeKind.ADDED, None) for path in self.site.snapshot.files if path not in known
        )
        chosen = []
        for written in arguments:
            if (inside := self._inside(written)) is None:
                raise _no_such_path(written)
            chosen.append(inside)
        folders = tuple("" if path == "." else f"{path}/" for path in chosen)
        return [
            each
            for each in (*changes, *added)
            if not chosen or each.path in chosen or each.path.startswith(folders)
        ]

    def changed(self, base: Site, changes: Sequence[Change]) -> list[LocalPage]:
        pages = changed_pages(self.site, base, (each for each in changes if not is_catalog(each.path)))
        catalogs = (each for each in changes if is_catalog(each.path))
        pages += [
            each for each in catalogs if not self.has_repository or translates_pages(self.site, each.path)
        ]
        return [self._target(each.path, each) for each in pages if each.kind is not ChangeKind.DELETED]

    def _page(self, target: LocalPage) -> PageInput:
        if is_catalog(target.path):
            return whole_catalog(self.site, target.path)
        page = page_at(self.site, target.path)
        if target.name == target.path and self.site.layout.is_page(target.path):
            return page
        language = self.site.layout.language_of_stray(page.source)
        return replace(page, language=language, placed=False, has_repository=self.has_repository)

    def _each(
        self, pipeline: Pipeline, work: Callable[[Checker, LocalPage], Result], targets: Sequence[LocalPage]
    ) -> Iterator[Result]:
        self.site.index(self.site.layout.source.code)  # once, before the threads race to scan
        return pipeline.map(_OWNER, work, targets, max(min(CORES, len(targets), 8), 1))

    def findings(
        self, pipeline: Pipeline, targets: Sequence[LocalPage], base: Site | None
    ) -> Iterator[list[Finding]]:
        """Those of each target in turn."""

        def check(checker: Checker, target: LocalPage) -> list[Finding]:
            if intended_format(target.path):  # it is no page, which is all there is to say
                return lint_change(self.site, self.site, [Change(target.path, ChangeKind.ADDED, None)])
            try:
                found: Sequence[Finding]
                if is_catalog(target.path):
                    found = (
                        check_catalog_change(checker, self.site, base, target.change)
                        if base and target.change
                        else check_catalog(checker, self.site, target.path)
                    )
                elif base and target.change:
                    found = checker.check_change(self.site, base, target.change).findings
                else:
                    found = checker.check_page(self.site, self._page(target)).findings
            except InputError as error:
                found = (failure_finding(target.path, error.failure),)
            return [_renamed(finding, target) for finding in found]

        return self._each(pipeline, check, targets)

    def fixed_texts(self, pipeline: Pipeline, targets: Sequence[LocalPage]) -> Iterator[str | None]:
        """For each target in turn, its raw text with every fix applied; None if that changes nothing."""
        # Symlinks give one file several names, and it is fixed under one of them.
        chosen = {target.file or target.path: target for target in reversed(targets)}

        def fix(checker: Checker, target: LocalPage) -> str | None:
            if chosen[target.file or target.path] is not target or intended_format(target.path):
                return None
            try:
                page = self._page(target)
            except InputError:
                return None  # reported with the findings
            if blob_id(page.source.raw.encode()) != self.site.snapshot.files[target.path]:
                return None  # read from a file that was saved meanwhile, which may be only its equal
            fixed = checker.check_page(self.site, page, Work.FIX).fixed
            return None if fixed == page.source.raw else fixed

        return self._each(pipeline, fix, targets)


def _renamed(finding: Finding, target: LocalPage) -> Finding:
    if target.name == target.path:
        return finding
    said = finding.message
    message = per_language(lambda language: said.say(language).replace(target.path, target.name))
    return replace(finding, path=target.name, message=message)
