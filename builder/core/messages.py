"""What Galley says to people: written in English, and translated when a reader's language is known."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

from pydantic_core import CoreSchema, core_schema

from builder.core.catalogs import ENGLISH, closest_language, interface_languages, translate

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def fill(wording: str, values: Mapping[str, str]) -> str:
    """Replaces each `{name}` in one pass, so braces in a value stay. So do braces that name no value."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), wording) if values else wording


class Message:
    """`Message("There is no page {name}.", name=name)`. A value may itself be a message.

    `plural` is the wording for a `count` other than one. `context` tells apart equal wordings that
    are translated differently. All three must be literals, for `make catalogs` to find them.
    """

    def __init__(self, wording: str, /, *, context: str = "", plural: str = "", **values: Any) -> None:
        self._wording, self._context, self._plural = wording, context, plural
        self._count = values.get("count", 1) if plural else 1
        self._values = {
            name: each if isinstance(each, Message) else str(each) for name, each in values.items()
        }

    def say(self, language: str) -> str:
        wording = translate(language, self._wording, self._context, self._plural, self._count)
        return fill(wording, {name: _said(each, language) for name, each in self._values.items()})

    @property
    def en(self) -> str:
        """For logs, and for telling messages apart whatever the reader's language."""
        return self.say(ENGLISH)

    def with_values(self, **values: Any) -> "Message":
        """For a wording that is kept in a table, away from its values."""
        return Message(self._wording, context=self._context, plural=self._plural, **self._values | values)

    def stored(self) -> dict[str, str]:
        """The finished text in each language, which is how a message is stored and sent."""
        return {language: self.say(language) for language in interface_languages()}

    @staticmethod
    def from_stored(texts: Mapping[str, str]) -> "Message":
        return _Stored(texts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.en == other.en

    def __hash__(self) -> int:
        return hash(self.en)

    def __repr__(self) -> str:
        texts = ", ".join(f"{language}={text!r}" for language, text in self.stored().items())
        return f"Message({texts})"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        text = core_schema.str_schema()
        texts = core_schema.typed_dict_schema(
            {ENGLISH: core_schema.typed_dict_field(text)}, extras_schema=text, extra_behavior="allow"
        )
        stored = core_schema.no_info_after_validator_function(cls.from_stored, texts)
        return core_schema.json_or_python_schema(
            stored,
            core_schema.union_schema([core_schema.is_instance_schema(Message), stored]),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda each: each.stored()),
        )


class _Stored(Message):
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = dict(texts)

    def say(self, language: str) -> str:
        return self._texts[closest_language(language, self._texts)]

    def stored(self) -> dict[str, str]:
        return dict(self._texts)


class _Composed(Message):
    def __init__(self, compose: Callable[[str], str]) -> None:
        self._compose = compose

    def say(self, language: str) -> str:
        return self._compose(language)


def _said(value: Message | str, language: str) -> str:
    return value.say(language) if isinstance(value, Message) else value


def per_language(compose: Callable[[str], str]) -> Message:
    """A message that is worked out from others, given the language."""
    return _Composed(compose)


def verbatim(text: str) -> Message:
    """Text that is the same in every language, such as a path or another program's output."""
    return _Stored({ENGLISH: text})


def joined(separator: Message, items: Iterable[Message | str]) -> Message:
    parts = tuple(items)
    return per_language(
        lambda language: separator.say(language).join(_said(each, language) for each in parts)
    )


def comma_list(items: Iterable[Message | str]) -> Message:
    return joined(Message(", ", context="between the items of a list"), items)


def or_list(items: Iterable[Message | str]) -> Message:
    return joined(Message(" or ", context="between alternatives"), items)


def clauses(items: Iterable[Message | str]) -> Message:
    return joined(Message("; ", context="between clauses"), items)


def sentences(*items: Message) -> Message:
    return reduce(lambda first, second: Message("{first} {second}", first=first, second=second), items)
