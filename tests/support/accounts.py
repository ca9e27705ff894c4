"""Accounts on a running server."""

import subprocess
import sys
from functools import cache
from urllib.parse import urlsplit

_LINK = """
import sys
from webapp.cli.options import start_django
start_django()
from webapp.accounts.people import ensure_user, invite
print(invite(None, user=ensure_user(*sys.argv[1:])))
"""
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
        command = [sys.executable, "-c", _LINK, name, role]
        link = subprocess.run(command, env=server.env, capture_output=True, text=True, check=True).stdout
        answer = tab.context.request.get(server.url + link.strip())
        assert urlsplit(answer.url).path == "/accounts/", answer.text()
        _sessions[key] = tab.context.cookies()
    tab.context.add_cookies(_sessions[key])
