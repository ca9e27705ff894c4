"""Checks of what Galley's processes share: the broker, the database and the storage."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from webapp.jobs.messages import broker_trouble
from webapp.jobs.models import BULK, INTERACTIVE, Worker
from webapp.operations.doctor.examination import Result, failed, ok, warning
from webapp.quotas.ledger import stored_bytes

_LITTLE_ROOM = 200 * MEGABYTE
_NEARLY_FULL = 0.8


def is_migrated() -> bool:
    """Also false for a database that cannot be reached, which is the `database` check's to report."""
    try:
        executor = MigrationExecutor(connection)
        return not executor.migration_plan(executor.loader.graph.leaf_nodes())
    except DatabaseError:
        return False


def _try_writing(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(b"doctor")


def broker(seconds: float) -> Iterator[Result]:
    if not settings.REDIS_URL:
        folder = Path(str(settings.CELERY_BROKER_TRANSPORT_OPTIONS["folder"]))
        _try_writing(folder)
        yield ok(Message("Embedded, in {folder}.", folder=folder))
    elif trouble := broker_trouble():
        yield failed(Message("Redis does not answer: {trouble}", trouble=trouble))
    else:
        yield ok(Message("Redis answers."))


def database(seconds: float) -> Iterator[Result]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite" and (
            state := cursor.execute("PRAGMA quick_check(1)").fetchone()
        ) != ("ok",):
            yield failed(Message("The SQLite file is damaged: {state}", state=state[0]))
            return
    name = connection.display_name
    if is_migrated():
        yield ok(Message("{name} answers, and is up to date.", name=name))
    else:
        yield ok(Message("{name} answers. The next start will migrate it.", name=name))


def workers(seconds: float) -> Iterator[Result]:
    alive = set(Worker.objects.alive().values_list("queue", flat=True)) if is_migrated() else set()
    if not alive:
        yield warning(Message("None is running."))
    elif missing := next((queue for queue in (INTERACTIVE, BULK) if queue not in alive), None):
        yield failed(Message("The {missing} queue has none.", missing=missing))
    else:
        yield ok(Message("Both queues have one."))


def _quota() -> Iterator[Result]:
    if (quota := settings.INSTANCE_QUOTA_BYTES) and is_migrated():
        used = stored_bytes()
        share = f"{used / MEGABYTE:.0f} / {quota / MEGABYTE:.0f} MB"
        words = Message("Pastes, drafts and comments take {share}.", share=share)
        remedy = Message("Raise GALLEY_INSTANCE_QUOTA_MB.")
        yield warning(words, remedy) if used > _NEARLY_FULL * quota else ok(words)


def storage(seconds: float) -> Iterator[Result]:
    mark = secrets.token_hex(8)
    name = default_storage.save(f"doctor-{mark}", ContentFile(mark.encode()))
    try:
        with default_storage.open(name) as file:
            if file.read() != mark.encode():
                yield failed(Message("A file came back changed."))
                return
    finally:
        default_storage.delete(name)
    for folder in (settings.CACHE_DIR, Path(tempfile.gettempdir())):
        _try_writing(folder)
        if (free := shutil.disk_usage(folder).free) < _LITTLE_ROOM:
            yield warning(
                Message("{folder} has {megabytes} MB free.", folder=folder, megabytes=free // MEGABYTE)
            )
    yield ok(Message("A file was written, read and deleted."))
    yield from _quota()
