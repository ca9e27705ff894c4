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
        yield ok(f"Embedded, in {folder}.", f"内置，位于 {folder}。")
    elif trouble := broker_trouble():
        yield failed(f"Redis does not answer: {trouble}", f"Redis 没有响应：{trouble}")
    else:
        yield ok("Redis answers.", "Redis 响应正常。")


def database(seconds: float) -> Iterator[Result]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite" and (
            state := cursor.execute("PRAGMA quick_check(1)").fetchone()
        ) != ("ok",):
            yield failed(f"The SQLite file is damaged: {state[0]}", f"SQLite 文件已损坏：{state[0]}")
            return
    name = connection.display_name
    if is_migrated():
        yield ok(f"{name} answers, and is up to date.", f"{name} 响应正常，且已是最新结构。")
    else:
        yield ok(
            f"{name} answers. The next start will migrate it.", f"{name} 响应正常，下次启动时将自动迁移。"
        )


def workers(seconds: float) -> Iterator[Result]:
    alive = set(Worker.objects.alive().values_list("queue", flat=True)) if is_migrated() else set()
    if not alive:
        yield warning("None is running.", "没有正在运行的工作进程。")
    elif missing := next((queue for queue in (INTERACTIVE, BULK) if queue not in alive), None):
        yield failed(f"The {missing} queue has none.", f"{missing} 队列没有工作进程。")
    else:
        yield ok("Both queues have one.", "两个队列都有工作进程。")


def _quota() -> Iterator[Result]:
    if (quota := settings.INSTANCE_QUOTA_BYTES) and is_migrated():
        used = stored_bytes()
        share = f"{used / MEGABYTE:.0f} / {quota / MEGABYTE:.0f} MB"
        words = f"Pastes, drafts and comments take {share}.", f"粘贴内容、草稿和评论已占用 {share}。"
        remedy = Message("Raise GALLEY_INSTANCE_QUOTA_MB.", "请调高 GALLEY_INSTANCE_QUOTA_MB。")
        yield warning(*words, remedy) if used > _NEARLY_FULL * quota else ok(*words)


def storage(seconds: float) -> Iterator[Result]:
    mark = secrets.token_hex(8)
    name = default_storage.save(f"doctor-{mark}", ContentFile(mark.encode()))
    try:
        with default_storage.open(name) as file:
            if file.read() != mark.encode():
                yield failed("A file came back changed.", "读回的文件与写入的不一致。")
                return
    finally:
        default_storage.delete(name)
    for folder in (settings.CACHE_DIR, Path(tempfile.gettempdir())):
        _try_writing(folder)
        if (free := shutil.disk_usage(folder).free) < _LITTLE_ROOM:
            yield warning(
                f"{folder} has {free // MEGABYTE} MB free.", f"{folder} 仅剩 {free // MEGABYTE} MB。"
            )
    yield ok("A file was written, read and deleted.", "文件的写入、读取和删除均正常。")
    yield from _quota()
