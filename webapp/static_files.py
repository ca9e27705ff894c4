"""Let browsers keep scripts and styles, and not ask for some fifty of them again on every page.

A file's address carries a digest of them all. Scripts import each other by their plain addresses, which
an import map leads to these.
"""

import base64
import hashlib
import json
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest
from django.templatetags.static import static
from whitenoise.middleware import WhiteNoiseMiddleware

_IMPORT = re.compile(r'^import (?:[^;"]+ from )?"(\.[^"]+)";', re.MULTILINE)
_OF_A_MODULE = re.compile("^(?:import|export) ", re.MULTILINE)
_FOREVER = "max-age=31536000, public, immutable"


@cache
def _files() -> dict[str, str]:
    """Where each of Galley's own is, by its name."""
    found = {name: storage.path(name) for finder in get_finders() for name, storage in finder.list([])}
    return {name: found[name] for name in sorted(found) if not name.startswith(("ninja/", "account/"))}


@cache
def version() -> str:
    digest = hashlib.sha256()
    for name, path in _files().items():
        digest.update(name.encode() + b"\0" + Path(path).read_bytes())
    return digest.hexdigest()[:10]


def names_in(*folders: str) -> list[str]:
    """Of their scripts and styles."""
    return [name for name in _files() if name.partition("/")[0] in folders and name.endswith((".js", ".css"))]


def is_module(name: str) -> bool:
    return name.endswith(".js") and bool(_OF_A_MODULE.search(Path(_files()[name]).read_text("utf-8")))


def imported_by(*scripts: str) -> list[str]:
    """Directly or through others."""
    names = list(scripts)
    for name in names:  # which grows meanwhile
        found = _IMPORT.findall(Path(_files()[name]).read_text("utf-8"))
        imported = (posixpath.normpath(posixpath.join(name, "..", each)) for each in found)
        names += [each for each in dict.fromkeys(imported) if each not in names]
    return names[len(scripts) :]


@cache
def import_map() -> str:
    imports = {settings.STATIC_URL + name: static(name) for name in _files() if name.endswith(".js")}
    return json.dumps({"imports": imports}, separators=(",", ":"))


@cache
def import_map_source() -> str:
    """What a content security policy calls it. It has to stand in the page itself."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(import_map().encode()).digest()).decode()}'"


class VersionedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return f"{super().url(name)}?v={version()}" if name in _files() else super().url(name)


class StaticFiles(WhiteNoiseMiddleware):
    """Another release's version, as asked for during an upgrade, is answered but not kept."""

    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> Any:
        response = WhiteNoiseMiddleware.serve(static_file, request)
        if request.GET.get("v") == version() and not settings.DEBUG:
            response["Cache-Control"] = _FOREVER
        return response
