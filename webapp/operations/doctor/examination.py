"""Running checks side by side, so that none can hang the others or print a secret."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import unquote

from django.db import connections

from builder.core.errors import GalleyError
from builder.core.messages import Message, verbatim
from builder.sources import without_credentials

_SECRET_NAME = re.compile("SECRET|TOKEN|PASSWORD|_KEY$")
_URL_PASSWORD = re.compile(r"(?:://[^/:@\s]{0,200}:|password=)([^@&\s]{1,500})")
_SHORTEST_SECRET = 5  # hiding a shorter one would garble the report, and hint at it
_LATER = Message("Check the network and GALLEY_GITHUB_URL, or try again later.")
_REMEDIES = {"github-unavailable": _LATER, "github-rate-limit": _LATER}  # whichever step met them


class CheckStatus(StrEnum):
    OK = "ok"
    WARNING = "warning"  # Galley runs, but without something
    FAILED = "failed"


@dataclass(frozen=True)
class Result:
    status: CheckStatus
    found: Message
    remedy: Message | None = None


@dataclass(frozen=True)
class DoctorCheck:
    name: Message
    run: Callable[[float], Iterable[Result]]  # given the seconds that it may wait for something outside
    remedy: Message  # for a failure that names none of its own


def ok(message: Message) -> Result:
    return Result(CheckStatus.OK, message)


def warning(message: Message, remedy: Message | None = None) -> Result:
    return Result(CheckStatus.WARNING, message, remedy)


def failed(message: Message, remedy: Message | None = None) -> Result:
    return Result(CheckStatus.FAILED, message, remedy)


def without_secrets(text: str) -> str:
    """Libraries quote addresses and settings in their errors."""
    secrets = {value for name, value in os.environ.items() if _SECRET_NAME.search(name.upper())}
    secrets.update(found for value in os.environ.values() for found in _URL_PASSWORD.findall(value))
    for secret in sorted({*secrets, *map(unquote, secrets)}, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "…")
    return without_credentials(text)


def failure_of(error: Exception) -> Result:
    if isinstance(error, GalleyError):
        return failed(error.failure.message, _REMEDIES.get(error.failure.code))
    return failed(verbatim(f"{type(error).__name__}: {error}"))


def attempt(step: Callable[[], Result]) -> Result:
    try:
        return step()
    except Exception as error:
        return failure_of(error)


def _collect(check: DoctorCheck, seconds: float, results: list[Result]) -> None:
    try:
        for result in check.run(seconds):
            results.append(result)
    except Exception as error:
        results.append(failure_of(error))
    finally:
        connections.close_all()


def examine(checks: Sequence[DoctorCheck], seconds: float) -> Iterator[tuple[DoctorCheck, Result]]:
    """In the order of `checks`. Each one that is not done within `seconds` has failed."""
    running: list[tuple[DoctorCheck, threading.Thread, list[Result]]] = []
    for check in checks:
        results: list[Result] = []
        # A check gives up a little earlier by itself, since it can then name what did not answer.
        thread = threading.Thread(target=_collect, args=(check, seconds / 2, results), daemon=True)
        thread.start()
        running.append((check, thread, results))
    deadline = time.monotonic() + seconds
    for check, thread, results in running:
        thread.join(max(deadline - time.monotonic(), 0))
        overdue = [
            failed(Message("No answer within {seconds} s.", seconds=f"{seconds:g}"))
        ] * thread.is_alive()
        yield from ((check, result) for result in [*results, *overdue])
