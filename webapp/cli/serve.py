"""`galley serve`"""

import signal
import threading

import click

from webapp.cli.options import data_dir_option, setting_option
from webapp.cli.supervisor import Service, stop
from webapp.cli.web import announce, bind_option, prepare_to_listen


def _forget_earlier_workers() -> None:
    """With the embedded broker they can only have been this folder's, and their jobs need not wait."""
    from django.conf import settings

    from webapp.jobs.models import Worker

    if not settings.REDIS_URL:
        Worker.objects.on_this_host().delete()


@click.command("serve")
@bind_option
@data_dir_option
@setting_option("--repo", "GALLEY_REPO", "URL_OR_PATH", "The paddle project's repository.")
@setting_option("--api-source", "GALLEY_API_SOURCE", "SPEC", "A pip requirement, a wheel, a folder or none.")
def command(bind: tuple[str, int]) -> None:
    """Migrate, then run the web server and workers until stopped."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    listener = prepare_to_listen(*bind)
    _forget_earlier_workers()
    announce(bind[0], listener)
    services = [
        Service(["worker", "interactive"]),
        Service(["web", "--socket", str(listener.fileno())], (listener.fileno(),)),
        Service(["worker", "bulk", "--beat"]),
    ]
    try:
        while not stopping.is_set():
            for service in services:
                service.keep_running()
            stopping.wait(0.2)
    finally:
        stop(services)
        _forget_earlier_workers()
