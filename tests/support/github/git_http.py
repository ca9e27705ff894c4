"""Fetching the double's repositories over git's smart HTTP protocol."""

import base64
import os
import re
import subprocess

from tests.support.github.world import Refused

GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack)")


def _caller(world, authorization):
    """An installation's token goes with the name `x-access-token`; any name will do for the others."""
    scheme, _, encoded = authorization.partition(" ")
    if scheme.lower() != "basic":
        return None
    name, _, token = base64.b64decode(encoded).decode().partition(":")
    actor = world.tokens.get(token)
    if (
        not actor
        or world.clock() >= actor.expires
        or (actor.kind == "installation" and name != "x-access-token")
    ):
        raise _unauthorized()
    return actor


def _unauthorized():
    return Refused(401, "Authentication failed", headers={"WWW-Authenticate": 'Basic realm="GitHub"'})


def serve_git(world, method, address, headers, data):
    full_name, service = GIT_PATH.fullmatch(address.path).groups()
    actor = _caller(world, headers.get("Authorization", ""))
    world.fetches.append(actor.login if actor else "")
    if not world.may_read(actor, full_name):
        raise Refused(404, "Repository not found.") if actor else _unauthorized()
    request = {
        "GIT_PROJECT_ROOT": str(world.repos[full_name].path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "PATH_INFO": service,
        "QUERY_STRING": address.query,
        "REQUEST_METHOD": method,
        "CONTENT_TYPE": headers.get("Content-Type", ""),
        "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        "HTTP_GIT_PROTOCOL": headers.get("Git-Protocol", ""),
    }
    done = subprocess.run(["git", "http-backend"], env=os.environ | request, input=data, capture_output=True)
    head, _, content = done.stdout.partition(b"\r\n\r\n")
    fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    return int(fields.pop("Status", "200")[:3]), content, fields
