"""Failures with a stable code, split by who must act."""

from dataclasses import dataclass

from builder.core.messages import Message


@dataclass(frozen=True)
class Failure:
    """An error as a value, to be stored or sent."""

    code: str
    message: Message
    place: tuple[str, int] | None = None  # the file and line at fault, if they are known


class GalleyError(Exception):
    def __init__(self, code: str, message: Message, place: tuple[str, int] | None = None) -> None:
        super().__init__(message.en)
        self.failure = Failure(code, message, place)


class InputError(GalleyError):
    """The author or submitter must change something."""


class OperatorError(GalleyError):
    """Whoever runs Galley must act: a remote is unreachable, or a setting is wrong."""
