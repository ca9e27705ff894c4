"""The one Celery task, and what a worker does as it starts."""

import logging
import threading
from typing import Any

from celery.signals import worker_ready
from django.db import close_old_connections, connection

from builder.render.confinement import missing_confinement
from webapp.celery import app
from webapp.jobs.heartbeat import Heartbeat
from webapp.jobs.queue import execute
from webapp.jobs.signals import worker_starting

logger = logging.getLogger(__name__)


@app.task(name="galley.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    execute(job_id)


def _warm_up(heartbeat: Heartbeat) -> None:
    worker_starting.send_robust(None, queue=heartbeat.queue)  # logs what fails; each job then says it again
    heartbeat.warm = True
    heartbeat.beat()
    connection.close()


@worker_ready.connect
def start_heartbeat(**_: Any) -> None:
    [queue] = app.amqp.queues.consume_from
    if reason := missing_confinement():
        logger.warning("Pages are built WITHOUT confinement: %s", reason)
    heartbeat = Heartbeat(queue, ticking=app.conf.get("galley_beat", False))
    threading.Thread(target=heartbeat.keep_beating, daemon=True).start()
    threading.Thread(target=_warm_up, args=(heartbeat,), daemon=True).start()
