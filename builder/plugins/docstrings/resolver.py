"""Follows a dotted name through imports, aliases and base classes, reading only the modules on the way."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from builder.plugins.docstrings.files import SUFFIXES, PackageFiles
from builder.plugins.docstrings.store import SummaryStore
from builder.plugins.docstrings.summary import Definition, Names, Reference, Summary

# Paddle's longest search takes a few hundred steps. The bounds end those that code can make endless.
_MOST_STEPS = 5000
_DEEPEST = 40


@dataclass(frozen=True)
class Module:
    name: str
    file: str | None  # None for a folder with no `__init__`


@dataclass(frozen=True, eq=False)
class Found:
    definition: Definition
    module: Module
    qualified: str  # where it is defined, such as "paddle.tensor.math.add"
    is_member: bool = False  # reached through a class, so that its first parameter is the object


Target = Module | Found
# What a package sets at run time: given the owner's full name and an attribute, its values.
Patches = Callable[["Search", str, str], Iterable[Target]]


class Package:
    def __init__(self, files: PackageFiles, store: SummaryStore) -> None:
        self.files = files
        self._store = store
        self._folders = {path[:end] for path in files.paths for end in _slashes(path)}

    def summary(self, module: Module) -> Summary:
        if (file := module.file) is None:
            return Summary()
        return self._store.get(
            self.files.blob(file), lambda: self.files.read(file), trusted=self.files.trusted
        )

    def modules(self, name: str) -> list[Module]:
        """The module of that name, then its stub."""
        stem = name.replace(".", "/")
        files = (f"{stem}{inner}{suffix}" for suffix in SUFFIXES for inner in ("/__init__", ""))
        modules = [Module(name, file) for file in files if file in self.files.paths]
        return modules or ([Module(name, None)] if stem in self._folders else [])


def _slashes(path: str) -> Iterator[int]:
    end = path.find("/")
    while end > 0:
        yield end
        end = path.find("/", end + 1)


def _absolute(module: Module, name: str) -> str:
    level = len(name) - len(name.lstrip("."))
    if not level:
        return name
    parents = (module.file or "").split("/")[:-level]
    return ".".join([*parents, name[level:]]).rstrip(".")


class Search:
    """One look-up. Each method yields every reading of a name, the likeliest first."""

    def __init__(self, package: Package, patches: Patches) -> None:
        self.package = package
        self.faults: dict[str, str] = {}  # of the files on the way that could not be read
        self._patches = patches
        self._steps = 0
        self._open: set[tuple[str | None, str, str]] = set()

    def summary(self, module: Module) -> Summary:
        summary = self.package.summary(module)
        if summary.fault and module.file:
            self.faults[module.file] = summary.fault
        return summary

    def resolve(self, name: str) -> Iterator[Target]:
        first, *rest = name.split(".")
        return self._follow(self.package.modules(first), rest)

    def _follow(self, owners: Iterable[Target], path: list[str]) -> Iterator[Target]:
        if not path:
            yield from owners
        elif len(path) <= _DEEPEST:
            for owner in owners:
                yield from self._follow(self.attribute(owner, path[0]), path[1:])

    def _spend(self) -> bool:
        self._steps += 1
        return self._steps <= _MOST_STEPS and len(self._open) < _DEEPEST

    def _once(self, key: tuple[str | None, str, str], targets: Iterator[Target]) -> Iterator[Target]:
        """`targets`, unless they are being worked out already: imports and bases can form cycles."""
        while key not in self._open and self._spend():
            self._open.add(key)
            try:
                target = next(targets, None)
            finally:
                self._open.discard(key)
            if target is None:
                return
            yield target

    def attribute(self, owner: Target, name: str) -> Iterator[Target]:
        if isinstance(owner, Module):
            yield from self._once((owner.file, owner.name, name), self._of_module(owner, name))
            yield from self.package.modules(f"{owner.name}.{name}")
        elif owner.definition.kind == "class":
            for ancestor in self.ancestry(owner):
                key = (ancestor.module.file, ancestor.qualified, name)
                for member in self._once(key, self._of_class(ancestor, name)):
                    yield replace(member, is_member=True) if isinstance(member, Found) else member

    def _of_module(self, module: Module, name: str) -> Iterator[Target]:
        yield from self._patches(self, module.name, name)
        summary = self.summary(module)
        for target in self._bound(summary.names, name, module, module.name):
            if isinstance(target, Found) and (doc := summary.assigned_docs.get(name)):
                target = replace(target, definition=replace(target.definition, doc=doc), module=module)
            yield target
        for star in reversed(summary.stars):
            for source in self._imported(_absolute(module, star)):
                if isinstance(source, Module) and self._exports(source, name):
                    yield from self.attribute(source, name)

    def _exports(self, module: Module, name: str) -> bool:
        listed = self.summary(module).lists.get("__all__")
        return not name.startswith("_") if listed is None else name in listed

    def _of_class(self, owner: Found, name: str) -> Iterator[Target]:
        yield from self._patches(self, owner.qualified, name)
        yield from self._bound(owner.definition.names, name, owner.module, owner.qualified)

    def _bound(self, names: Names, name: str, module: Module, owner: str) -> Iterator[Target]:
        for binding in reversed(names.get(name, ())):
            if not self._spend():
                return
            if isinstance(binding, Definition):
                yield Found(binding, module, f"{owner}.{name}")
                continue
            if binding.module is None and owner != module.name:  # in a class, `alias = method`
                siblings = (each for each in names.get(binding.path, ()) if isinstance(each, Definition))
                yield from (Found(each, module, f"{owner}.{each.name}") for each in siblings)
            yield from self._referred(binding, module)

    def _referred(self, reference: Reference, module: Module) -> Iterator[Target]:
        path = reference.path.split(".") if reference.path else []
        if reference.module is None:
            return self._follow([module], path)
        return self._follow(self._imported(_absolute(module, reference.module)), path)

    def _imported(self, name: str) -> Iterable[Target]:
        """A binary module's submodules have no files: they are attributes in its stub."""
        if not self._spend():
            return ()
        return self.package.modules(name) or self.resolve(name)

    def ancestry(self, start: Found) -> Iterator[Found]:
        """A class, then those of its bases that are in the package, each before its own bases."""
        yield start
        order = self._bases(start, (start.qualified,))
        yield from reversed({each.qualified: each for each in reversed(order)}.values())

    def _bases(self, child: Found, descendants: tuple[str, ...]) -> list[Found]:
        order: list[Found] = []
        for name in child.definition.bases:
            targets = self._follow([child.module], name.split("."))
            for base in self._once((child.module.file, child.qualified, f"({name})"), targets):
                if (
                    isinstance(base, Found)
                    and base.qualified not in descendants
                    and len(descendants) < _DEEPEST
                ):
                    order += [base, *self._bases(base, (*descendants, base.qualified))]
                    break
        return order
