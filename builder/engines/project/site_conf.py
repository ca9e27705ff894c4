"""How one site is built, and what there is to tell of building it."""

import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from builder.core.errors import OperatorError
from builder.core.messages import Message, sentences
from builder.engines.cache import digest

_LOG_BYTES = 64_000


@dataclass(frozen=True)
class SiteConf:
    """The arguments of a `sphinx-build`. Paths are relative to the repository."""

    conf: str  # such as "docs/conf.py"
    source: str | None = None  # the source folder, if it is not conf.py's
    overrides: Mapping[str, Any] = field(default_factory=dict)  # as with -D, such as {"language": "ja"}

    def as_json(self) -> dict[str, Any]:
        source = posixpath.dirname(self.conf) if self.source is None else self.source
        return {"conf": self.conf, "source": source, "overrides": dict(self.overrides)}

    @property
    def name(self) -> str:
        return digest(json.dumps(self.as_json(), sort_keys=True).encode())[:12]


@dataclass(frozen=True)
class BuildProgress:
    step: str  # "checkout", "configure", "read" or "save"
    log: Path  # Sphinx's output so far
    page: str = ""  # the docname that is being read


def _advice(step: str, conf: str, page: str) -> Message:
    if step == "configure":
        return Message(
            "The build failed while running {conf} and loading its extensions. "
            "Check that the project's environment has everything that they import.",
            conf=conf,
        )
    if step == "read" and page:
        return Message("The build failed while reading the page {page}. Mend it on the branch.", page=page)
    if step == "read":
        return Message(
            "The build failed while reading the pages. Check that sphinx-build works on the branch."
        )
    return Message("The build failed while saving its state. Check the free space in Galley's cache folder.")


class BuildFailed(OperatorError):
    def __init__(self, site_conf: SiteConf, progress: BuildProgress, cause: Message) -> None:
        super().__init__(
            "build-failed", sentences(_advice(progress.step, site_conf.conf, progress.page), cause)
        )
        self.step = progress.step
        with progress.log.open("rb") as file:
            file.seek(max(progress.log.stat().st_size - _LOG_BYTES, 0))
            self.log = file.read(_LOG_BYTES).decode(errors="replace")  # its end
