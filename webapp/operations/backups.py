"""One file that holds all that cannot be made again: the database, the secret key and kept commits."""

import gzip
import io
import os
import shutil
import sqlite3
import subprocess
import tarfile
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from builder.core.errors import InputError, OperatorError
from builder.core.messages import Message
from webapp.notifications.mailing import drop_unsent
from webapp.storage import COMMITS

_DUMPS = {"sqlite": "database.sqlite3", "postgresql": "database.pgdump"}
_SECRET = "secret-key"


def _postgres(program: str, *arguments: str | Path) -> None:
    database = connection.settings_dict
    names = {"PGHOST": "HOST", "PGPORT": "PORT", "PGUSER": "USER", "PGPASSWORD": "PASSWORD"}
    environment = os.environ | {
        variable: str(database[key]) for variable, key in names.items() if database[key]
    }
    try:
        command = [program, "--dbname", database["NAME"], "--no-owner", "--no-privileges", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        detail = getattr(error, "stderr", "") or error
        raise OperatorError(
            "backup-failed", Message("{program} failed: {detail}", program=program, detail=detail)
        ) from error


def _copy_sqlite(source: Path | str, target: Path | str) -> None:
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)


def _add(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))


def back_up(file: Path) -> None:
    """Safe while Galley runs. The file appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        dump, partial = Path(scratch, _DUMPS[connection.vendor]), Path(scratch, "backup")
        if connection.vendor == "sqlite":
            _copy_sqlite(connection.settings_dict["NAME"], dump)
        else:
            _postgres("pg_dump", "--format=custom", "--exclude-table-data=jobs_worker", "--file", dump)
        partial.touch(mode=0o600)
        with tarfile.open(partial, "w:gz") as archive:
            archive.add(dump, dump.name)
            _add(archive, _SECRET, settings.SECRET_KEY.encode())
            for key in sorted(COMMITS.keys()):
                _add(archive, f"{COMMITS.folder}/{key}", COMMITS.get(key) or b"")
        partial.replace(file)


def _unusable(file: Path, reason: Message) -> InputError:
    return InputError("bad-backup", Message("{file} cannot be restored: {reason}", file=file, reason=reason))


def restore(file: Path) -> bool:
    """Into an empty database. Returns whether the secret key in use is now the backup's."""
    if connection.introspection.table_names():
        raise _unusable(
            file,
            Message(
                "the database is not empty. Restore into a new data folder or database, before starting "
                "Galley."
            ),
        )
    connection.close()
    with tempfile.TemporaryDirectory() as scratch:
        dump, secret = Path(scratch, _DUMPS[connection.vendor]), ""
        try:
            with gzip.open(file) as whole:
                whole.seek(0, os.SEEK_END)  # its checksum is at the end, which tarfile does not read
            with tarfile.open(file) as archive:
                for member in archive:
                    content = archive.extractfile(member) or io.BytesIO()
                    folder, _, key = member.name.partition("/")
                    if member.name == dump.name:
                        with dump.open("wb") as target:
                            shutil.copyfileobj(content, target)
                    elif member.name == _SECRET:
                        secret = content.read().decode()
                    elif folder == COMMITS.folder and key.isalnum():
                        COMMITS.put(key, content.read())
        except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise _unusable(file, Message("it is damaged, or is not a backup.")) from error
        if not dump.exists():
            raise _unusable(file, Message("it holds no {vendor} database.", vendor=connection.vendor))
        if connection.vendor == "sqlite":
            _copy_sqlite(dump, connection.settings_dict["NAME"])
        else:
            _postgres("pg_restore", "--single-transaction", dump)
    drop_unsent()
    kept = settings.DATA_DIR / _SECRET
    if kept.exists() and kept.read_text() == settings.SECRET_KEY:
        kept.write_text(secret)
        return True
    return secret == settings.SECRET_KEY
