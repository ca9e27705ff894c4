"""A background process says that it is alive, and looks after the jobs of those that are not."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from builder.sandbox import missing_confinement
from webapp.jobs.models import BULK, Worker
from webapp.jobs.queue import worker_name
from webapp.jobs.signals import worker_ticked
from webapp.jobs.sweep import sweep

logger = logging.getLogger(__name__)
_BEATS_PER_SILENCE = 8


@dataclass
class Heartbeat:
    queue: str
    ticking: bool  # whether it also queues periodic work
    warm: bool = False
    look_for_work: Callable[[], None] | None = None

    def beat(self) -> None:
        facts = {"queue": self.queue, "warm": self.warm, "missing_confinement": missing_confinement() or ""}
        Worker.objects.update_or_create(name=worker_name(), defaults=facts | {"seen_at": timezone.now()})

    def keep_beating(self) -> None:
        # After an outage of the database every worker looks dead, until each has had time to report.
        sweep_from = time.monotonic()
        pause = settings.WORKER_SILENCE_SECONDS / _BEATS_PER_SILENCE
        while True:
            try:
                close_old_connections()
                self.beat()
                if time.monotonic() >= sweep_from:
                    sweep()
                if self.look_for_work:
                    self.look_for_work()
                if self.ticking:
                    worker_ticked.send_robust(None, queue=BULK)
            except Exception as error:
                logger.warning("The heartbeat failed: %r", error)
                sweep_from = time.monotonic() + 3 * pause
            time.sleep(pause)
