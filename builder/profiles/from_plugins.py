"""What plug-ins add to the choice of a profile: profiles of their own, and a way to recognise their trees."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.core.plugins import built_in_plugins, load_plugin, usable_plugins
from builder.core.text import Source


@dataclass(frozen=True)
class Recogniser:
    """A plug-in's part: chooses one of its profiles for a tree when the user names none."""

    profile: str
    matches: Callable[[Collection[str]], bool]  # given the paths of the tree's files
    matches_page: Callable[[Source], bool] = lambda page: False  # for a file that comes with no tree
    # A weaker sign, which counts only for files that are in no project's documentation.
    suits_page: Callable[[Source], bool] = lambda page: False


def recognisers() -> list[Recogniser]:
    return [part for each in usable_plugins() for part in each.parts if isinstance(part, Recogniser)]


def recognised_profile(paths: Collection[str]) -> str | None:
    """The name of the profile of the first plug-in that knows these files for its own."""
    return next((each.profile for each in recognisers() if each.matches(paths)), None)


def profile_of_page(pages: Iterable[Source]) -> str | None:
    """The same for the first of these pages that any plug-in knows."""
    return next((each.profile for page in pages for each in recognisers() if each.matches_page(page)), None)


def profile_suiting(pages: Sequence[Source]) -> str | None:
    """That of the first plug-in that at least half of these pages suit."""
    suited = (each for each in recognisers() if 2 * sum(map(each.suits_page, pages)) >= len(pages) > 0)
    return next((each.profile for each in suited), None)


def plugin_profile(name: str) -> Path | None:
    files = (file for each in usable_plugins() for file in (each.folder / "profiles").glob("*.toml"))
    return next((file for file in files if file.stem == name), None)


def _is_set(table: Mapping[str, Any], key: str) -> bool:
    section, _, name = key.partition(".")
    return isinstance(table.get(section), dict) and bool(table[section].get(name))


def implied_plugins(table: Mapping[str, Any]) -> list[str]:
    """For a profile's file that has no `plugins`: the built-in ones whose keys it sets."""
    return [
        name
        for name in built_in_plugins()
        if any(_is_set(table, key) for key in load_plugin(name).implied_by)
    ]
