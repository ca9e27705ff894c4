"""The embedded broker: a folder for each queue, and a file for each message.

kombu's own filesystem transport names a message before it has written it, and loses some when it is
polled this often.
"""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json


class Channel(virtual.Channel):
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

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for file in self._waiting(queue):
            try:
                text = file.read_text()
                file.unlink()  # succeeds for one reader only
                return json.loads(text)
            except (FileNotFoundError, ValueError):
                continue  # another's, or cut short by a power loss: the sweep sends it again
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"
