"""A repository that holds only catalogs, read together with the repository that it translates."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from builder.core.errors import GalleyError, OperatorError
from builder.core.messages import Message
from builder.sources.mirror import Mirror
from builder.sources.snapshot import Snapshot

# Sphinx reads catalogs only from `LANGUAGE/LC_MESSAGES`, so each is linked there under this folder.
LINKED_LOCALES = ".galley-locales/"
_IN_LOCALE_FOLDER = re.compile(r"(?:.*/)?([^/]+)/LC_MESSAGES/(.+)")
_LANGUAGE_HEADER = re.compile(rb'^"Language: *([A-Za-z0-9_@-]{2,20}) *\\n"', re.MULTILINE)
_CATALOGS_SAMPLED = 9
_LARGEST_READ = 4_000_000
_SECONDS_BETWEEN_FETCHES = 600


def _language_of(catalogs: Snapshot, paths: Sequence[str]) -> str | None:
    """By the headers of a few, since a single one may be wrong or empty."""
    sample = paths[:: max(len(paths) // _CATALOGS_SAMPLED, 1)]
    contents = catalogs.read_blobs([catalogs.files[path] for path in sample], _LARGEST_READ)
    named = Counter(found[1].decode() for data in contents if (found := _LANGUAGE_HEADER.search(data or b"")))
    return next((name.replace("-", "_") for name, _count in named.most_common(1)), None)


def _links(catalogs: Snapshot, paths: Sequence[str]) -> dict[str, str]:
    """The catalogs' own paths, by those at which Sphinx finds them."""
    if placed := [found for path in paths if (found := _IN_LOCALE_FOLDER.fullmatch(path))]:
        return {f"{LINKED_LOCALES}{each[1]}/LC_MESSAGES/{each[2]}": each[0] for each in placed}
    # As in Python's translations, the repository is itself one language's `LC_MESSAGES`.
    language = _language_of(catalogs, paths)
    return {f"{LINKED_LOCALES}{language}/LC_MESSAGES/{path}": path for path in paths} if language else {}


def with_sources(catalogs: Snapshot, sources: Snapshot) -> Snapshot:
    """The sources, with the other's catalogs at their own paths. Nothing else of that one is used."""
    paths = sorted(path for path in catalogs.files if path.endswith(".po"))
    links = _links(catalogs, paths)
    own = {path: catalogs.files[path] for path in paths}
    own |= {link: own[path] for link, path in links.items()}
    blobs = set(own.values())

    def read_blobs(ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
        wanted = [each for each in ids if each in blobs]
        found = dict(zip(wanted, catalogs.read_blobs(wanted, limit), strict=True)) if wanted else {}
        rest = iter(sources.read_blobs([each for each in ids if each not in blobs], limit))
        return (found[each] if each in blobs else next(rest) for each in ids)

    real_paths = {**sources.real_paths, **links}
    return Snapshot({**sources.files, **own}, read_blobs, sources.broken_links, sources.has_links, real_paths)


class SourceBranch:
    """The branch whose pages the catalogs translate. With no `name`, it is the default one."""

    def __init__(self, mirror: Mirror, name: str) -> None:
        self.mirror, self._name = mirror, name
        self._next_fetch = 0.0
        self._snapshot = lru_cache(2)(mirror.snapshot)

    def tip(self) -> str:
        """It is fetched now and then. While its repository cannot be reached, the last known one serves."""
        if time.monotonic() >= self._next_fetch:
            if self.mirror.exists:
                with suppress(GalleyError):
                    self.mirror.fetch_branches()
            self.mirror.ensure()
            self._next_fetch = time.monotonic() + _SECONDS_BETWEEN_FETCHES
        if not self._name:
            return self.mirror.default_head()[1]
        if commit := self.mirror.branches().get(self._name):
            return commit
        said = Message("The repository of the sources has no branch {name}.", name=self._name)
        raise OperatorError("unknown-branch", said)

    def under(self, catalogs: Snapshot, commit: str = "") -> Snapshot:
        """One of its commits, by default the tip, with a commit of the catalogs' repository."""
        commit = commit or self.tip()
        self.mirror.require(commit)
        return with_sources(catalogs, self._snapshot(commit))
