"""An API source: the signatures and docstrings of one package, by public name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from builder.core.messages import Message, joined, sentences
from builder.plugins.docstrings.conventions import PLAIN, Conventions
from builder.plugins.docstrings.docstring import DocstringLine, clean_lines
from builder.plugins.docstrings.files import digest
from builder.plugins.docstrings.resolver import Found, Module, Package, Search, Target
from builder.plugins.docstrings.summary import Definition, Parameter
from builder.site.api_source import ApiSource
from builder.site.generated import LineRange
from builder.sources.changes import Change, overlay_changes

_LONGEST_NAME = 300
_MOST_MEMBERS = 1000
# Of all the members of a class, since aliases can repeat one docstring. `paddle.Tensor` has half a million.
_MOST_CHARACTERS = 1_500_000


@dataclass(frozen=True)
class Api:
    """A function, a class or a member of one."""

    name: str  # as it was asked for
    kind: str  # "function", "class", "method", "property", "staticmethod" or "classmethod"
    parameters: tuple[Parameter, ...] | None  # without `self`; None where they are not known
    doc: tuple[DocstringLine, ...]
    origin: str
    file: str
    line: int
    receiver: str  # the name of the parameter left out as `self`, or ""
    signature_lines: LineRange  # in `file`; for a class, those of its constructor if that is there too
    doc_lines: LineRange | None


def is_dotted_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and all(part.isidentifier() for part in name.split("."))


def within_limit(members: Iterable[Api | None]) -> Iterator[Api]:
    characters = 0
    for api in filter(None, members):
        characters += sum(len(line.text) + 1 for line in api.doc)
        if characters > _MOST_CHARACTERS:
            return
        yield api


def _definitions(targets: Iterable[Target]) -> Iterator[Found]:
    return (target for target in targets if isinstance(target, Found))


def _constructor(search: Search, found: Found) -> Found | None:
    for ancestor in search.ancestry(found):
        for name in ("__init__", "__new__"):
            if name in ancestor.definition.names:
                return next(_definitions(search.attribute(ancestor, name)), None)
        if ancestor.definition.parameters is not None:  # a dataclass
            return ancestor
    return None


def _parameters(found: Found | None) -> tuple[str, tuple[Parameter, ...] | None]:
    """The name of the parameter that takes a method's object, and the others."""
    if found is None or (parameters := found.definition.parameters) is None:
        return "", None
    receiver = ""
    is_bound = found.is_member and found.definition.kind not in ("staticmethod", "class")
    if is_bound and parameters and not parameters[0].name.startswith("*"):
        receiver, parameters = parameters[0].name, parameters[1:]
    return receiver, parameters[1:] if parameters[:1] == (Parameter("/"),) else parameters


def _signature_lines(definition: Definition) -> LineRange:
    return definition.line, max(definition.body_line - 1, definition.line)


def _api(search: Search, name: str, readings: Iterator[Found], conventions: Conventions) -> Api | None:
    found = next(readings, None)
    if found is None:
        return None
    kind = found.definition.kind
    callable_ = _constructor(search, found) if kind == "class" else found
    others: Iterable[Found] = ()
    if kind == "class":
        is_own = callable_ and callable_.qualified.startswith(f"{found.qualified}.")
        others = [callable_] if callable_ and is_own else []
    elif found.is_member or found.definition.parameters is None:
        others = readings  # a method inherits its docstring, and overloads share one
    documented = next((each for each in chain([found], others) if each.definition.doc), found)
    doc = clean_lines(written := documented.definition.doc)
    if doc and (arguments := found.definition.deprecation) is not None:
        notice = conventions.deprecation(found, arguments)
        warning = ["Warning:", *(f"    {' '.join(text.split())}" for text in notice), ""]
        doc = (*(DocstringLine(doc[0].number, text) for text in warning), *doc)
    files = search.package.files
    receiver, parameters = _parameters(callable_)
    is_beside = kind == "class" and callable_ and callable_.module == documented.module
    signed = callable_ if callable_ and is_beside else documented
    return Api(
        name,
        "method" if kind == "function" and found.is_member else kind,
        parameters,
        doc,
        files.origin,
        f"{files.folder}{documented.module.file}",
        documented.definition.line,
        receiver,
        _signature_lines(signed.definition),
        (written.line, written.last_line) if written else None,
    )


class PackageSource(ApiSource):
    """Threads may share it. A name comes from the first package to have it.

    `compared_with` is another commit of the first package. No later package stands in for what only it has.
    """

    def __init__(
        self,
        packages: Sequence[Package],
        conventions: Conventions,
        unavailable: Message | None = None,
        compared_with: Package | None = None,
    ) -> None:
        super().__init__(unavailable)
        self.conventions = conventions
        self.packages = tuple(packages)
        self.origin = packages[0].files.origin if packages else ""
        self._compared_with = compared_with
        self.is_under_review = compared_with is not None  # in a code PR's own preview
        every = filter(None, (*packages, compared_with))
        self.identity = digest([unavailable, *(package.files.identity for package in every)])
        # One page asks about its API several times: for its example, its drift and its English.
        # A large class's page asks about each of its hundreds of members, at every pause in typing.
        self._search = lru_cache(maxsize=512)(self._search_afresh)

    def _in_checkout(self, path: str) -> str | None:
        """The first package's name for a file of its repository. Only a code PR gives its files out."""
        files = self.packages[0].files if self._compared_with else None
        name = path.removeprefix(files.folder) if files and path.startswith(files.folder) else ""
        return name if files and name in files.paths else None

    def file(self, path: str) -> bytes | None:
        return self.packages[0].files.read(name) if (name := self._in_checkout(path)) else None

    def changed_files(self, base: ApiSource) -> list[Change]:
        before, after = (
            {files.folder + path: files.blob(path) for path in files.paths}
            for files in (docstrings_in(base).packages[0].files, self.packages[0].files)
        )
        return overlay_changes(before, {path: after.get(path) for path in before.keys() | after.keys()}, {})

    def fault_in(self, path: str) -> tuple[int, str] | None:
        if not (name := self._in_checkout(path)):
            return None
        fault = self.packages[0].summary(Module("", name)).fault
        at_a_line = re.fullmatch(r"line (\d+): (.*)", fault or "")
        return (int(at_a_line[1]), at_a_line[2]) if at_a_line else (1, fault) if fault else None

    def _look_up(self, package: Package, name: str) -> tuple[Api | None, dict[str, str]]:
        search = Search(package, self.conventions.patched)
        return _api(search, name, _definitions(search.resolve(name)), self.conventions), search.faults

    def _is_only_in_the_other_commit(self, name: str, own: Api | None) -> bool:
        other = self._compared_with and self._look_up(self._compared_with, name)[0]
        return bool(other and (other.doc or own is None))

    def _search_afresh(self, name: str) -> tuple[Api | None, Package | None, dict[str, str]]:
        best: tuple[Api | None, Package | None, dict[str, str]] = (None, None, {})
        for package in self.packages if is_dotted_name(name) else ():
            api, faults = self._look_up(package, name)
            if api and api.doc:
                return api, package, {}
            if best[0] is None:
                best = (api, package, best[2] | faults)
            if package is self.packages[0] and self._is_only_in_the_other_commit(name, api):
                break
        return best

    def unreadable_on_the_way(self, name: str) -> Iterable[str]:
        """The files that may hold a name which was not found, but cannot be parsed."""
        return {
            file for each in [name, *self.conventions.other_names(name)] for file in self._search(each)[2]
        }

    def find(self, name: str) -> Api | None:
        return self._search(name)[0]

    def find_for_page(self, name: str) -> Api | None:
        """More forgiving than `find`: a page may give an API a name that cannot be imported."""
        names = [name, *self.conventions.other_names(name)]
        return next((api for each in names if (api := self.find(each))), None)

    def why_absent(self, name: str) -> Message:
        if self.unavailable and not self.packages:
            return self.unavailable
        if not is_dotted_name(name):
            shown = name[:_LONGEST_NAME]
            return Message("“{name}” is not the dotted name of an API.", name=shown)
        origins = [package.files.origin for package in self.packages]
        if any(
            self._is_only_in_the_other_commit(each, None)
            for each in [name, *self.conventions.other_names(name)]
        ):
            origins = origins[:1]
        searched = joined(Message(" or ", context="between places that all lack something"), origins)
        said = [Message("{name} is not in {origins}.", name=name, origins=searched)]
        for file, fault in islice(self._search(name)[2].items(), 1):
            said.append(Message("{file} could not be read ({fault}).", file=file, fault=fault))
        if self.unavailable:
            said.append(self.unavailable)
        return sentences(*said)

    def _class(self, name: str) -> tuple[Search, Found] | None:
        api, package, _faults = self._search(name)
        if not api or not package or api.kind != "class":
            return None
        search = Search(package, self.conventions.patched)
        return search, next(_definitions(search.resolve(name)))

    def _is_shown(self, name: str, member: str) -> bool:
        return not member.startswith("_") and not self.conventions.hides_member(name, member)

    def own_methods(self, name: str) -> list[str]:
        """The public methods that a class itself documents and its page shows."""
        if not (located := self._class(name)):
            return []
        return [
            method
            for method, (*_, last) in located[1].definition.names.items()
            if isinstance(last, Definition)
            and last.doc
            and last.kind not in ("property", "class")
            and self._is_shown(name, method)
        ]

    def members(self, name: str) -> list[Api]:
        """Those that a class's page shows: public and documented, in the order of the source."""
        if not (located := self._class(name)):
            return []
        search, found = located
        conventions = self.conventions
        classes = search.ancestry(found) if conventions.shows_inherited(name) else [found]
        names = dict.fromkeys(member for each in classes for member in each.definition.names)
        shown = (each for each in names if self._is_shown(name, each))

        def member(short_name: str) -> Api | None:
            own = Search(search.package, conventions.patched)  # each has its own allowance of steps
            return _api(
                own, f"{name}.{short_name}", _definitions(own.attribute(found, short_name)), conventions
            )

        return [api for api in within_limit(map(member, islice(shown, _MOST_MEMBERS))) if api.doc]


@lru_cache(maxsize=8)
def _empty(source: ApiSource) -> PackageSource:
    return PackageSource((), PLAIN, source.unavailable)


def docstrings_in(source: ApiSource) -> PackageSource:
    """A site's source, as one that can be searched even if it holds nothing."""
    return source if isinstance(source, PackageSource) else _empty(source)
