"""The one Celery task, and what a worker does as it starts."""

import logging
import threading
from contextlib import suppress
from typing import Any

from celery.signals import worker_init, worker_ready
from django.conf import settings
from django.db import close_old_connections, connection

from builder.sandbox import missing_confinement
from webapp.celery import app
from webapp.jobs.heartbeat import Heartbeat
from webapp.jobs.messages import wakers
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.scheduler import Scheduler
from webapp.jobs.signals import worker_starting

logger = logging.getLogger(__name__)
_scheduler: Scheduler


def _work() -> None:
    close_old_connections()
    try:
        _scheduler.work()
    except Exception:  # the database is away; the heartbeat looks again
        logger.exception("A thread stopped taking jobs")


@app.task(name="galley.run_job")
def run_job(job_id: int) -> None:
    """The job that the message names need not be the one that is due."""
    logger.debug("Woken for job %s", job_id)
    _work()


@worker_init.connect
def make_scheduler(sender: Any, **_: Any) -> None:
    global _scheduler

    def start_thread() -> None:
        # A pool that is shutting down takes no more work. The threads that run go on with the queue.
        with suppress(RuntimeError):
            sender.pool.apply_async(_work, callback=lambda _: None)

    queue = app.conf.galley_queue
    _scheduler = Scheduler(queue, settings.WORKER_THREADS[queue], start_thread)
    if queue == INTERACTIVE:  # a large build's batches are for every bulk worker
        wakers[queue] = _scheduler.wake_if_quiet


def _warm_up(heartbeat: Heartbeat) -> None:
    worker_starting.send_robust(None, queue=heartbeat.queue)  # logs what fails; each job then says it again
    heartbeat.warm = True
    heartbeat.beat()
    connection.close()


@worker_ready.connect
def start_heartbeat(**_: Any) -> None:
    if reason := missing_confinement():
        logger.warning("Pages are built WITHOUT confinement: %s", reason)
    heartbeat = Heartbeat(app.conf.galley_queue, app.conf.galley_beat, look_for_work=_scheduler.look_for_work)
    threading.Thread(target=heartbeat.keep_beating, daemon=True).start()
    threading.Thread(target=_warm_up, args=(heartbeat,), daemon=True).start()
