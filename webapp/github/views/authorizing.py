"""Ask a person for the right to write on GitHub as them, at the moment that it is needed."""

from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.access import signed_in
from webapp.accounts.models import User
from webapp.github import people
from webapp.github.client import Client
from webapp.github.credentials import connected_projects, credentials
from webapp.github.delivery_states import send_what_awaited_authorization
from webapp.github.models import Identity
from webapp.github.roles import check_access
from webapp.github.views.round_trip import arrive, depart
from webapp.github_server import default_api
from webapp.previews.api import absolute
from webapp.previews.readers import may_read

WRITE = "write"


def callback(request: HttpRequest) -> str:
    return absolute(request, reverse("github_callback"))


def wrong_callback(request: HttpRequest) -> InputError:
    return InputError(
        "wrong-callback",
        Message(
            "The app's callback on GitHub has to be exactly {url}. Ask an admin to set it.",
            url=callback(request),
        ),
    )


def _scope_for(user: User) -> str:
    """One token serves every project, so it has to reach each that they can see."""
    sees_private = any(each.private and may_read(user, each) for each in connected_projects())
    return people.PRIVATE_SCOPE if sees_private else people.PUBLIC_SCOPE


@require_GET
def authorize(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not (own := credentials()).can_authorize_people:
        raise Http404
    back_to = request.GET.get("next", "")
    is_ours = back_to.startswith("/") and url_has_allowed_host_and_scheme(back_to, None)
    query = {
        "client_id": own.client_id,
        "redirect_uri": callback(request),
        "scope": _scope_for(user),
        "state": depart(request, WRITE, back_to if is_ours else "/"),
    }
    return redirect(f"{settings.GITHUB_URL}/login/oauth/authorize?{urlencode(query)}")


@require_GET
def authorized(request: HttpRequest) -> HttpResponse:
    user, back_to = signed_in(request), arrive(request, WRITE)
    if not (code := request.GET.get("code")):  # they said no
        return redirect(back_to)
    granted = people.exchange(code=code, redirect_uri=callback(request)) or {}
    token, scopes = granted.get("access_token", ""), set(granted.get("scope", "").split(","))
    if not (token.startswith(people.APP_USER_PREFIX) or scopes & {people.PUBLIC_SCOPE, people.PRIVATE_SCOPE}):
        raise InputError("not-granted", Message("GitHub did not grant write access. Try again."))
    account = Client(default_api(), f"authorizing {user.pk}", token).get("/user")
    identity = people.note_identity(user, account["id"], account["login"])
    people.keep_token(identity, granted)
    check_access(identity)
    send_what_awaited_authorization()
    return redirect(back_to)


@require_POST
def withdraw(request: HttpRequest) -> HttpResponse:
    Identity.objects.filter(user=signed_in(request)).update(sealed_token="")
    return redirect("account")
