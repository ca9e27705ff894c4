"""Forms that make a secret, such as a link or a token, without making another when they are sent again."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from webapp.accounts.access import signed_in
from webapp.accounts.models import new_secret

_COOKIE = "galley_new_{}"  # with the name of the page that shows it
_COOKIE_SECONDS = 120


def secret_for(request: HttpRequest, purpose: str) -> str:
    """The same for a form that is sent twice, since each drawing of a form has a random `nonce`."""
    nonce = request.POST.get("nonce") or new_secret()
    return salted_hmac(purpose, f"{signed_in(request).pk} {nonce}", algorithm="sha256").hexdigest()[:48]


def redirect_with(request: HttpRequest, page: str, secret: str) -> HttpResponse:
    """A reload then repeats nothing. The secret travels in a cookie, so that the server stores none."""
    response = redirect(page)
    response.set_signed_cookie(
        _COOKIE.format(page),
        secret,
        salt=str(request.user.pk),
        max_age=_COOKIE_SECONDS,
        path=response.url,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response


def carried_secret(request: HttpRequest, page: str) -> str:
    return (
        request.get_signed_cookie(
            _COOKIE.format(page), "", salt=str(request.user.pk), max_age=_COOKIE_SECONDS
        )
        or ""
    )


def forgetting_secret(request: HttpRequest, page: str, response: HttpResponse) -> HttpResponse:
    if (name := _COOKIE.format(page)) in request.COOKIES:
        response.delete_cookie(name, path=request.path, samesite="Strict")
    return response
