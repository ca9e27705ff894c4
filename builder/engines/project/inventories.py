"""The names that a site defines. Lint asks for each page, and seldom needs the many labels and objects."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import TypeVar

from builder.engines.project.children import ChildFailed
from builder.engines.project.forks import Fork
from builder.engines.project.protocol import DefinedObject
from builder.engines.seam import Destination, Inventory

Value = TypeVar("Value")


class _LazyMapping(Mapping[str, Value]):
    def __init__(self, load: Callable[[], dict[str, Value]]) -> None:
        self._load = cache(load)

    def __getitem__(self, key: str) -> Value:
        return self._load()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._load())

    def __len__(self) -> int:
        return len(self._load())


def inventory_of(fork: Fork) -> Inventory:
    """If the change cannot be read, which its pages report, it has only the documents of the build."""
    documents = fork.build.record.report.documents
    with suppress(ChildFailed):
        documents = fork.documents

    @cache
    def defined() -> list[DefinedObject]:
        with suppress(ChildFailed):
            return [each for each in fork.objects() if each.docname in documents]
        return []

    def labels() -> dict[str, Destination]:
        return {
            each.name: Destination(
                documents[each.docname].path, "" if each.shown_as == each.name else each.shown_as
            )
            for each in defined()
            if (each.domain, each.kind) == ("std", "label")
        }

    def objects() -> dict[str, str]:
        return {each.name: each.kind for each in defined() if each.kind not in ("label", "doc")}

    return Inventory(
        documents, _LazyMapping(labels), _LazyMapping(objects), fork.build.record.report.vocabulary
    )
