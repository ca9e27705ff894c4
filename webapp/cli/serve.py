"""`galley serve`"""

import gc
import signal
import socket
import threading
from collections.abc import Callable, Mapping

import click

from webapp.cli.options import data_dir_option, setting_option
from webapp.cli.supervisor import STOP_SIGNALS, Service, stop
from webapp.cli.web import WebServer, announce, bind_option, prepare_to_listen
from webapp.cli.worker import work


def _forget_earlier_workers() -> None:
    """With the embedded broker they can only have been this folder's, and their jobs need not wait."""
    from django.conf import settings

    from webapp.jobs.models import Worker

    if not settings.REDIS_URL:
        Worker.objects.on_this_host().delete()


def run_services(
    listener: socket.socket,
    on_start: Callable[[], None],
    more: Mapping[str, Callable[[], None]] | None = None,
) -> None:
    """The web server, the workers and `more`, each in a process of its own, until a signal stops them."""
    from webapp.preloading import preload

    _forget_earlier_workers()
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    on_start()
    preload()
    gc.freeze()

    def worker(queue: str) -> None:
        listener.close()
        work(queue, beat=queue == "bulk")

    services = [
        Service("interactive worker", lambda: worker("interactive")),
        Service("web server", lambda: WebServer(listener.detach()).run()),
        Service("bulk worker", lambda: worker("bulk")),
        *(Service(name, run) for name, run in (more or {}).items()),
    ]
    try:
        while not stopping.is_set():
            for service in services:
                service.keep_running()
            stopping.wait(0.2)
    finally:
        stop(services)
        _forget_earlier_workers()


@click.command("serve")
@bind_option
@data_dir_option
@setting_option("--repo", "GALLEY_REPO", "URL_OR_PATH", "The paddle project's repository.")
@setting_option("--api-source", "GALLEY_API_SOURCE", "SPEC", "A pip requirement, a wheel, a folder or none.")
def command(bind: tuple[str, int]) -> None:
    """Migrate, then run the web server and workers until stopped."""
    listener = prepare_to_listen(*bind)
    run_services(listener, lambda: announce(bind[0], listener))
