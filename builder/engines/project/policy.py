"""Which of a change's files a preview may use before a reviewer has allowed its code to run.

This keeps a stranger's code from being taken for the project's. It is not what makes a preview safe, since a
page can run code too: confinement does that.
"""

import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from builder.core.errors import GalleyError
from builder.core.limits import Limits
from builder.engines.project.confinement import require_confinement
from builder.engines.project.interpreters import Environment, library_variables, own_interpreter
from builder.engines.project.requirements import (
    LOCK_FILES,
    PACKAGING_FILES,
    READ_THE_DOCS_FILES,
    read_requirements,
)
from builder.sandbox.policy import Policy
from builder.sandbox.process_tree import AGENT_FOLDER, ProcessTree
from builder.sandbox.system_calls import ProcessRole
from builder.sources.snapshot import Snapshot

_PYTHON = (".py", ".pyi", ".pyw")
_LOADED_AS_CODE = (".pyc", ".pyo", ".pyd", ".so", ".pth", ".egg", ".egg-link", ".pickle", ".pkl", ".doctree")
_LOADED_FOLDER = re.compile(r"(^|/)(\.git|__pycache__|[^/]*\.(dist|egg)-info)(/|$)", re.IGNORECASE)
_THEME_FILES = ("theme.conf", "theme.toml")
_SETTINGS = {
    *(*READ_THE_DOCS_FILES, *PACKAGING_FILES, *LOCK_FILES, *_THEME_FILES),
    *(".python-version", "docutils.conf", "matplotlibrc"),
}
_TEMPLATES = (".html", ".jinja", ".jinja2", ".j2", ".tmpl", "_t", ".js", ".mjs", ".css")
_COMPILED_SOURCES = (".pyx", ".pxd", ".c", ".cc", ".cpp", ".h", ".rs")
_PAGES = (".rst", ".md", ".ipynb", ".po", ".bib")
# Pages take these from the folders of static files too.
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".mp4", ".webm", ".pdf", ".csv")
_DOWNLOADS = (".json", ".yaml", ".yml", ".xml", ".txt", ".zip", ".gz", ".xlsx", ".mp3", ".wav", ".dot")
_LITERAL_INCLUDE = re.compile(rb"literalinclude(?:::|\})[ \t]{1,20}(\S{1,500})")
_SOURCE_ROOTS = ("src/", "lib/", "python/")
_EXTENSION_FOLDERS = {"_ext", "_exts", "_extensions", "ext", "exts", "sphinxext"}


@dataclass(frozen=True)
class Usable:
    snapshot: Snapshot  # the change, with the base's version of whatever may not be used
    left_out: tuple[str, ...] = ()  # to tell the author and the reviewers
    # Python files that a page may show as the change has them. An import must get the base's, or nothing.
    text_only: frozenset[str] = frozenset()
    docstrings_only: frozenset[str] = frozenset()


def _folders_of(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


class _Project:
    """Which paths are code, by what the parent has loaded and by where they lie."""

    def __init__(self, base: Snapshot, head: Snapshot, conf: str, code: Collection[str]) -> None:
        self._base, self._head, self._conf = base, head, conf
        # `templates_path = ["."]` does not make a template of every page.
        self._around_conf = {"", ".", *_folders_of(conf)}
        self._loaded = {conf, *(each.rstrip("/") for each in code)}

    def _in_package(self, path: str) -> bool:
        markers = [f"{each}/__init__.py" for each in _folders_of(path) if each not in self._around_conf]
        return any(each in self._base.files or each in self._head.files for each in markers)

    def _in_code_folder(self, path: str) -> bool:
        return any(
            folder in self._loaded or any(f"{folder}/{name}" in self._base.files for name in _THEME_FILES)
            for folder in _folders_of(path)
            if folder not in self._around_conf
        )

    def _is_requirements(self, path: str) -> bool:
        name = posixpath.basename(path)
        if name in _SETTINGS:  # not a tutorial's sample
            return name not in PACKAGING_FILES or posixpath.dirname(path) in self._around_conf
        # Some projects' pages end in .txt, and may well be about constraints.
        if name.endswith((".txt", ".in")) and "requirements" in path:
            return True
        return (
            name.endswith((".txt", ".in", ".yml", ".yaml", ".ini", ".toml"))
            and path in self._requirements_files
        )

    @cached_property
    def _requirements_files(self) -> frozenset[str]:
        with suppress(GalleyError):
            return read_requirements(self._base, self._conf).files
        return frozenset()

    def is_code(self, path: str) -> bool:
        name = path.lower()
        if name.endswith(_LOADED_AS_CODE) or _LOADED_FOLDER.search(path) or self._is_requirements(path):
            return True
        if name.endswith(_MEDIA):
            return False
        if self._in_code_folder(path):
            return path in self._loaded or not ("static/" in name and name.endswith(_DOWNLOADS))
        if path in self._loaded:  # conf.py may read the version from the changelog, which is still a page
            return not name.endswith(_PAGES) or "templates" in name
        if name.endswith(_TEMPLATES) and self._loaded & self._around_conf:
            return True
        is_template = name.endswith(_TEMPLATES) or "/templates/" in name
        return (is_template or name.endswith(_COMPILED_SOURCES)) and self._in_package(path)

    @cached_property
    def _import_roots(self) -> set[str]:
        return self._around_conf | {posixpath.dirname(each) for each in self._loaded if each.endswith(".py")}

    def could_be_imported(self, path: str) -> bool:
        folders = path.split("/")[:-1]
        in_a_root = posixpath.dirname(path) in self._import_roots or path.startswith(_SOURCE_ROOTS)
        by_name = posixpath.basename(path) == "conf.py" or not _EXTENSION_FOLDERS.isdisjoint(folders)
        return in_a_root or by_name or self._in_package(path)


def _same_code(
    paths: Sequence[str], base: Snapshot, head: Snapshot, environment: Environment | None, limits: Limits
) -> frozenset[str]:
    """Those that differ only in docstrings. One that is too large, or is not reached in time, does not."""
    if not paths:
        return frozenset()
    require_confinement()
    if environment is None:
        environment = Environment(own_interpreter().executable, "", own_interpreter().folders)
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as output:
        folder, sizes = Path(name), dict.fromkeys(range(len(paths)), 0)
        for snapshot, suffix in ((base, "old"), (head, "new")):
            blobs = snapshot.read_blobs([snapshot.files[path] for path in paths], limits.page_bytes)
            for number, data in enumerate(blobs):
                if data is None:
                    sizes.pop(number, None)
                elif number in sizes:
                    sizes[number] += (folder / f"{number}.{suffix}").write_bytes(data)
        numbers = [str(number) for number in sorted(sizes, key=sizes.__getitem__)]
        command = [str(environment.python), "-I", "-S", str(AGENT_FOLDER / "same_code.py"), *numbers]
        policy = Policy(ProcessRole.CHILD, [*environment.readable, AGENT_FOLDER, folder])
        tree = ProcessTree(command, policy, variables=library_variables(), cwd=folder, output=output)
        tree.finish(limits.page_seconds)
        output.seek(0)
        printed = output.read().decode(errors="replace").splitlines()
    return frozenset(paths[int(number)] for number in set(numbers).intersection(printed))


def _shown(paths: set[str], changed: set[str], head: Snapshot, limits: Limits) -> set[str]:
    """Those that a changed page, or one beside them, shows with `literalinclude`."""
    if not paths:
        return set()
    folders = set(map(posixpath.dirname, paths))
    pages = [path for path in head.files if path.endswith((".rst", ".md"))]
    pages = [path for path in pages if path in changed or posixpath.dirname(path) in folders]
    included = set()
    for page, data in zip(
        pages, head.read_blobs([head.files[each] for each in pages], limits.page_bytes), strict=True
    ):
        for name in _LITERAL_INCLUDE.findall(data or b""):
            included.add(
                posixpath.normpath(posixpath.join(posixpath.dirname(page), name.decode(errors="replace")))
            )
    return paths & included


def _with_base_files(base: Snapshot, head: Snapshot, paths: set[str]) -> Snapshot:
    files = {path: blob for path, blob in head.files.items() if path not in paths}
    restored = {path: base.files[path] for path in paths if path in base.files}
    own = set(restored.values())

    def read_blobs(ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
        from_base = [each for each in ids if each in own]
        found = dict(zip(from_base, base.read_blobs(from_base, limit), strict=True))
        from_head = iter(head.read_blobs([each for each in ids if each not in own], limit))
        return (found[each] if each in own else next(from_head) for each in ids)

    real_paths = {path: real for path, real in head.real_paths.items() if path not in paths}
    real_paths |= {path: real for path, real in base.real_paths.items() if path in restored}
    return Snapshot(files | restored, read_blobs, head.broken_links - paths, head.has_links, real_paths)


def usable_files(
    base: Snapshot,
    head: Snapshot,
    conf: str,
    code: Collection[str],
    limits: Limits,
    environment: Environment | None = None,
) -> Usable:
    """`code` has the files that the parent loaded to set itself up, and its folders of templates, themes and
    static files.
    """
    changed = {path for path, _ in base.files.items() ^ head.files.items()}
    project = _Project(base, head, conf, code)
    python = {path for path in changed if path.lower().endswith(_PYTHON)}
    edited = sorted(path for path in python if path in base.files and path in head.files)
    docstrings_only = _same_code(edited, base, head, environment, limits)
    refused = {path for path in changed - docstrings_only if project.is_code(path)}
    refused |= head.broken_links - base.broken_links
    # A file may have taken the place of a folder of code, or the other way round.
    kept = (refused | python) & base.files.keys()
    kept_folders = {folder for path in kept for folder in _folders_of(path)}
    refused |= {
        path
        for path in changed
        if path in head.files and (path in kept_folders or kept.intersection(_folders_of(path)))
    }
    text_only = frozenset(python - docstrings_only - refused)
    not_imported = {path for path in text_only if project.could_be_imported(path)}
    not_imported -= _shown(not_imported, changed, head, limits)
    snapshot = _with_base_files(base, head, refused) if refused else head
    return Usable(snapshot, tuple(sorted(refused | not_imported)), text_only, docstrings_only)
