"""What a project's documentation needs installed, read from its files without running any of them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from builder.core.errors import OperatorError
from builder.engines.project.declarations import DOCS_NAMES, PACKAGING_FILES, Declarations, InstallStep
from builder.engines.project.install_commands import Commands
from builder.engines.project.project_files import ProjectFiles, at, joined, listed, upwards
from builder.site.conf_files import READ_THE_DOCS_FILES
from builder.sources.snapshot import Snapshot

__all__ = [
    "LOCK_FILES",
    "PACKAGING_FILES",
    "READ_THE_DOCS_FILES",
    "InstallStep",
    "Requirements",
    "read_apidoc_runs",
    "read_requirements",
]

LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock")
_FOR_THE_DOCS = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
    "requirements/requirements-{}.txt",
    "requirements.{}.txt",
    "{}/requirements.txt",
)
_GENERAL_FILES = ("requirements-dev.txt", "dev-requirements.txt", "requirements/dev.txt", "requirements.txt")
_CONDA_FILES = ("environment.yml", "environment.yaml")


@dataclass(frozen=True)
class Requirements:
    steps: tuple[InstallStep, ...]
    pythons: tuple[SpecifierSet, ...]  # the most wanted first
    pins: tuple[str, ...]  # from a lock file
    files: frozenset[str]  # a change to one of these calls for a new environment


def _once_each(steps: Iterable[InstallStep]) -> tuple[InstallStep, ...]:
    kept: dict[object, InstallStep] = {}
    for step in steps:
        first = kept.setdefault(key := (step.arguments, step.folder), step)
        kept[key] = replace(first, optional=first.optional and step.optional)
    return tuple(kept.values())


class _Reader:
    def __init__(self, snapshot: Snapshot, conf: str) -> None:
        self._files = ProjectFiles(snapshot)
        self._declared = Declarations(self._files)
        self._folders = upwards(posixpath.dirname(conf))
        self._root = posixpath.dirname(self._files.find(self._folders, PACKAGING_FILES) or "")

    def _configured_installs(self, config: Any) -> Iterator[InstallStep]:
        declared, commands = self._declared, Commands(config, self._files, self._declared)
        if path := at(config, "conda", "environment"):
            yield from declared.conda_environment(joined("", str(path)))
        for entry in listed(at(config, "python", "install")):
            folder = joined("", str(at(entry, "path") or ""))
            extras = listed(at(entry, "extra_requirements") or at(entry, "extras"))
            if path := at(entry, "requirements"):
                if (path := joined("", str(path))) not in commands.written:
                    yield declared.requirements_file(path)
            elif at(entry, "command") == "sync":
                defaults = declared.default_groups(folder, "uv")
                yield from declared.synced(folder, listed(at(entry, "groups")), extras, defaults)
            else:
                yield declared.package(folder, extras)
        yield from commands.installs()

    def _usual_installs(self) -> list[InstallStep]:
        files, declared, root = self._files, self._declared, self._root
        docs_folders = [each for each in self._folders if len(each) > len(root)]
        named = [pattern.format(name) for name in DOCS_NAMES for pattern in _FOR_THE_DOCS]
        for suffix in (".txt", ".in"):
            path = files.find(docs_folders, [f"requirements{suffix}"])
            if path := path or files.find(self._folders, [each.replace(".txt", suffix) for each in named]):
                return [declared.requirements_file(path), *declared.project_itself(root)]
        for folder in self._folders:
            groups = [name for name in DOCS_NAMES if any(declared.group(folder, name))][:1]
            extras = [name for name in DOCS_NAMES if name in declared.extra_names(folder)][:1]
            if groups or extras:
                return list(declared.synced(folder, groups, extras))
        if path := files.find(docs_folders, _CONDA_FILES):
            return [*declared.conda_environment(path), *declared.project_itself(root)]
        for name in DOCS_NAMES:
            if any(step.is_for_docs for step in declared.tox_environment(root, name)):
                return list(declared.tox_environment(root, name))
        for name in _GENERAL_FILES:
            if "sphinx" in files.text(path := joined(root, name)).lower():
                return [declared.requirements_file(path), *declared.project_itself(root)]
        if "sphinx" in files.text(path := files.find([root], _CONDA_FILES) or "").lower():
            return [*declared.conda_environment(path), *declared.project_itself(root)]
        groups = ["dev"] if any(step.is_for_docs for step in declared.group(root, "dev")) else []
        development = at(files.pyproject(root), "project", "optional-dependencies", "dev")
        return list(declared.synced(root, groups, ["dev"] if "sphinx" in str(development).lower() else []))

    def _pins(self) -> Iterator[str]:
        """A lock file gives only versions. Its addresses would go round the machine's package index."""
        packages = listed(at(self._files.parsed(self._files.find([self._root, ""], LOCK_FILES)), "package"))
        names = [canonicalize_name(each["name"]) for each in packages]
        for name, package in zip(names, packages, strict=True):
            markers = " or ".join(f"({each})" for each in package.get("resolution-markers", ()))
            if "registry" in package.get("source", ["registry"]) and (markers or names.count(name) == 1):
                yield f"{name}=={package['version']}" + (f" ; {markers}" if markers else "")

    def _pythons(self, config: Any) -> Iterator[SpecifierSet]:
        asked = at(config, "build", "tools", "python") or at(config, "python", "version")
        asked = self._declared.conda_python or asked
        asked = asked or self._files.text(self._files.find([self._root, ""], [".python-version"]))
        if version := re.match(r"3\.[0-9]+", str(asked).strip()):
            yield SpecifierSet(f"=={version[0]}.*")
        with suppress(InvalidSpecifier):
            yield SpecifierSet(str(at(self._files.pyproject(self._root), "project", "requires-python") or ""))

    def requirements(self) -> Requirements:
        config = self._files.parsed(self._files.find(self._folders, READ_THE_DOCS_FILES))
        steps = list(self._configured_installs(config))
        if "build-system" in self._files.pyproject(""):  # the project's own build would fail without it too
            steps = [replace(step, optional=False) if step.arguments == (".",) else step for step in steps]
        has_docs_tools = any(step.is_for_docs for step in steps)
        uses_lock = self._declared.uses_lock
        if all(step.optional for step in steps):
            steps += [
                replace(step, optional=step.optional or has_docs_tools) for step in self._usual_installs()
            ]
            uses_lock = self._declared.uses_lock
        elif not has_docs_tools:  # a Makefile or a script may install them, most likely from the usual place
            steps += [replace(step, optional=True) for step in self._usual_installs() if step.is_for_docs]
        pins = tuple(self._pins()) if uses_lock else ()
        pythons = tuple(self._pythons(config))
        # Last, so that it changes nothing where the project has chosen a version.
        steps.append(InstallStep(("sphinx",)))
        return Requirements(_once_each(steps), pythons, pins, frozenset(self._files.read))


def read_requirements(snapshot: Snapshot, conf: str) -> Requirements:
    return _Reader(snapshot, conf).requirements()


def read_apidoc_runs(snapshot: Snapshot, conf: str) -> tuple[tuple[str, ...], ...]:
    files = ProjectFiles(snapshot)
    try:
        config = files.parsed(files.find(upwards(posixpath.dirname(conf)), READ_THE_DOCS_FILES))
    except OperatorError:  # it is reported if the environment is made from it
        return ()
    return tuple(Commands(config, files, Declarations(files)).apidoc_runs())
