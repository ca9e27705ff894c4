"""A failure as an HTTP answer: JSON under /api/, and a page elsewhere."""

import re
import sys
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from builder.core.errors import Failure, GalleyError, OperatorError
from builder.core.messages import Message
from webapp import wording

_STATUSES = {
    "too-large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "over-quota": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "not-found": HTTPStatus.NOT_FOUND,
    "unknown-project": HTTPStatus.NOT_FOUND,
}


class Refusal(GalleyError):
    """For a view or service that knows which status fits."""

    def __init__(self, status: int, code: str, message: Message) -> None:
        super().__init__(code, message)
        self.status = status


def respond(request: HttpRequest, failure: Failure, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        message = failure.message.say(wording.language())
        return JsonResponse({"code": failure.code, "message": message}, status=status)
    return render(request, "failure.html", {"failure": failure, "status": status}, status=status)


class StillWorking(OperatorError):
    """A job was not done in the time that a request waits for it."""

    def __init__(self, progress: str = "") -> None:
        message = Message("Galley is still working on this. Try again shortly.")
        super().__init__("busy", message)
        self.progress = progress


def explain(request: HttpRequest, error: GalleyError) -> HttpResponse:
    if isinstance(error, StillWorking) and not request.path.startswith("/api/"):
        steps = re.fullmatch(r"(\d+) / (\d+)", error.progress)
        context = {"progress": error.progress, "steps": steps.groups() if steps else None}
        return render(request, "working.html", context, status=HTTPStatus.ACCEPTED)
    usual = HTTPStatus.SERVICE_UNAVAILABLE if isinstance(error, OperatorError) else HTTPStatus.BAD_REQUEST
    status = error.status if isinstance(error, Refusal) else _STATUSES.get(error.failure.code, usual)
    return respond(request, error.failure, status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = Message("There is nothing at this address.")
    return respond(request, Failure("not-found", message), HTTPStatus.NOT_FOUND)


INTERNAL_FAILURE = Failure(
    "internal-error",
    Message("Galley failed; the server's log has the cause."),
)


def storage_failure(error: Exception) -> Failure:
    cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    return Failure(
        "storage-failed",
        Message(
            "The server's disk or database failed ({cause}). Nothing was saved; try again later.", cause=cause
        ),
    )


def server_error(request: HttpRequest) -> HttpResponse:
    # Drawn as for a stranger, since finding out who is signed in takes the database.
    vars(request).pop("user", None)
    if isinstance(error := sys.exception(), OperationalError | InterfaceError):
        return respond(request, storage_failure(error), HTTPStatus.SERVICE_UNAVAILABLE)
    return respond(request, INTERNAL_FAILURE, HTTPStatus.INTERNAL_SERVER_ERROR)
