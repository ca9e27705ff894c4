"""The embedded broker: a folder for each queue, and a file for each message.

kombu's own filesystem transport names a message before it has written it, so it loses some, and it can
only poll. Here a sender wakes the workers through a named pipe.
"""

import os
import select
import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

_BELL = "bell"
_POLL_MILLISECONDS = 250
_PAUSE_WHILE_FULL = 0.05


class Channel(virtual.Channel):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.bells: dict[str, int] = {}  # a descriptor for each queue that it reads
        super().__init__(*arguments, **options)

    def _folder(self, queue: str) -> Path:
        return Path(self.connection.client.transport_options["folder"], queue)

    def _waiting(self, queue: str) -> list[Path]:
        folder = self._folder(queue)
        try:
            return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(".json")]  # noqa: PTH208
        except FileNotFoundError:
            return []

    def _put(self, queue: str, message: Any, **_: Any) -> None:
        partial = self._folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}.part"
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(json.dumps(message))
        partial.rename(partial.with_suffix(".json"))
        with suppress(OSError):  # no worker is listening yet, or none has kept up
            bell = os.open(partial.parent / _BELL, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(bell, b"!")
            finally:
                os.close(bell)

    def _listen(self, queue: str) -> None:
        """Called before each look at the folder, so that a later message rings anew."""
        with suppress(OSError):  # it has not rung, or cannot be made: there is still the poll
            if queue in self.bells and not os.fstat(self.bells[queue]).st_nlink:  # the folder was cleared
                os.close(self.bells.pop(queue))
            if queue not in self.bells:
                with suppress(FileExistsError):
                    self._folder(queue).mkdir(parents=True, exist_ok=True)
                    os.mkfifo(self._folder(queue) / _BELL)
                # For writing too, or it would read as ended whenever no sender has it open.
                self.bells[queue] = os.open(self._folder(queue) / _BELL, os.O_RDWR | os.O_NONBLOCK)
            os.read(self.bells[queue], select.PIPE_BUF)

    def close(self) -> None:
        super().close()
        while self.bells:
            os.close(self.bells.popitem()[1])

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        self._listen(queue)
        for file in self._waiting(queue):
            try:
                text = file.read_text()
                file.unlink()  # succeeds for one reader only
                return json.loads(text)
            except (FileNotFoundError, ValueError):
                continue  # another's, or cut short by a power loss: workers find its job anyway
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"
    cycle: Any
    channels: Any

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        started = time.monotonic()
        while timeout is None or time.monotonic() - started <= timeout:
            with suppress(Empty):
                return self.cycle.get(self._deliver, timeout=timeout)
            if not all(channel.qos.can_consume() for channel in self.channels):
                # Celery acknowledges messages, and so makes room for more, only between these calls.
                time.sleep(_PAUSE_WHILE_FULL)
                break
            bells = select.poll()
            for channel in self.channels:
                for bell in channel.bells.values():
                    bells.register(bell, select.POLLIN)
            bells.poll(_POLL_MILLISECONDS)
        raise TimeoutError
