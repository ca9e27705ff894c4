"""The one Celery task, and a worker's heartbeat."""

import logging
import threading
import time
from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.db import close_old_connections, connection
from django.utils import timezone

from builder.render.confinement import missing_confinement
from webapp.celery import app
from webapp.jobs.models import Worker
from webapp.jobs.queue import WORKER_NAME, execute
from webapp.jobs.signals import worker_starting, worker_ticked
from webapp.jobs.sweep import sweep

logger = logging.getLogger(__name__)
_BEATS_PER_SILENCE = 8
_warm = threading.Event()


@app.task(name="galley.run_job")
def run_job(job_id: int) -> None:
    execute(job_id)


def _beat(queue: str) -> None:
    facts = {"queue": queue, "warm": _warm.is_set(), "missing_confinement": missing_confinement() or ""}
    Worker.objects.update_or_create(name=WORKER_NAME, defaults=facts | {"seen_at": timezone.now()})


def _keep_beating(queue: str) -> None:
    while True:
        time.sleep(settings.WORKER_SILENCE_SECONDS / _BEATS_PER_SILENCE)
        try:
            close_old_connections()
            _beat(queue)
            sweep()
            worker_ticked.send(None, queue=queue)
        except Exception:
            logger.exception("The heartbeat failed")


def _warm_up(queue: str) -> None:
    worker_starting.send_robust(None, queue=queue)  # logs what fails; each job then says it again
    _warm.set()
    _beat(queue)
    connection.close()


@worker_ready.connect
def start_heartbeat(**_: Any) -> None:
    [queue] = app.amqp.queues.consume_from
    if reason := missing_confinement():
        logger.warning("Pages are built WITHOUT confinement: %s", reason)
    _beat(queue)
    for work in (_warm_up, _keep_beating):
        threading.Thread(target=work, args=(queue,), daemon=True).start()
