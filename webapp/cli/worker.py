"""`galley worker`"""

import os
import warnings

import click
from celery.exceptions import SecurityWarning

from webapp.cli.memory import tune_memory
from webapp.cli.options import data_dir_option, start_django

_BULK_NICENESS = 10  # so that typing stays quick while a large pull request builds


def work(queue: str, beat: bool) -> None:
    from django.conf import settings

    from webapp.celery import app

    app.conf.galley_beat = beat
    tune_memory()
    if queue == "bulk":
        os.nice(_BULK_NICENESS)
        if settings.REDIS_URL:  # its jobs are long, so it leaves the waiting ones to other workers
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
    work(queue, beat)
