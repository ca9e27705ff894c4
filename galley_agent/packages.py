"""Import the project's own packages from the checkout, wherever the environment has them installed."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_SOURCE_FOLDERS = ("src", "", "lib", "python")


class CheckoutFinder(MetaPathFinder):
    """The installed copy stays behind the checkout's, for parts that only a build makes."""

    def __init__(self, checkout: str) -> None:
        self._checkout = checkout + os.sep
        self._folders = [os.path.join(checkout, each) for each in _SOURCE_FOLDERS]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None or name in sys.builtin_module_names:
            return None
        ours = PathFinder.find_spec(name, self._folders)
        if ours is None or ours.origin is None:
            return None
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        installed = next(filter(None, others), None)
        if installed is None or not _is_third_party(installed, self._checkout):
            return None
        if ours.submodule_search_locations is not None:
            ours.submodule_search_locations += installed.submodule_search_locations or []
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
