"""Checks of the machine itself: git, confinement and proxies."""

import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.proxies import proxy_variables
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.engines.builtin.renderer import Renderer
from builder.plugins.docstrings import NO_API_SOURCE
from builder.profiles import LANGUAGES, load_profile
from builder.sandbox.confinement import missing_confinement
from builder.site.site import Site
from builder.sources.git import GitError, Repository
from builder.sources.git_environment import OLDEST_GIT
from builder.sources.remote import settings_for_reaching
from builder.sources.snapshot import Snapshot
from webapp.operations.doctor.examination import Result, Status, failed, ok, warning

_PROXY_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")


def git(seconds: float) -> Iterator[Result]:
    version = Repository(Path("/")).run("version", seconds=seconds).decode(errors="replace").strip()
    if tuple(map(int, re.findall("[0-9]+", version)[:2])) < OLDEST_GIT:
        yield failed(f"{version} is too old.", f"{version} 版本过低。")
        return
    yield ok(version, version)
    try:
        settings_for_reaching("")
    except GitError as error:
        yield warning(
            f"Its configuration cannot be read, so its credentials and proxies are not used: {error.detail}",
            f"无法读取 git 配置，其中的凭据和代理不会生效：{error.detail}",
            Message("Correct the file that git names.", "请修正 git 指出的文件。"),
        )


def confinement(seconds: float) -> Iterator[Result]:
    if reason := missing_confinement():
        found = Message(f"Pages cannot be confined: {reason}.", f"无法隔离页面：{reason}。")
        yield Result(Status.WARNING if settings.ALLOW_UNCONFINED else Status.FAILED, found)
        return
    profile = load_profile("sphinx")
    page = PageInput(Source("doctor.rst", "Doctor\n======\n"), LANGUAGES[0], "")
    with Renderer(profile, settings.LIMITS) as renderer:
        failure = renderer.run(Site(Snapshot(), profile, NO_API_SOURCE), Work.RENDER, page).failure
    if failure:
        yield Result(Status.FAILED, failure.message)
    else:
        yield ok(
            "A page was built under Landlock and seccomp.", "已在 Landlock 和 seccomp 的隔离下构建页面。"
        )


def _proxy(names: str, proxy: str, seconds: float) -> Result:
    try:
        address = urlsplit(proxy)
        host, port = address.hostname or "", address.port or _PROXY_PORTS.get(address.scheme)
    except ValueError:
        host, port = "", None
    if not host or not port or address.scheme not in _PROXY_PORTS:
        return failed(f"{names} is no address that Galley can use.", f"{names} 不是 Galley 可用的地址。")
    shown = f"{names} ({address.scheme}://{address.netloc.rpartition('@')[2]})"
    try:
        socket.create_connection((host, port), seconds).close()
    except OSError as error:
        return failed(f"{shown} takes no connection: {error}", f"无法连接 {shown}：{error}")
    return ok(f"{shown} takes connections.", f"{shown} 可以连接。")


def proxies(seconds: float) -> Iterator[Result]:
    variables = proxy_variables()
    for proxy in dict.fromkeys(variables.values()):
        yield _proxy(
            ", ".join(name for name in sorted(variables) if variables[name] == proxy), proxy, seconds
        )
    if not variables:
        yield ok("None is set in the environment.", "环境变量中未设置代理。")
    for name in _CERTIFICATE_VARIABLES:
        if (path := os.environ.get(name)) and not os.access(path, os.R_OK):
            yield failed(
                f"{name} names {path}, which cannot be read.",
                f"无法读取 {name} 指定的 {path}。",
                Message(f"Correct or unset {name}.", f"请修正或取消 {name}。"),
            )
