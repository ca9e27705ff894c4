"""How Poetry, conda and tox write requirements, turned into how pip does."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from builder.engines.project.project_files import ProjectFiles, at, joined, listed

# The package index has nothing, or something unrelated, under these names.
_ONLY_IN_CONDA = re.compile(
    r"python|pip|conda|mamba|nodejs|git|make|pandoc|graphviz|doxygen|.*compilers?|r-.*"
)
_CONDA_NAMES = {"matplotlib-base": "matplotlib", "python-graphviz": "graphviz", "pytorch": "torch"}
_TOX_KEYS = ("deps", "extras", "dependency_groups")
_TOX_CONDITION = re.compile(r"([\w!,{}.-]+):\s+(.*)")
_TOX_REFERENCE = re.compile(r"\{\[(.+)\](\w+)\}")
_TOX_ROOT = re.compile(r"\{(?:toxinidir|tox_root)\}")
_DEEPEST_REFERENCE = 3


def _poetry_range(version: str) -> str:
    """Poetry's `^1.2` and `~1.2` become the ranges that they stand for."""
    if found := re.fullmatch(r"([~^]) *([0-9]+(?:\.[0-9]+)*)", version):
        parts = [int(each) for each in found[2].split(".")]
        first_not_zero = next((place for place, part in enumerate(parts) if part), len(parts) - 1)
        raised = first_not_zero if found[1] == "^" else min(1, len(parts) - 1)
        return f">={found[2]},<{'.'.join(map(str, [*parts[:raised], parts[raised] + 1]))}"
    if "|" in version:
        return ""
    if version[:1].isdigit():
        return f"=={version}"
    return version if version.startswith(("<", ">", "=", "!", "~=")) else ""


def poetry_requirement(name: str, wanted: Any, folder: str) -> str:
    details = wanted if isinstance(wanted, dict) else {"version": wanted if isinstance(wanted, str) else "*"}
    extras = f"[{','.join(details['extras'])}]" if details.get("extras") else ""
    if "path" in details:
        return f"./{joined(folder, details['path'])}{extras}"
    if "git" in details:
        revision = details.get("rev") or details.get("tag") or details.get("branch")
        which = f" @ git+{details['git']}" + (f"@{revision}" if revision else "")
    elif "url" in details:
        which = f" @ {details['url']}"
    else:
        which = _poetry_range(str(details.get("version", "*")).strip())
    pythons = re.findall(r"([<>=!~]+) *([0-9.*]+)", _poetry_range(str(details.get("python", ""))))
    markers = [f"python_version {comparison} '{version}'" for comparison, version in pythons]
    markers += [f"({each})" for each in listed(details.get("markers"))]
    return name + extras + which + (f" ; {' and '.join(markers)}" if markers else "")


def conda_requirement(entry: str) -> str | None:
    """From `channel::name=1.2=build`, in which `=1.2` stands for `1.2.*`."""
    found = re.match(
        r"(\w[\w.-]*) *(?:=? *([0-9][\w.*]*)|([<>=!~]=? *[0-9][\w.*,<>=!]*))?", entry.split("::")[-1]
    )
    if not found or _ONLY_IN_CONDA.fullmatch(found[1]):
        return None
    versions = f"=={found[2].rstrip('.*')}.*" if found[2] else found[3] or ""
    return _CONDA_NAMES.get(found[1], found[1]) + versions


def _tox_lines(
    sections: Mapping[str, Mapping[str, str]], text: str, name: str, depth: int = 0
) -> Iterator[str]:
    factors = set(name.split("-"))
    for line in text.splitlines():
        if conditional := _TOX_CONDITION.fullmatch(line):
            cases = (each.split("-") for each in conditional[1].split(","))
            if not any(
                all((each.lstrip("!") in factors) != each.startswith("!") for each in case) for case in cases
            ):
                continue
            line = conditional[2]
        if not (reference := _TOX_REFERENCE.fullmatch(line)):
            yield line
        elif depth < _DEEPEST_REFERENCE:
            yield from _tox_lines(sections, at(sections, *reference.groups()) or "", name, depth + 1)


def tox_settings(files: ProjectFiles, folder: str, name: str) -> dict[str, list[str]]:
    """Those of `_TOX_KEYS` that an environment has, or inherits. One that is never mentioned has none."""
    sections = files.sections(joined(folder, "tox.ini"))
    table = files.parsed(joined(folder, "tox.toml")) or at(files.pyproject(folder), "tool", "tox")
    settings: dict[str, list[str]] = {}
    if own := at(table, "env", name):
        given = (at(table, "env_run_base") or {}) | own
        settings = {
            key: [each for each in listed(given.get(key)) if isinstance(each, str)] for key in _TOX_KEYS
        }
    else:
        shared = sections.get("testenv", {})
        named = (
            each for each in sections if each.startswith("testenv:") and name in re.split("[:{}, ]", each)
        )
        own = next(map(sections.get, named), None)
        if own is not None or any(f"{name}:" in each for each in shared.values()):
            given = shared | (own or {})
            settings = {key: list(_tox_lines(sections, given.get(key, ""), name)) for key in _TOX_KEYS}
    for key, lines in settings.items():
        if key == "deps":  # what is left in braces takes tox to work out
            lines = [_TOX_ROOT.sub(".", line.replace("{/}", "/")) for line in lines]
            settings[key] = [line for line in lines if line and "{" not in line]
        else:
            settings[key] = re.findall(r"[\w.-]+", " ".join(lines))
    return {key: lines for key, lines in settings.items() if lines}
