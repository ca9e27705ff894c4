"""Says what is wrong with a table of a profile, and for a misspelt key, which one was meant."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from typing import Any, get_args, get_type_hints

from pydantic import ValidationError

from builder.core.messages import Message, sentences, verbatim

_UNKNOWN = ("unexpected_keyword_argument", "extra_forbidden")


def unknown_key(place: Sequence[object], known: Iterable[str]) -> Message:
    """`place` is the way to the key, ending with the key itself."""
    *table, key = map(str, place)
    nearest = get_close_matches(key, sorted(known), n=1, cutoff=0)
    if not nearest:
        return Message("There is no key {key}.", key=".".join([*table, key]))
    return Message(
        "There is no key {key}. The nearest is {nearest}.",
        key=".".join([*table, key]),
        nearest=".".join([*table, *nearest]),
    )


def _keys_at(schema: Any, way: Sequence[object]) -> list[str]:
    for step in way:
        # A step is a dataclass's field or, in a table of tables, any name.
        schema = get_type_hints(schema)[str(step)] if is_dataclass(schema) else get_args(schema)[-1]
    return [each.name for each in fields(schema)]


def faults(
    error: ValidationError, schema: type, table: Sequence[str] = (), also: Sequence[str] = ()
) -> Message:
    """`schema` is the dataclass that refused `table`. `also` are keys that were taken out of it before."""
    said = []
    # A misspelt key is also a missing one, and its spelling is what to mend.
    for each in sorted(error.errors(), key=lambda each: each["type"] not in _UNKNOWN):
        place = [*table, *each["loc"]]
        if each["type"] in _UNKNOWN:
            way = each["loc"][:-1]
            said.append(unknown_key(place, [*_keys_at(schema, way), *(() if way else also)]))
        else:
            said.append(verbatim(f"{'.'.join(map(str, place))}: {each['msg']}."))
    return sentences(*said)
