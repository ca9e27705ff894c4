"""A browser that comes back from GitHub must be the one that Galley sent there."""

import secrets

from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from builder.core.errors import InputError
from builder.core.messages import Message


def depart(request: HttpRequest, purpose: str, back_to: str = "") -> str:
    """Start a visit to GitHub, and give the `state` parameter that the browser must bring back."""
    state = f"{purpose}.{secrets.token_urlsafe()}"
    request.session[f"github-{purpose}"] = [state, back_to]
    return state


def is_return_from(request: HttpRequest, purpose: str) -> bool:
    return request.GET.get("state", "").startswith(f"{purpose}.")


def arrive(request: HttpRequest, purpose: str) -> str:
    """Check the `state` that the browser brought back, and give the address to return to."""
    state, back_to = request.session.pop(f"github-{purpose}", ["", ""])
    if not state or not constant_time_compare(state, request.GET.get("state", "")):
        raise InputError(
            "bad-state",
            Message("This answer from GitHub is not to a request made in this browser. Start again."),
        )
    return back_to
