"""What a page may ask about the world outside itself.

A page is rendered and linted in a confined child that holds no snapshot, index or API source. It
asks questions instead: typed functions of a `Site`, answered in the worker and sent back as JSON.
A result is cached with its questions, and holds for as long as their answers do.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import GenericAlias
from typing import Any, Concatenate, Protocol

from pydantic import TypeAdapter

from builder.core.plugins import parts
from builder.profiles import Profile
from builder.site.site import P, R, Site


class Ask(Protocol):
    """`ask(find_label, language, name)`. Arguments are positional."""

    def __call__(
        self, question: Callable[Concatenate[Site, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R: ...


@dataclass
class Question:
    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return f"{self.function.__module__}.{self.function.__qualname__}"

    @cached_property
    def arguments(self) -> TypeAdapter[Any]:
        _site, *parameters = inspect.signature(self.function).parameters.values()
        kinds: Any = GenericAlias(tuple, tuple(each.annotation for each in parameters))
        return TypeAdapter(kinds)

    @cached_property
    def answers(self) -> TypeAdapter[Any]:
        return TypeAdapter(inspect.signature(self.function).return_annotation)

    def answer(self, site: Site, arguments: str) -> bytes:
        return self.answers.dump_json(self.function(site, *self.arguments.validate_json(arguments)))


@cache
def as_question(function: Callable[..., Any]) -> Question:
    return Question(function)


@dataclass(frozen=True)
class Questions:
    """A plug-in's part: the functions that its rules and macros may ask.

    Each takes the `Site` first. Its other parameters and its result have annotations that are not quoted.
    """

    functions: Sequence[Callable[..., Any]]


def question_table(profile: Profile, functions: Sequence[Callable[..., Any]]) -> dict[str, Question]:
    """All that a child may ask, by name: these, and those of the profile's plug-ins."""
    added = [function for each in parts(profile.plugins, Questions) for function in each.functions]
    return {question.name: question for question in map(as_question, [*functions, *added])}
