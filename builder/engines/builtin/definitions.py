"""The entries that a page makes in the tables of Sphinx's domains, carried from one child to another."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from sphinx.domains.python import ModuleEntry, ObjectEntry
from sphinx.environment import BuildEnvironment

from builder.engines.builtin.protocol import DomainEntry

# Every entry of these starts with its docname. C and C++ keep trees of symbols instead.
_TABLES = {
    "std": ("labels", "anonlabels", "objects", "terms", "progoptions"),
    "py": ("objects", "modules"),
    "js": ("objects", "modules"),
    "rst": ("objects",),
    "math": ("objects",),
    "citation": ("citations",),
}
SYMBOL_DOMAINS = ("c", "cpp")


def _table(env: BuildEnvironment, domain: str, name: str) -> dict[Any, Any]:
    table: dict[Any, Any] = env.get_domain(domain).data.setdefault(name, {})
    return table


class SavedTables:
    def __init__(self, env: BuildEnvironment) -> None:
        tables = (_table(env, domain, name) for domain, names in _TABLES.items() for name in names)
        self._saved = [(table, dict(table)) for table in tables]

    def restore(self) -> None:
        for table, entries in self._saved:
            table.clear()
            table.update(entries)


def forget_symbols(env: BuildEnvironment) -> None:
    """Sphinx's `clear_doc` leaves some of those in a namespace, which would then be declared twice."""
    for domain in map(env.get_domain, SYMBOL_DOMAINS):
        if list(domain.data["root_symbol"]._children):
            domain.data.update(deepcopy(domain.initial_data))


def definitions_in(env: BuildEnvironment, docname: str) -> Iterator[DomainEntry]:
    for domain, names in _TABLES.items():
        for name in names:
            for key, entry in _table(env, domain, name).items():
                if entry[0] == docname:
                    yield DomainEntry(domain, name, key, tuple(entry))


def symbols_in(env: BuildEnvironment, docname: str) -> Iterator[tuple[str, str]]:
    for domain in SYMBOL_DOMAINS:
        for name, _shown, _kind, owner, anchor, _priority in env.get_domain(domain).get_objects():
            if owner == docname:
                yield name, anchor


def define(env: BuildEnvironment, definitions: Iterable[DomainEntry], winner: str | None) -> None:
    """Of two pages that define a name, keep the one that a whole build keeps, or else `winner`."""
    for domain, name, key, values in definitions:
        table, entry = _table(env, domain, name), values
        if domain == "py":
            entry = ObjectEntry(*values) if name == "objects" else ModuleEntry(*values)
        known = table.get(key)
        if known is None or (known[0] != winner and _replaces(name, entry, known)):
            table[key] = entry


def _replaces(table: str, entry: tuple[Any, ...], known: tuple[Any, ...]) -> bool:
    """Sphinx reads pages in the order of their names."""
    if isinstance(entry, ObjectEntry) and isinstance(known, ObjectEntry) and entry.aliased != known.aliased:
        return known.aliased
    return bool(entry[0] <= known[0] if table == "progoptions" else entry[0] >= known[0])
