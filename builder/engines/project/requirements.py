"""What a project's documentation needs installed, read from its files without running any of them."""

import configparser
import posixpath
import re
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from builder.core.errors import OperatorError
from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from builder.site.conf_files import READ_THE_DOCS_FILES as READ_THE_DOCS_FILES
from builder.sources.snapshot import Snapshot

PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock")
_DOCS_NAMES = ("docs", "doc", "documentation", "sphinx")
_FOR_THE_DOCS = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
    "requirements/requirements-{}.txt",
    "requirements.{}.txt",
)
_GENERAL_FILES = ("requirements-dev.txt", "dev-requirements.txt", "requirements/dev.txt", "requirements.txt")
_MOST_BYTES = 20 * MEGABYTE
_INCLUSION = re.compile(r"(?:-r|-c|--requirement|--constraint)[ \t=]*(\S+)")
_LOCAL_PACKAGE = re.compile(r"(?:(?:-e|--editable)[ \t=]*)?(?:file:)?(\.[^\s\[#]*)")


@dataclass(frozen=True)
class InstallStep:
    """One `uv pip install`. A later step may replace what an earlier one installed, as with pip."""

    arguments: tuple[str, ...]
    folder: str = ""  # where it runs
    optional: bool = False  # nothing says that the documentation needs it


@dataclass(frozen=True)
class Requirements:
    steps: tuple[InstallStep, ...]
    pythons: tuple[SpecifierSet, ...]  # the most wanted first
    pins: tuple[str, ...]  # from a lock file
    files: frozenset[str]  # a change to one of these calls for a new environment


def _join(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path


def _at(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _package(folder: str, extras: Sequence[str] = ()) -> str:
    return (f"./{folder}" if folder else ".") + (f"[{','.join(extras)}]" if extras else "")


def _poetry_requirement(name: str, wanted: Any) -> str:
    """Poetry's `^1.2` and `~1.2` become the ranges that they stand for."""
    details = wanted if isinstance(wanted, dict) else {"version": wanted if isinstance(wanted, str) else "*"}
    name += f"[{','.join(details['extras'])}]" if details.get("extras") else ""
    version = str(details.get("version", "*")).strip()
    if found := re.fullmatch(r"([~^]) *([0-9]+(?:\.[0-9]+)*)", version):
        parts = [int(each) for each in found[2].split(".")]
        first_not_zero = next((at for at, part in enumerate(parts) if part), len(parts) - 1)
        raised = first_not_zero if found[1] == "^" else min(1, len(parts) - 1)
        return f"{name}>={found[2]},<{'.'.join(map(str, [*parts[:raised], parts[raised] + 1]))}"
    if version[:1].isdigit():
        return f"{name}=={version}"
    return name + version if version.startswith(("<", ">", "=", "!", "~=")) else name


class _Reader:
    def __init__(self, snapshot: Snapshot, conf: str) -> None:
        self._snapshot = snapshot
        # From the folder of conf.py up to the repository's root.
        self._folders = [_join("", str(each)) for each in PurePosixPath(conf).parents]
        self._files: set[str] = set()
        self._root = next((each for each in self._folders if self._find([each], PACKAGING_FILES)), "")
        self._locked = False

    def _find(self, folders: Sequence[str], names: Sequence[str]) -> str | None:
        paths = (_join(folder, name) for folder in folders for name in names)
        return next((path for path in paths if path in self._snapshot.files), None)

    def _text(self, path: str | None) -> str:
        if path is None or path not in self._snapshot.files:
            return ""
        self._files.add(path)
        data = self._snapshot.read(path, _MOST_BYTES)
        # `pip freeze >` writes UTF-16 in PowerShell.
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")

    def _parsed(self, path: str | None) -> Any:
        text = self._text(path)
        try:
            if path and path.endswith(READ_THE_DOCS_FILES):
                return yaml.load(text, yaml.BaseLoader)  # all as text, or Python 3.10 would be the number 3.1
            return tomllib.loads(text)
        except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
            raise OperatorError(
                "bad-requirements",
                Message(
                    "{path} cannot be read: {reason}. Correct it, or name an environment with --python.",
                    path=path,
                    reason=" ".join(str(error).split()),
                ),
            ) from None

    def _pyproject(self, folder: str) -> Any:
        return self._parsed(_join(folder, "pyproject.toml"))

    def _note_package(self, folder: str) -> None:
        """Its metadata may take the dependencies from requirements files beside it."""
        for name in PACKAGING_FILES:
            for mentioned in re.split(r"[^\w./-]+", self._text(_join(folder, name))):
                if "req" in mentioned and mentioned.endswith((".txt", ".in")):
                    self._note_requirements(_join(folder, mentioned), folder)

    def _lines(self, path: str) -> list[str]:
        return [line.strip() for line in self._text(path).splitlines()]

    def _note_requirements(self, path: str, cwd: str) -> None:
        if path not in self._files:
            for line in self._lines(path):
                if included := _INCLUSION.match(line):
                    self._note_requirements(_join(posixpath.dirname(path), included[1]), cwd)
                elif package := _LOCAL_PACKAGE.match(line):
                    self._note_package(_join(cwd, package[1]))

    def _requirements(self, path: str) -> InstallStep:
        """A file that names `..` is meant to be installed from its own folder."""
        packages = filter(None, map(_LOCAL_PACKAGE.match, self._lines(path)))
        folder = posixpath.dirname(path) if any(each[1].startswith("..") for each in packages) else ""
        self._files.discard(path)
        self._note_requirements(path, folder)
        return InstallStep(("--requirements", posixpath.relpath(f"/{path}", f"/{folder}")), folder)

    def _install(self, folder: str, extras: Sequence[str] = ()) -> InstallStep:
        self._note_package(folder)
        return InstallStep((_package(folder, extras),))

    def _is_package(self, folder: str) -> bool:
        project = self._pyproject(folder)
        if False in (_at(project, "tool", "uv", "package"), _at(project, "tool", "poetry", "package-mode")):
            return False
        described = "project" in project or "build-system" in project
        return described or _join(folder, "setup.py") in self._snapshot.files

    def _project_itself(self, folder: str, extras: Sequence[str] = ()) -> Iterator[InstallStep]:
        """Many projects that only look like packages cannot be built, yet their dependencies are needed."""
        if _at(self._pyproject(folder), "project", "dependencies") or extras:
            options = (word for extra in extras for word in ("--extra", extra))
            if _at(self._pyproject(folder), "project", "optional-dependencies") or not extras:
                yield InstallStep(("--requirements", "pyproject.toml", *options), folder)
            else:
                yield self._install(folder, extras)
                return
        if self._is_package(folder):
            yield replace(self._install(folder), optional=True)

    def _group(self, folder: str, name: str) -> InstallStep | None:
        project = self._pyproject(folder)
        tool = _at(project, "tool")
        if _at(project, "dependency-groups", name) is not None:
            return InstallStep(("--group", name), folder)
        poetry = _at(tool, "poetry", "group", name, "dependencies") or {}
        requirements = [
            *(_poetry_requirement(*each) for each in poetry.items()),
            *_listed(_at(tool, "pdm", "dev-dependencies", name)),
            *_listed(_at(tool, "hatch", "envs", name, "dependencies")),
            *_listed(_at(tool, "hatch", "envs", name, "extra-dependencies")),
        ]
        return InstallStep(("--", *requirements), folder) if requirements else None

    def _extras(self, folder: str) -> list[str]:
        project = self._pyproject(folder)
        names = [*(_at(project, "project", "optional-dependencies") or ())]
        names += _at(project, "tool", "poetry", "extras") or ()
        names += _at(project, "tool", "flit", "metadata", "requires-extra") or ()
        names += _at(project, "tool", "setuptools", "dynamic", "optional-dependencies") or ()
        with suppress(configparser.Error):
            setup = configparser.RawConfigParser()
            setup.read_string(self._text(_join(folder, "setup.cfg")))
            names += setup.options("options.extras_require")
        if "extras_require" in (script := self._text(_join(folder, "setup.py"))):
            names += (
                name for name in _DOCS_NAMES if re.search(rf"""["']{name}["'](:|\] =)|\b{name}=\[""", script)
            )
        return names

    def _synced(self, folder: str, groups: Sequence[str], extras: Sequence[str]) -> Iterator[InstallStep]:
        """What `uv sync` or `poetry install` would install."""
        self._locked = True
        if list(groups) == ["all"]:
            groups = list(_at(self._pyproject(folder), "dependency-groups") or ())
        yield from filter(None, (self._group(folder, name) for name in groups))
        yield from self._project_itself(folder, self._extras(folder) if list(extras) == ["all"] else extras)

    def _listed_installs(self, config: Any) -> Iterator[InstallStep]:
        for entry in _listed(_at(config, "python", "install")):
            folder = _join("", str(_at(entry, "path") or ""))
            extras = _listed(_at(entry, "extra_requirements") or _at(entry, "extras"))
            if path := _at(entry, "requirements"):
                yield self._requirements(_join("", str(path)))
            elif _at(entry, "command") == "sync":
                yield from self._synced(folder, _listed(_at(entry, "groups")) or ["dev"], extras)
            else:
                yield self._install(folder, extras)

    def _pip_install(self, words: Sequence[str]) -> Iterator[InstallStep]:
        for option, word in pairwise(["", *words]):
            if option in ("-r", "--requirement", "--requirements"):
                yield self._requirements(_join("", word))
            elif option == "--group":
                yield from filter(None, [self._group("", word.rpartition(":")[2])])
            elif local := re.fullmatch(r"(\.[^\[]*)(?:\[(.*)\])?", word):
                yield self._install(_join("", local[1]), local[2].split(",") if local[2] else ())
            elif re.match(r"[A-Za-z]", word) and word not in ("pip", "uv", "poetry", "pdm"):
                # It may be the value of an option, or a tool that only the command after it needs.
                yield InstallStep(("--", word), optional=True)

    def _commanded_installs(self, config: Any) -> Iterator[InstallStep]:
        """The commands are not run, since they are written for Read the Docs' machines."""
        jobs = _at(config, "build", "jobs")
        stages = ("post_create_environment", "pre_install", "install", "post_install", "pre_build")
        commands = [each for stage in stages for each in _listed(_at(jobs, stage))]
        scripts = "\n".join(map(str, commands + _listed(_at(config, "build", "commands"))))
        for command in re.split(r"&&|\n", scripts.replace("\\\n", " ")):
            with suppress(ValueError):
                words = shlex.split(re.sub(r"(--[a-z-]{1,20})=", r"\1 ", command), comments=True)
                pairs = list(pairwise(words))
                if {("pip", "install"), ("pip3", "install")} & set(pairs):
                    yield from self._pip_install(words[words.index("install") + 1 :])
                elif {("uv", "sync"), ("uv", "run"), ("poetry", "install"), ("pdm", "install")} & set(pairs):
                    named = ("--group", "--only-group", "--with", "--only", "-G", "-dG")
                    groups = [each for option, value in pairs if option in named for each in value.split(",")]
                    extras = [value for option, value in pairs if option in ("--extra", "--extras", "-E")]
                    groups = ["all"] if "--all-groups" in words else groups
                    if groups or extras or "--all-extras" in words:
                        yield from self._synced("", groups, ["all"] if "--all-extras" in words else extras)

    def _mentions_sphinx(self, folder: str, group: str) -> bool:
        step = self._group(folder, group)
        return "sphinx" in str((step, _at(self._pyproject(folder), "dependency-groups", group))).lower()

    def _usual_installs(self) -> list[InstallStep]:
        docs_folders = [each for each in self._folders if len(each) > len(self._root)]
        named = [pattern.format(name) for name in _DOCS_NAMES for pattern in _FOR_THE_DOCS]
        if path := self._find(docs_folders, ["requirements.txt"]) or self._find(self._folders, named):
            return [self._requirements(path), *self._project_itself(self._root)]
        for folder in self._folders:
            groups = [name for name in _DOCS_NAMES if self._group(folder, name)][:1]
            extras = [name for name in _DOCS_NAMES if name in self._extras(folder)][:1]
            if groups or extras:
                return list(self._synced(folder, groups, extras))
        for name in _GENERAL_FILES:
            if "sphinx" in self._text(path := _join(self._root, name)).lower():
                return [self._requirements(path), *self._project_itself(self._root)]
        groups = ["dev"] if self._mentions_sphinx(self._root, "dev") else []
        development = _at(self._pyproject(self._root), "project", "optional-dependencies", "dev")
        return list(self._synced(self._root, groups, ["dev"] if "sphinx" in str(development).lower() else []))

    def _pins(self) -> Iterator[str]:
        """A lock file gives only versions. Its addresses would go round the machine's package index."""
        packages = _listed(_at(self._parsed(self._find([self._root, ""], LOCK_FILES)), "package"))
        names = [canonicalize_name(each["name"]) for each in packages]
        for name, package in zip(names, packages, strict=True):
            markers = " or ".join(f"({each})" for each in package.get("resolution-markers", ()))
            if "registry" in package.get("source", ["registry"]) and (markers or names.count(name) == 1):
                yield f"{name}=={package['version']}" + (f" ; {markers}" if markers else "")

    def _pythons(self, config: Any) -> Iterator[SpecifierSet]:
        asked = _at(config, "build", "tools", "python") or _at(config, "python", "version")
        asked = asked or self._text(self._find([self._root, ""], [".python-version"]))
        if version := re.match(r"3\.[0-9]+", str(asked).strip()):
            yield SpecifierSet(f"=={version[0]}.*")
        with suppress(InvalidSpecifier):
            yield SpecifierSet(str(_at(self._pyproject(self._root), "project", "requires-python") or ""))

    def requirements(self) -> Requirements:
        config = self._parsed(self._find(self._folders, READ_THE_DOCS_FILES))
        steps = [*self._listed_installs(config), *self._commanded_installs(config)]
        if "build-system" in self._pyproject(""):  # the project's own build would fail without it too
            steps = [replace(step, optional=False) if step.arguments == (".",) else step for step in steps]
        if all(step.optional for step in steps):
            steps += self._usual_installs()
        pins = tuple(self._pins()) if self._locked else ()
        pythons = tuple(self._pythons(config))
        # Last, so that it changes nothing where the project has chosen a version.
        steps.append(InstallStep(("sphinx",)))
        return Requirements(tuple(dict.fromkeys(steps)), pythons, pins, frozenset(self._files))


def read_requirements(snapshot: Snapshot, conf: str) -> Requirements:
    return _Reader(snapshot, conf).requirements()
