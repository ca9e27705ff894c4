"""Steps that install what a requirements file, a package, a group or another tool's environment declares."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from builder.engines.project.project_files import ProjectFiles, at, joined, listed
from builder.engines.project.spellings import conda_requirement, poetry_requirement, tox_settings

PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
DOCS_NAMES = ("docs", "doc", "documentation", "sphinx")
_DOCS_TOOLS = re.compile(r"sphinx|myst|furo|theme", re.IGNORECASE)
_INCLUSION = re.compile(r"(?:-r|-c|--requirement|--constraint)[ \t=]*(\S+)")
_LOCAL_PACKAGE = re.compile(r"(?:(?:-e|--editable)[ \t=]*)?(?:file:)?(\.[^\s\[#]*)(?:\[(.*?)\])?")


@dataclass(frozen=True)
class InstallStep:
    """One `uv pip install`. A later step may replace what an earlier one installed, as with pip."""

    arguments: tuple[str, ...]
    folder: str = ""  # where it runs
    optional: bool = False  # nothing says that the documentation needs it
    is_for_docs: bool = field(default=False, repr=False)  # by its name, or it has Sphinx or a theme


def _is_for_docs(names: Iterable[str], declared: object) -> bool:
    words = re.findall("[a-z]+", " ".join(names).lower())
    return not set(words).isdisjoint(DOCS_NAMES) or bool(_DOCS_TOOLS.search(str(declared)))


def by_name(requirements: Sequence[str], optional: bool = False) -> Iterator[InstallStep]:
    if requirements:
        yield InstallStep(("--", *requirements), "", optional, _is_for_docs((), requirements))


class Declarations:
    """Folders and paths are from the repository's root."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self.uses_lock = False
        self.conda_python = ""

    def _tool(self, folder: str, *keys: str) -> Any:
        return at(self._files.pyproject(folder), "tool", *keys)

    def _note_package(self, folder: str) -> None:
        """Its metadata may take the dependencies from requirements files beside it."""
        for name in PACKAGING_FILES:
            for mentioned in re.split(r"[^\w./-]+", self._files.text(joined(folder, name))):
                if "req" in mentioned and mentioned.endswith((".txt", ".in")):
                    self._note_requirements(joined(folder, mentioned), folder)

    def _lines(self, path: str) -> list[str]:
        return [line.strip() for line in self._files.text(path).splitlines()]

    def _note_requirements(self, path: str, cwd: str) -> None:
        if path not in self._files.read:
            for line in self._lines(path):
                if included := _INCLUSION.match(line):
                    self._note_requirements(joined(posixpath.dirname(path), included[1]), cwd)
                elif package := _LOCAL_PACKAGE.match(line):
                    self._note_package(joined(cwd, package[1]))

    def requirements_file(self, path: str, cwd: str = "") -> InstallStep:
        """A file that names `..` is meant to be installed from its own folder."""
        lines = self._lines(path)
        packages = filter(None, map(_LOCAL_PACKAGE.match, lines))
        cwd = cwd or (posixpath.dirname(path) if any(each[1].startswith("..") for each in packages) else "")
        self._files.read.discard(path)
        self._note_requirements(path, cwd)
        arguments = ("--requirements", posixpath.relpath(f"/{path}", f"/{cwd}"))
        return InstallStep(arguments, cwd, is_for_docs=_is_for_docs([path], lines))

    def _are_for_docs(self, folder: str, extras: Sequence[str]) -> bool:
        declared = at(self._files.pyproject(folder), "project", "optional-dependencies")
        return _is_for_docs(extras, [at(declared, name) for name in extras])

    def package(self, folder: str, extras: Sequence[str] = ()) -> InstallStep:
        self._note_package(folder)
        named = (f"./{folder}" if folder else ".") + (f"[{','.join(extras)}]" if extras else "")
        return InstallStep((named,), is_for_docs=self._are_for_docs(folder, extras))

    def pip_lines(self, lines: Iterable[object], cwd: str) -> Iterator[InstallStep]:
        """Lines as in a requirements file. Options such as another index are passed over."""
        names = []
        for line in (re.sub(r"(^|\s)#.*", "", str(each)).strip() for each in lines):
            if line.startswith(("-r", "--requirement")) and (included := _INCLUSION.match(line)):
                yield self.requirements_file(joined(cwd, included[1].removeprefix("file:")), cwd)
            elif local := _LOCAL_PACKAGE.match(line):
                yield self.package(joined(cwd, local[1]), local[2].split(",") if local[2] else ())
            elif (name := re.sub(r"^(-e|--editable)[ =]*", "", line))[:1].isalnum():
                names.append(name)
        yield from by_name(names)

    def _is_package(self, folder: str) -> bool:
        if False in (self._tool(folder, "uv", "package"), self._tool(folder, "poetry", "package-mode")):
            return False
        project = self._files.pyproject(folder)
        return "project" in project or "build-system" in project or joined(folder, "setup.py") in self._files

    def _poetry_dependencies(self, folder: str, extras: Sequence[str]) -> list[str]:
        asked = {
            name.lower() for extra in extras for name in listed(self._tool(folder, "poetry", "extras", extra))
        }
        return [
            poetry_requirement(name, wanted, folder)
            for name, wanted in (self._tool(folder, "poetry", "dependencies") or {}).items()
            if name != "python" and (not at(wanted, "optional") or name.lower() in asked)
        ]

    def project_itself(self, folder: str, extras: Sequence[str] = ()) -> Iterator[InstallStep]:
        """Many projects that only look like packages cannot be built, yet their dependencies are needed."""
        project, is_package = at(self._files.pyproject(folder), "project"), self._is_package(folder)
        if at(project, "optional-dependencies") if extras else at(project, "dependencies"):
            options = (word for extra in extras for word in ("--extra", extra))
            # What a package depends on may have "sphinx" in its name and still not build its documentation.
            own = None if is_package else at(project, "dependencies")
            is_for_docs = self._are_for_docs(folder, extras) or _is_for_docs((), own)
            yield InstallStep(("--requirements", "pyproject.toml", *options), folder, False, is_for_docs)
        elif extras and (is_package or not self._tool(folder, "poetry")):
            yield self.package(folder, extras)
            return
        else:
            yield from by_name(self._poetry_dependencies(folder, extras), optional=is_package)
        if is_package:
            yield replace(self.package(folder), optional=True)

    def _hatch_environment(self, folder: str, name: str) -> Any:
        own_file = self._files.parsed(joined(folder, "hatch.toml"))
        return at(own_file, "envs", name) or self._tool(folder, "hatch", "envs", name)

    def group(self, folder: str, name: str) -> Iterator[InstallStep]:
        """A dependency group, or what Poetry, PDM, uv or Hatch has in its place."""
        declared = at(self._files.pyproject(folder), "dependency-groups", name)
        if declared is not None:
            yield InstallStep(("--group", name), folder, is_for_docs=_is_for_docs([name], declared))
            return
        hatch = self._hatch_environment(folder, name)
        poetry = self._tool(folder, "poetry", "group", name, "dependencies") or {}
        requirements = [
            *listed(self._tool(folder, "pdm", "dev-dependencies", name)),
            *listed(at(hatch, "dependencies")),
            *listed(at(hatch, "extra-dependencies")),
        ]
        if name == "dev":
            poetry = (self._tool(folder, "poetry", "dev-dependencies") or {}) | poetry
            requirements += listed(self._tool(folder, "uv", "dev-dependencies"))
        requirements += (poetry_requirement(package, wanted, folder) for package, wanted in poetry.items())
        yield from by_name(requirements)
        if features := listed(at(hatch, "features")):
            yield from self.project_itself(folder, features)

    def group_names(self, folder: str) -> list[str]:
        names = [*(at(self._files.pyproject(folder), "dependency-groups") or ())]
        names += self._tool(folder, "poetry", "group") or ()
        names += self._tool(folder, "pdm", "dev-dependencies") or ()
        return list(dict.fromkeys([*names, "dev"]))

    def default_groups(self, folder: str, tool: str) -> list[str]:
        """Those that `uv sync`, `poetry install` or `pdm install` takes unasked."""
        chosen = self._tool(folder, "uv", "default-groups") if tool == "uv" else "all"
        if chosen != "all":
            return ["dev"] if chosen is None else listed(chosen)
        poetry = self._tool(folder, "poetry", "group")
        return [name for name in self.group_names(folder) if not at(poetry, name, "optional")]

    def extra_names(self, folder: str) -> list[str]:
        names = [*(at(self._files.pyproject(folder), "project", "optional-dependencies") or ())]
        names += self._tool(folder, "poetry", "extras") or ()
        names += self._tool(folder, "flit", "metadata", "requires-extra") or ()
        names += self._tool(folder, "setuptools", "dynamic", "optional-dependencies") or ()
        names += self._files.sections(joined(folder, "setup.cfg")).get("options.extras_require", ())
        if "extras_require" in (script := self._files.text(joined(folder, "setup.py"))):
            names += (
                name for name in DOCS_NAMES if re.search(rf"""["']{name}["'](:|\] =)|\b{name}=\[""", script)
            )
        return names

    def synced(
        self, folder: str, groups: Sequence[str], extras: Sequence[str], defaults: Sequence[str] = ()
    ) -> Iterator[InstallStep]:
        """The project with groups and extras, at the versions in its lock file."""
        self.uses_lock = True
        groups = self.group_names(folder) if list(groups) == ["all"] else groups
        for name in (each for each in defaults if each not in groups):
            # Tools for tests and the like may not install here, and the documentation can do without them.
            yield from (replace(step, optional=not step.is_for_docs) for step in self.group(folder, name))
        for name in groups:
            yield from self.group(folder, name)
        yield from self.project_itself(
            folder, self.extra_names(folder) if list(extras) == ["all"] else extras
        )

    def conda_environment(self, path: str) -> Iterator[InstallStep]:
        """The package index has most of conda's Python packages under the same names."""
        entries = listed(at(self._files.parsed(path), "dependencies"))
        for entry in (each for each in entries if isinstance(each, str)):
            if python := re.match(r"(?:.*::)?python[ =]+(3\.[0-9]+)", entry):
                self.conda_python = python[1]
            elif requirement := conda_requirement(entry):
                yield from by_name([requirement], optional=True)
        for entry in entries:
            yield from self.pip_lines(listed(at(entry, "pip")), posixpath.dirname(path))

    def tox_environment(self, folder: str, name: str) -> Iterator[InstallStep]:
        if not (settings := tox_settings(self._files, folder, name)):
            return
        yield from self.pip_lines(settings.get("deps", ()), folder)
        for group in settings.get("dependency_groups", ()):
            yield from self.group(folder, group)
        yield from self.project_itself(folder, settings.get("extras", ()))
