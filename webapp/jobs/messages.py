"""Wake a worker through the broker. Workers also look for jobs by themselves, so a failure only delays."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from kombu.exceptions import OperationalError
from redis import RedisError

from webapp.celery import app

logger = logging.getLogger(__name__)
_SECONDS_BEFORE_ANOTHER_TRY = 10  # or every request would wait for a hung broker's time-out
_failed_at = float("-inf")
# For the queue of a worker in this process: starts one of its threads, or says that it has none to spare.
wakers: dict[str, Callable[[], bool]] = {}


def announce(job_id: int, queue: str) -> None:
    """A worker keeps its own next steps while it has room, since it has their sites warm."""
    global _failed_at
    if queue in wakers and wakers[queue]():
        return
    if time.monotonic() - _failed_at < _SECONDS_BEFORE_ANOTHER_TRY:
        return
    try:
        app.send_task("galley.run_job", (job_id,), queue=queue)
    except (OperationalError, RedisError, OSError) as error:
        _failed_at = time.monotonic()
        logger.warning("The broker did not take job %s, which will start a little later: %s", job_id, error)


def broker_trouble() -> str:
    """Why Redis does not answer, or "". The embedded broker is a folder, and has nothing to ask."""
    if not settings.REDIS_URL:
        return ""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0).default_channel.client.ping()
    except (OperationalError, RedisError, OSError) as error:
        return str(error) or type(error).__name__
    return ""
