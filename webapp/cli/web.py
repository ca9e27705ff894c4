"""`galley web`"""

import gc
import ipaddress
import os
import socket
from typing import Any
from urllib.parse import urlsplit

import click
from gunicorn.app.base import BaseApplication

from webapp.cli.memory import give_back_freed_memory, share_one_heap
from webapp.cli.options import data_dir_option, require_confinement, start_django

_EVERYWHERE = ("0.0.0.0", "[::]")
_THREADS = 16  # most of them only wait for a worker


def _address(context: click.Context, option: click.Parameter, value: str) -> tuple[str, int]:
    host, _, port = value.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise click.BadParameter("give HOST:PORT, such as 127.0.0.1:8000")
    return host, int(port)


bind_option = click.option(
    "--bind",
    default="127.0.0.1:8000",
    envvar="GALLEY_BIND",
    metavar="HOST:PORT",
    callback=_address,
    show_default=True,
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def prepare_to_listen(host: str, port: int) -> socket.socket:
    """Start Django for this address, refusing a public one where pages cannot be confined."""
    everywhere = host in _EVERYWHERE and not os.environ.get("GALLEY_PUBLIC_URL")
    os.environ.setdefault("GALLEY_ALLOWED_HOSTS", "*" if everywhere else host)
    start_django(migrate=True)
    from django.conf import settings

    # Behind a proxy, a loopback address is public too.
    if not (is_loopback(host) and is_loopback(urlsplit(settings.PUBLIC_URL).hostname or host)):
        require_confinement("Galley serves this machine only")
    return listen(host, port)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try --bind."
        ) from error
    # gunicorn sets it too, but a client that connects before it is up would wait 40 ms for every answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def announce(host: str, listener: socket.socket) -> None:
    from django.conf import settings
    from django.db import connections

    from webapp.previews.projects import install_built_in_projects
    from webapp.signals import serving

    install_built_in_projects()
    shown = "localhost" if host in _EVERYWHERE else host
    url = settings.PUBLIC_URL or f"http://{shown}:{listener.getsockname()[1]}"
    click.echo(f"Galley is at {url}/ (data in {settings.DATA_DIR}). Ctrl-C stops it.")
    serving.send(None, url=url)
    connections.close_all()


class WebServer(BaseApplication):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        from django.conf import settings

        options = {
            "bind": f"fd://{self._descriptor}",
            "proc_name": "galley",
            "workers": settings.WEB_PROCESSES,
            "threads": _THREADS,
            "preload_app": True,
            "keepalive": 75,  # longer than clients and proxies wait, so that they close first
            "graceful_timeout": 2,
            "loglevel": "warning",
            "post_fork": lambda _server, _worker: give_back_freed_memory(),
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from webapp.wsgi import application

        share_one_heap()
        gc.freeze()
        return application


@click.command("web")
@bind_option
@data_dir_option
def command(bind: tuple[str, int]) -> None:
    """Migrate, then run the web server alone."""
    listener = prepare_to_listen(*bind)
    announce(bind[0], listener)
    from webapp.preloading import preload

    preload()
    WebServer(listener.detach()).run()
