"""Which English pages a code PR changes."""

from collections.abc import Collection, Iterator

from builder.plugins.docstrings.docstring import examples
from builder.plugins.docstrings.resolver import Module, Package
from builder.plugins.docstrings.source import Api, PackageSource
from builder.plugins.docstrings.summary import Definition, Names, Summary
from builder.sources.changes import ChangeKind

_MOST_PUBLIC_NAMES = 20_000


def _outline(names: Names) -> object:
    """Without line numbers, which any edit above them moves."""
    return [
        (name, [_definition(each) if isinstance(each, Definition) else each for each in bindings])
        for name, bindings in names.items()
    ]


def _definition(each: Definition) -> object:
    facts = each.kind, each.parameters, each.deprecation, each.bases
    return facts, each.doc and each.doc.text, _outline(each.names)


def _documented(summary: Summary) -> object:
    assigned = {name: doc.text for name, doc in summary.assigned_docs.items()}
    described = {name: _definition(each) for name, each in summary.described.items()}
    return _outline(summary.names), summary.stars, summary.lists, assigned, described


def _edited_modules(before: Package, after: Package) -> set[str]:
    """Those in which more has changed than the bodies of functions."""
    both = set(before.files.paths) & set(after.files.paths)
    return (set(before.files.paths) ^ set(after.files.paths)) | {
        path
        for path in both
        if before.files.blob(path) != after.files.blob(path)
        and _documented(before.summary(Module("", path))) != _documented(after.summary(Module("", path)))
    }


def _public_names(package: Package, edited: set[str]) -> Iterator[str]:
    """From `__all__` in packages and in top-level or edited modules. The top package needs no such list."""
    for path in sorted(package.files.paths):
        parts = path.rpartition(".")[0].split("/")
        is_front = parts[-1] == "__init__" or len(parts) == 2
        module = parts[:-1] if parts[-1] == "__init__" else parts
        if (is_front or path in edited) and not any(part.startswith("_") for part in module):
            summary = package.summary(Module("", path))
            names = summary.lists.get("__all__", summary.names if len(module) == 1 else ())
            yield from (".".join([*module, name]) for name in names if not name.startswith("_"))


def _shown(source: PackageSource, name: str) -> list[Api]:
    """An API and its members, as its page has them."""
    api = source.find_for_page(name)
    return [api, *source.members(api.name)] if api else []


def _reading(api: Api) -> tuple[object, ...]:
    return api.name.rpartition(".")[2], api.kind, api.parameters, tuple(line.text for line in api.doc)


def _wording(api: Api) -> tuple[object, ...]:
    code = {line.strip() for each in examples(api.doc, bare=True) for line in each.code.split("\n")}
    prose = " ".join(line.text for line in api.doc if line.text.strip() not in code)
    return api.name, api.parameters, prose.split()


def needs_translating(before: PackageSource, after: PackageSource, name: str) -> bool:
    """Examples read the same in every language, and so does a paragraph that is wrapped anew."""
    was, now = ([_wording(api) for api in _shown(source, name)] for source in (before, after))
    return was != now


def changed_apis(
    before: PackageSource, after: PackageSource, described: Collection[str]
) -> dict[str, ChangeKind]:
    checkouts = before.packages[0], after.packages[0]
    if not (edited := _edited_modules(*checkouts)):
        return {}
    public = {name for each in checkouts for name in _public_names(each, edited)}.difference(described)
    unreadable = {
        path
        for path in edited
        if after.fault_in(checkouts[1].files.folder + path)
        or before.fault_in(checkouts[0].files.folder + path)
    }
    unreadable_files = {checkouts[1].files.folder + path for path in unreadable}
    changed: dict[str, ChangeKind] = {}
    own_pages: set[tuple[str, int]] = set()  # where the APIs are defined that have one
    members: dict[str, set[tuple[str, int]]] = {}
    for name in [
        *sorted(described),
        *sorted(public, key=lambda name: (name.count("."), name))[:_MOST_PUBLIC_NAMES],
    ]:
        was, now = _shown(before, name), _shown(after, name)
        readings = [_reading(api) for api in was]
        if readings == [_reading(api) for api in now]:
            continue
        # What a file with a syntax error defines is unknown, not gone.
        if any(unreadable.intersection(source.unreadable_on_the_way(name)) for source in (before, after)):
            continue
        if any(api.file in unreadable_files for api in was + now):  # a member may come from it
            continue
        main = (now or was)[0]
        if name in public and ((main.file, main.line) in own_pages or not main.doc):
            continue  # another name for an API that is listed already, or one with nothing to show
        own_pages.add((main.file, main.line))
        changed[name] = (
            ChangeKind.MODIFIED if was and now else ChangeKind.ADDED if now else ChangeKind.DELETED
        )
        if was and now and readings[0] == _reading(main) and len(now) >= len(was):
            members[name] = {(api.file, api.line) for api in now if _reading(api) not in readings}
    return changed | {
        name: ChangeKind.AFFECTED for name, places in members.items() if places and places <= own_pages
    }
