"""Plug-ins: how they are found, and how the layers below them get what they provide without importing them.

A plug-in is a list of parts. Each layer defines the types of the parts that it can use, such as lint's
`RuleSet`, and asks for those of a profile's plug-ins with `parts(profile.plugins, RuleSet)`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar

from builder.core.catalogs import register_catalogs
from builder.core.errors import OperatorError
from builder.core.messages import Message, comma_list

ENTRY_POINT_GROUP = "galley.plugins"
_BUILT_IN = Path(__file__).parents[1] / "plugins"

Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class Plugin:
    """`folder` may hold `profiles/*.toml`, `examples/*.toml` for its rules, `locale/*.po` and `pages.css`."""

    folder: Path
    parts: Sequence[object] = ()
    requires: tuple[str, ...] = ()  # the plug-ins that a profile gets along with this one
    # For a built-in plug-in: dotted keys that turn it on in a profile's file that has no `plugins`.
    implied_by: tuple[str, ...] = ()


@cache
def built_in_plugins() -> tuple[str, ...]:
    """Each folder of `builder/plugins` whose `plugin.py` defines `PLUGIN`."""
    return tuple(sorted(file.parent.name for file in _BUILT_IN.glob("*/plugin.py")))


@cache
def _outside_plugins() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def installed_plugins() -> tuple[str, ...]:
    return tuple(dict.fromkeys([*built_in_plugins(), *sorted(_outside_plugins())]))


def _unusable(name: str, cause: str) -> OperatorError:
    said = Message("The plug-in {name} cannot be loaded: {cause}", name=name, cause=cause)
    return OperatorError("bad-plugin", said)


def _load_outside(name: str) -> Plugin:
    if name not in _outside_plugins():
        said = Message(
            "The plug-in {name} is not installed. These are: {installed}.",
            name=name,
            installed=comma_list(installed_plugins()),
        )
        raise OperatorError("bad-plugin", said)
    entry = _outside_plugins()[name]
    try:
        plugin = entry.load()
    except Exception as error:
        raise _unusable(name, f"{type(error).__name__}: {error}") from error
    if not isinstance(plugin, Plugin):
        raise _unusable(name, f"{entry.value} is not a builder.core.plugins.Plugin")
    return plugin


@cache
def load_plugin(name: str) -> Plugin:
    is_built_in = name in built_in_plugins()
    plugin = import_module(f"builder.plugins.{name}.plugin").PLUGIN if is_built_in else _load_outside(name)
    register_catalogs(plugin.folder / "locale")
    return plugin


def _with_required(names: tuple[str, ...]) -> list[str]:
    wanted = list(dict.fromkeys(names))
    for name in wanted:
        wanted += [each for each in load_plugin(name).requires if each not in wanted]
    return wanted


@cache
def load_plugins(names: tuple[str, ...]) -> tuple[Plugin, ...]:
    """With those that they require, each once."""
    return tuple(map(load_plugin, _with_required(names)))


def outside_files(names: tuple[str, ...]) -> list[Path]:
    """The code and catalogs of those that are not built in: each one's whole package, or its one module."""
    files: list[Path] = []
    for name in _with_required(names):
        if name not in built_in_plugins():
            top = import_module(_outside_plugins()[name].module.partition(".")[0])
            found = [
                file for folder in getattr(top, "__path__", ()) for file in Path(folder).rglob("*.p[yo]")
            ]
            files += sorted(found) or [Path(str(top.__file__))]
    return files


@cache
def page_styles(names: tuple[str, ...]) -> str:
    """The CSS that these plug-ins add to rendered pages."""
    sheets = (plugin.folder / "pages.css" for plugin in load_plugins(names))
    return "".join(sheet.read_text("utf-8-sig") for sheet in sheets if sheet.exists())


def usable_plugins() -> Iterable[Plugin]:
    """All that load, built-in ones first. A broken one fails only the profiles that name it."""
    yield from load_plugins(built_in_plugins())
    for name in installed_plugins()[len(built_in_plugins()) :]:
        try:
            yield load_plugin(name)
        except OperatorError:
            continue


@cache
def _parts(names: tuple[str, ...], kind: type) -> tuple[object, ...]:
    return tuple(part for plugin in load_plugins(names) for part in plugin.parts if isinstance(part, kind))


def parts(names: tuple[str, ...], kind: type[Part]) -> tuple[Part, ...]:
    """The parts of one type that these plug-ins provide."""
    return _parts(names, kind)  # type: ignore[return-value,arg-type]
