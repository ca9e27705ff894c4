"""Outcomes kept with the answers they drew on, and reused while those answers hold."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from builder.engines.builtin.protocol import Outcome
from builder.engines.cache import Store, digest


@dataclass(frozen=True)
class CacheEntry:
    answers: dict[str, str]  # each question as it was asked, to its answer's digest
    outcome: Outcome
    made_by: str  # the version that worded its findings and its failure


_ENTRY = TypeAdapter(CacheEntry)


def recall(store: Store, key: str, answer: Callable[[bytes], bytes]) -> CacheEntry | None:
    try:
        entry = _ENTRY.validate_json(store.get(key) or b"")
        holds = all(digest(answer(asked.encode())) == then for asked, then in entry.answers.items())
    except (ValidationError, KeyError):  # absent, damaged, or with a question of a rule that has changed
        return None
    return entry if holds else None


def remember(store: Store, key: str, entry: CacheEntry) -> None:
    with suppress(OSError):  # on a full disk the page is still built, only not kept
        store.put(key, _ENTRY.dump_json(entry))
