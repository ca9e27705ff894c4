"""`galley worker`"""

import os
import sys
import warnings

import click
from celery.exceptions import SecurityWarning

from webapp.cli.memory import give_back_freed_memory, share_one_heap
from webapp.cli.options import data_dir_option, require_confinement, start_django

# A quick job waits this long for a computing thread after each query or read. Python's default is 5 ms.
_SWITCH_SECONDS = 0.001


def work(queue: str, beat: bool) -> None:
    from django.conf import settings

    from webapp.celery import app

    app.conf.galley_queue, app.conf.galley_beat = queue, beat
    sys.setswitchinterval(_SWITCH_SECONDS)
    share_one_heap()
    give_back_freed_memory()
    if queue == "bulk":
        os.nice(settings.LIMITS.background_niceness)  # so that typing stays quick during a large build
        # Its jobs are long, so it leaves the messages to other workers.
        app.conf.update(CELERY_WORKER_PREFETCH_MULTIPLIER=1)
    # Celery warns root about pickle, which Galley never accepts.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    worker = app.Worker(
        hostname=f"{queue}@%h",
        queues=[queue],
        pool_cls="threads",
        concurrency=settings.WORKER_THREADS[queue],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
        redirect_stdouts=False,
    )
    worker.start()


@click.command("worker")
@click.argument("queue", type=click.Choice(["interactive", "bulk"]))
@click.option("--beat", is_flag=True, help="Also do what galley beat does.")
@data_dir_option
def command(queue: str, beat: bool) -> None:
    """Run one Celery worker."""
    start_django()
    require_confinement("this worker will build none")
    work(queue, beat)
