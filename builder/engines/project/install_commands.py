"""What Read the Docs' build commands ask for. They are not run, since they are written for its machines."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from builder.engines.project.declarations import PACKAGING_FILES, Declarations, InstallStep
from builder.engines.project.project_files import ProjectFiles, at, joined, listed, upwards

_STAGES = ("post_create_environment", "pre_install", "install", "post_install", "pre_build")
_APIDOC = ("sphinx-apidoc", "sphinx.ext.apidoc")
_BETWEEN_COMMANDS = ";&|()"
_SYNCING = {
    "uv": ("sync", "run", "export"),
    "poetry": ("install", "sync", "export"),
    "pdm": ("install", "sync", "export"),
}
_GROUP_OPTIONS = {"uv": ("--group",), "poetry": ("--with",), "pdm": ("--group", "--with", "-G", "-dG")}
_NOT_SYNCING = {"--no-project", "--no-sync", "tool", "self"}
_ONLY_OPTIONS = ("--only", "--only-group")
_NO_DEFAULT_GROUPS = {*_ONLY_OPTIONS, "--no-default-groups", "--prod", "--production"}


def _commands(script: str) -> Iterator[list[str]]:
    spaced = re.sub(r"(--[a-z-]{1,20})=|( >)(?=[\w.])", r"\1\2 ", script.replace("\\\n", " "))
    for line in spaced.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=_BETWEEN_COMMANDS)
        lexer.whitespace_split = True
        with suppress(ValueError):
            parts = groupby(list(lexer), lambda word: not word.strip(_BETWEEN_COMMANDS))
            yield from (list(words) for is_between, words in parts if not is_between)


def _values(words: Sequence[str], *options: str) -> list[str]:
    return [value for option, value in pairwise(words) if option in options]


def _names(words: Sequence[str], *options: str) -> list[str]:
    return " ".join(_values(words, *options)).replace(",", " ").split()


class Commands:
    def __init__(self, config: Any, files: ProjectFiles, declared: Declarations) -> None:
        self._files, self._declared = files, declared
        jobs = at(config, "build", "jobs")
        scripts = [each for stage in _STAGES for each in listed(at(jobs, stage))]
        scripts += listed(at(jobs, "build", "html")) + listed(at(config, "build", "commands"))
        self._commands = [each for script in scripts for each in self._with_folders(str(script))]
        # Files that `poetry export` and the like write. What goes into them is installed in their place.
        self.written = {
            joined(cwd, path)
            for cwd, words in self._commands
            if {"export", "compile", "pip-compile"}.intersection(words)
            for path in _values(words, "-o", "--output", "--output-file", ">")
        }

    def _with_folders(self, script: str) -> Iterator[tuple[str, list[str]]]:
        """Each script starts at the root. What it does in a folder that is not committed cannot be known."""
        cwd = ""
        for words in _commands(re.sub(r"\$\{?READTHEDOCS_REPOSITORY_PATH\}?", ".", script)):
            if words[0] == "cd":
                cwd = "" if words[-1] == "-" else joined(cwd, words[-1])
            elif self._files.has_folder(cwd):
                yield cwd, words

    def _requirements_files(self, paths: Sequence[str], cwd: str) -> Iterator[InstallStep]:
        for path in (joined(cwd, each) for each in paths if each not in ("-", "/dev/stdin")):
            if path not in self.written:
                yield self._declared.requirements_file(path, cwd)

    def _named(self, word: str, cwd: str) -> Iterator[InstallStep]:
        if word.startswith("."):
            yield from self._declared.pip_lines([word], cwd)
        elif word not in ("pip", "uv", "poetry", "pdm", "tox", "hatch", "pip-tools"):
            # It may be the value of an option, or a tool that only the command after it needs.
            yield from (replace(step, optional=True) for step in self._declared.pip_lines([word], cwd))

    def _pip_install(self, words: Sequence[str], cwd: str) -> Iterator[InstallStep]:
        for option, word in pairwise(["", *words]):
            if option in ("-r", "--requirement", "--requirements"):
                yield from self._requirements_files([word], cwd)
            elif option == "--group":
                file, _, name = word.rpartition(":")
                yield from self._declared.group(joined(cwd, posixpath.dirname(file)), name)
            elif re.match(r"[A-Za-z.]", word) and option not in ("-c", "--constraint", "--python"):
                yield from self._named(word, cwd)

    def _through_pip_tools(self, words: Sequence[str], cwd: str, project: str) -> Iterator[InstallStep]:
        sources = [
            word for word in words if word.endswith((".in", ".txt")) and joined(cwd, word) in self._files
        ]
        yield from self._requirements_files(
            [each for each in sources if each not in _values(words, "-c")], cwd
        )
        if not set(words).isdisjoint(PACKAGING_FILES):
            yield from self._declared.synced(project, _names(words, "--group"), _names(words, "--extra"))

    def _synced(self, tool: str, words: Sequence[str], project: str) -> Iterator[InstallStep]:
        groups = _names(words, *_GROUP_OPTIONS[tool], *_ONLY_OPTIONS) + ["dev"] * ("--dev" in words)
        # The words after `uv run` end in another program's, and sphinx-build has an -E too.
        extras = _names(words, "--extra") if tool == "uv" else _names(words, "--extras", "-E")
        if tool == "pdm":  # which calls an extra a group
            extras = [name for name in groups if name in self._declared.extra_names(project)]
        refused = _names(words, "--no-group", "--without") + ["dev"] * ("--no-dev" in words)
        has_defaults = _NO_DEFAULT_GROUPS.isdisjoint(words) and not (tool == "poetry" and "export" in words)
        defaults = self._declared.default_groups(project, tool) if has_defaults else []
        yield from self._declared.synced(
            project,
            ["all"] if "--all-groups" in words else groups,
            ["all"] if "--all-extras" in words else extras,
            [name for name in defaults if name not in refused],
        )

    def _added_by_uv(self, words: Sequence[str], cwd: str) -> Iterator[InstallStep]:
        yield from self._requirements_files(_values(words, "--with-requirements"), cwd)
        for value in _values(words, "--from", "--with", "--with-editable"):
            for word in re.split(r",(?=[A-Za-z.])(?![^\[]*\])", value):  # not within a range, or extras
                yield from self._named(word, cwd)

    def _installs_of(self, words: Sequence[str], cwd: str) -> Iterator[InstallStep]:
        pairs = set(pairwise(posixpath.basename(word) for word in words))
        inside = joined(cwd, next(iter(_values(words, "--directory", "--project", "-C")), ""))
        project = posixpath.dirname(self._files.find(upwards(inside), [*PACKAGING_FILES, "tox.ini"]) or "")
        if {("pip", "install"), ("pip3", "install")} & pairs:
            yield from self._pip_install(words[words.index("install") + 1 :], cwd)
            return
        if {("pip", "compile"), ("pip", "sync")} & pairs or {"pip-compile", "pip-sync"}.intersection(words):
            yield from self._through_pip_tools(words, cwd, project)
            return
        for tool, verbs in _SYNCING.items() if _NOT_SYNCING.isdisjoint(words) else ():
            if tool in words and set(words[words.index(tool) :]).intersection(verbs):
                yield from self._synced(tool, words, project)
        if "uvx" in words or ("uv" in words and "run" in words):
            yield from self._added_by_uv(words, cwd)
        for name in _names(words, "-e") if "tox" in words else ():
            yield from self._declared.tox_environment(project, name)
        if "hatch" in words and "run" in words:
            scripts = [each.partition(":")[0] for each in _values(words, "run") if ":" in each]
            yield from self._declared.synced(
                project, _names(words, "-e", "--env") or scripts or ["default"], ()
            )
        if {"conda", "mamba", "micromamba"}.intersection(words):
            for path in _values(words, "-f", "--file"):
                if path.endswith((".yaml", ".yml")):
                    yield from self._declared.conda_environment(joined(cwd, path))

    def apidoc_runs(self) -> Iterator[tuple[str, ...]]:
        """The folder and then the arguments of each `sphinx-apidoc` that needs no shell to work them out."""
        for cwd, words in self._commands:
            names = [posixpath.basename(word) for word in words]
            if (name := next(filter(_APIDOC.__contains__, names), None)) and "$" not in str(words):
                yield cwd, *words[names.index(name) + 1 :]

    def installs(self) -> Iterator[InstallStep]:
        for cwd, words in self._commands:
            yield from self._installs_of(words, cwd)
