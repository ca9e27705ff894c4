"""What a page may ask about the world outside itself.

A page is rendered and linted in a confined child that holds no snapshot, index or API source. It
asks questions instead: typed functions of a `Site`, answered in the worker and sent back as JSON.
A result is cached with its questions, and holds for as long as their answers do.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from pydantic import TypeAdapter

if TYPE_CHECKING:
    from builder.site.site import Site

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


class Ask(Protocol):
    """`ask(find_label, "zh", name)`. Arguments are positional."""

    def __call__(
        self, question: "Callable[Concatenate[Site, P], R]", /, *args: P.args, **kwargs: P.kwargs
    ) -> R: ...


@dataclass
class Question:
    function: Callable[..., Any]

    @cached_property
    def arguments(self) -> TypeAdapter[Any]:
        _site, *parameters = inspect.signature(self.function).parameters.values()
        kinds: Any = GenericAlias(tuple, tuple(each.annotation for each in parameters))
        return TypeAdapter(kinds)

    @cached_property
    def answers(self) -> TypeAdapter[Any]:
        return TypeAdapter(inspect.signature(self.function).return_annotation)

    def answer(self, site: "Site", arguments: str) -> bytes:
        return self.answers.dump_json(self.function(site, *self.arguments.validate_json(arguments)))


QUESTIONS: dict[str, Question] = {}


def question(function: F) -> F:
    """Let pages ask `function(site, ...)`. Its name must be unique, and only `site` may be quoted."""
    if QUESTIONS.setdefault(function.__name__, Question(function)).function is not function:
        raise ValueError(f"two questions are named {function.__name__}")
    return function
