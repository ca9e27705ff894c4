"""How one site is built, and what there is to tell of building it."""

import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from builder.core.errors import OperatorError
from builder.core.messages import Message, sentences
from builder.engines.cache import digest
from builder.site.detection import Edition

_LOG_BYTES = 64_000


@dataclass(frozen=True)
class SiteConf:
    """The arguments of a `sphinx-build`. Paths are relative to the repository."""

    conf: str  # such as "docs/conf.py"
    source: str | None = None  # the source folder, if it is not conf.py's
    overrides: Mapping[str, Any] = field(default_factory=dict)  # as with -D, such as {"language": "ja"}
    is_translated: bool = False  # by gettext catalogs
    # What runs before it: each is a folder and `sphinx-apidoc`'s arguments.
    apidoc_runs: tuple[tuple[str, ...], ...] = ()

    def translated(self, edition: Edition) -> "SiteConf":
        """The same site in a language that has catalogs."""
        assert edition.catalogs
        told: dict[str, Any] = {"language": edition.language.locale, "gettext_auto_build": True}
        if edition.catalogs.locale_dirs:
            told["locale_dirs"] = list(edition.catalogs.locale_dirs)
        if edition.catalogs.overrides_compact:
            told["gettext_compact"] = edition.catalogs.compact
        return replace(self, overrides={**self.overrides, **told}, is_translated=True)

    def as_json(self) -> dict[str, Any]:
        source = posixpath.dirname(self.conf) if self.source is None else self.source
        arguments = {"conf": self.conf, "source": source, "overrides": dict(self.overrides)}
        optional = {"is_translated": self.is_translated, "apidoc_runs": self.apidoc_runs}
        return arguments | {name: value for name, value in optional.items() if value}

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
