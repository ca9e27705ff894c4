"""Accounts on a running server."""

from functools import cache
from urllib.parse import urlsplit

import lxml.html

_sessions = {}


@cache
def token_for(server, name, role="contributor"):
    return server.galley("token", name, "--role", role).splitlines()[-1]


def bearer(server, name, role="contributor"):
    return {"Authorization": f"Bearer {token_for(server, name, role)}"}


def sign_in(tab, server, name, role="contributor"):
    """Follows a one-time link the first time, and gives later tabs the same session."""
    key = (server, name, role)
    if key not in _sessions:
        link = server.galley("token", name, "--role", role, "--link").splitlines()[-1]
        address = server.url + urlsplit(link).path
        form = lxml.html.fromstring(tab.context.request.get(address).text()).xpath("//main//form")[0]
        answer = tab.context.request.post(address, form=dict(form.fields))
        assert urlsplit(answer.url).path == "/accounts/", answer.text()
        _sessions[key] = tab.context.cookies()
    tab.context.add_cookies(_sessions[key])
