"""The stale passages of a site's translations, from its repository's history."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from builder.compare.copy_edits import only_tidies
from builder.compare.passages import Passage, passages_of
from builder.compare.staleness import StalePassage, stale_passages
from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from builder.core.text import Source
from builder.engines.cache import Store, builder_version, digest
from builder.site.site import Site
from builder.sources.git import Repository
from builder.sources.history import Commit, Version, page_histories

_TEXT_READ = 2 * MEGABYTE  # of one page's versions, newest first; the last one read stands for all before it
_UNCOMMITTED = Commit("", "", "")


@dataclass(frozen=True)
class Stale:
    passage: StalePassage
    commit: Commit  # that made it stale


_STORED = TypeAdapter(list[Stale])


class StalePages:
    """For pairs of files, each given as the source's path and the translation's.

    `site` is `commit` of `repository`, perhaps with files laid over it.
    """

    def __init__(self, site: Site, repository: Repository, commit: str, store: Store | None = None) -> None:
        self._site, self._repository, self._commit, self._store = site, repository, commit, store

    def find(self, pairs: Collection[tuple[str, str]]) -> Iterator[list[Stale]]:
        """For each pair in turn. The log is read once for them all."""
        snapshot = self._site.snapshot
        paths = {snapshot.real_path(path) for pair in pairs for path in pair}
        histories = page_histories(self._repository, self._commit, paths)
        for path, versions in histories.items():
            if not versions or versions[-1].blob != snapshot.files[path]:
                versions.append(Version(snapshot.files[path], path, _UNCOMMITTED, 0))
        for source, translation in pairs:
            ours, theirs = (histories[snapshot.real_path(path)] for path in (source, translation))
            if ours[-1].order <= theirs[0].order or ours[-1].blob == theirs[-1].blob:
                yield []
            else:
                yield self._remembered((source, translation), ours, theirs)

    def _remembered(self, pair: tuple[str, str], ours: list[Version], theirs: list[Version]) -> list[Stale]:
        # Orders count back from the newest commit, so the key has only their sequence.
        events = sorted(
            (each.order, side, each.blob, each.commit.id) for side in (0, 1) for each in (ours, theirs)[side]
        )
        codes = [self._site.layout.language(path) for path in pair]
        key = digest(f"stale {builder_version()} {pair} {codes} {[each[1:] for each in events]}".encode())
        with suppress(ValidationError):
            return _STORED.validate_json((self._store and self._store.get(key)) or b"")
        found = self._compared(codes, ours, theirs)
        if self._store:
            self._store.put(key, _STORED.dump_json(found))
        return found

    def _compared(self, codes: Sequence[str], ours: list[Version], theirs: list[Version]) -> list[Stale]:
        # What the source went through before it was first translated is of no account.
        first = max((at for at, each in enumerate(ours) if each.order <= theirs[0].order), default=0)
        source, translation = self._read(ours[first:]), self._read(theirs)
        if not source or not translation:
            return []
        languages = self._site.layout.named(codes[0]), self._site.layout.named(codes[1])
        commits = {each.order: each.commit for each in ours}
        tidying = {order for order, commit in commits.items() if only_tidies(commit.subject)}
        found = stale_passages(source, translation, languages, tidying)
        return [Stale(each, commits[each.order]) for each in found]

    def _read(self, versions: list[Version]) -> list[tuple[int, list[Passage]]]:
        """Those that can be read, and none if the newest cannot: its render says why."""
        read: list[tuple[int, list[Passage]]] = []
        size = 0
        for version in reversed(versions):
            [data] = self._site.snapshot.read_blobs([version.blob], self._site.limits.page_bytes)
            with suppress(InputError):
                if data is not None:
                    read.append((version.order, passages_of(Source.decode(version.path, data))))
                    size += len(data)
            if not read or size > _TEXT_READ:
                break
        return read[::-1]


def file_pairs(site: Site) -> list[tuple[str, str]]:
    """Each committed translation, after the path of the page that it translates."""
    layout = site.layout
    paths = {path for each in layout.translations for path in site.index(each.code).documents.values()}
    translations = sorted(path for path in paths if layout.language(path) != layout.source.code)
    return [(twin, path) for path in translations if (twin := layout.twin(path, layout.source.code))]
