"""Tell one sender's pastes from everyone else's, so that they can share a child. An address would not do."""

import re
import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from builder.engines import digest

_COOKIE = settings.SESSION_COOKIE_NAME.replace("session", "paste")  # with the same prefix against siblings
_SECRET = re.compile("[0-9a-f]{32}")


def typist_of(request: HttpRequest, response: HttpResponse) -> str:
    """Empty for a first text, and so for every text of a script that keeps no cookie."""
    if _SECRET.fullmatch(secret := request.COOKIES.get(_COOKIE, "")):
        return f"paste {digest(secret.encode())}"
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(_COOKIE, secrets.token_hex(16), secure=secure, httponly=True, samesite="Strict")
    return ""
