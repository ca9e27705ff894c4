"""Checks of the machine itself: git, confinement and proxies."""

import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from builder.core.messages import Message, verbatim
from builder.core.pages import PageInput
from builder.core.proxies import proxy_variables
from builder.core.text import Source
from builder.languages import ENGLISH
from builder.pipeline import Pipeline
from builder.profiles import load_profile
from builder.sandbox import missing_confinement
from builder.site import NO_API_SOURCE, Site
from builder.sources import OLDEST_GIT, GitError, Repository, Snapshot, settings_for_reaching
from webapp.operations.doctor.examination import CheckStatus, Result, failed, ok, warning

_PROXY_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")


def git(seconds: float) -> Iterator[Result]:
    version = Repository(Path("/")).run("version", seconds=seconds).decode(errors="replace").strip()
    if tuple(map(int, re.findall("[0-9]+", version)[:2])) < OLDEST_GIT:
        yield failed(Message("{version} is too old.", version=version))
        return
    yield ok(verbatim(version))
    try:
        settings_for_reaching("")
    except GitError as error:
        yield warning(
            Message(
                "Its configuration cannot be read, so its credentials and proxies are not used: {detail}",
                detail=error.detail,
            ),
            Message("Correct the file that git names."),
        )


def confinement(seconds: float) -> Iterator[Result]:
    if reason := missing_confinement():
        found = Message("Pages cannot be confined: {reason}.", reason=reason)
        yield Result(CheckStatus.WARNING if settings.ALLOW_UNCONFINED else CheckStatus.FAILED, found)
        return
    profile = load_profile("sphinx")
    page = PageInput(Source("doctor.rst", "Doctor\n======\n"), ENGLISH.code, "")
    with Pipeline(profile, settings.LIMITS) as pipeline:
        failure = pipeline.checker.render(Site(Snapshot(), profile, NO_API_SOURCE), page).failure
    if failure:
        yield Result(CheckStatus.FAILED, failure.message)
    else:
        yield ok(Message("A page was built under Landlock and seccomp."))


def _proxy(names: str, proxy: str, seconds: float) -> Result:
    try:
        address = urlsplit(proxy)
        host, port = address.hostname or "", address.port or _PROXY_PORTS.get(address.scheme)
    except ValueError:
        host, port = "", None
    if not host or not port or address.scheme not in _PROXY_PORTS:
        return failed(Message("{names} is no address that Galley can use.", names=names))
    shown = f"{names} ({address.scheme}://{address.netloc.rpartition('@')[2]})"
    try:
        socket.create_connection((host, port), seconds).close()
    except OSError as error:
        return failed(Message("{name} takes no connection: {error}", name=shown, error=error))
    return ok(Message("{name} takes connections.", name=shown))


def proxies(seconds: float) -> Iterator[Result]:
    variables = proxy_variables()
    for proxy in dict.fromkeys(variables.values()):
        yield _proxy(
            ", ".join(name for name in sorted(variables) if variables[name] == proxy), proxy, seconds
        )
    if not variables:
        yield ok(Message("None is set in the environment."))
    for name in _CERTIFICATE_VARIABLES:
        if (path := os.environ.get(name)) and not os.access(path, os.R_OK):
            yield failed(
                Message("{name} names {path}, which cannot be read.", name=name, path=path),
                Message("Correct or unset {name}.", name=name),
            )
