"""Import the project's own packages from the checkout, wherever the environment has them installed."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

_SOURCE_FOLDERS = ("src", "", "lib", "python")
_PACKAGING = ("pyproject.toml", "setup.py")


def _installed_folders(checkout: str) -> Iterator[str]:
    """Where in the checkout packages were installed from, as pip and uv note it. That was another clone."""
    for note in (each for folder in sys.path for each in Path(folder).glob("*.dist-info/direct_url.json")):
        parts = unquote(json.loads(note.read_bytes())["url"]).split("/")
        endings = (Path(checkout, *parts[at:]) for at in range(1, len(parts)) if parts[0] == "file:")
        if project := next((x for x in endings if any((x / name).is_file() for name in _PACKAGING)), None):
            yield str(project)


class CheckoutFinder(MetaPathFinder):
    """The installed copy stays behind the checkout's, for parts that only a build makes."""

    def __init__(self, checkout: str) -> None:
        self._checkout = checkout + os.sep
        projects = [checkout, *_installed_folders(checkout)]
        self._folders = [os.path.join(project, each) for project in projects for each in _SOURCE_FOLDERS]
        self._namespaces: set[str] = set()  # packages with no `__init__.py`, of which both have a part

    def _installed(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if path is not None:
            return PathFinder.find_spec(name, [each for each in path if not each.startswith(self._checkout)])
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        return next(filter(None, others), None)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_inner = path is not None and name.rpartition(".")[0] not in self._namespaces
        if is_inner or name in sys.builtin_module_names:
            return None
        folders = self._folders if path is None else [x for x in path if x.startswith(self._checkout)]
        if not ((ours := PathFinder.find_spec(name, folders)) and (installed := self._installed(name, path))):
            return None
        places = [*(ours.submodule_search_locations or ()), *(installed.submodule_search_locations or ())]
        if ours.origin is None and installed.origin is None:
            if all(each.startswith(self._checkout) for each in places):
                return None
            self._namespaces.add(name)
        elif ours.origin is None or not _is_third_party(installed, self._checkout):
            return None
        if ours.submodule_search_locations is not None:
            ours.submodule_search_locations = places
        return ours


def _is_third_party(spec: ModuleSpec, checkout: str) -> bool:
    standard_library = os.path.dirname(os.__file__) + os.sep
    origin = spec.origin or ""
    is_standard = origin.startswith(standard_library) and "-packages" not in origin
    return os.path.isabs(origin) and not is_standard and not origin.startswith(checkout)


def modules_in(checkout: str) -> dict[str, str]:
    """The file of each loaded module of the checkout, by the module's name."""
    found = {}
    for name, module in list(sys.modules.items()):
        # Not by getattr, to which a lazy module answers by importing things.
        file = object.__getattribute__(module, "__dict__").get("__file__") if _is_module(module) else None
        if isinstance(file, str) and os.path.abspath(file).startswith(checkout + os.sep):
            found[name] = os.path.abspath(file)
    return found


def _is_module(candidate: object) -> bool:
    return issubclass(type(candidate), ModuleType)
