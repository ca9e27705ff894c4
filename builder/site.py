"""A snapshot read as a documentation site."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Concatenate

from builder.apidoc import NO_API_SOURCE, ApiSource
from builder.index.scan import PageScan
from builder.index.site_index import SiteIndex
from builder.index.store import ScanStore
from builder.limits import Limits
from builder.profiles import LANGUAGES, Profile
from builder.profiles.layout import Layout
from builder.questions import P, R
from builder.sources.snapshot import Snapshot
from builder.text import Source, format_of


class Site:
    def __init__(
        self,
        snapshot: Snapshot,
        profile: Profile,
        api: ApiSource = NO_API_SOURCE,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
        store: ScanStore | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.profile = profile
        self.api = api
        self.limits = limits
        self.layout = Layout(profile, snapshot.files)
        self._store = store or ScanStore(limits.page_bytes)

    @cached_property
    def scans(self) -> dict[str, PageScan]:
        """By path, for every page of either language."""
        folders = tuple(self.layout.folder(language) for language in LANGUAGES)
        pages = (path for path in self.snapshot.files if path.startswith(folders) and format_of(path))
        return self._store.scans(self.snapshot, pages)

    @cached_property
    def _indexes(self) -> dict[str, SiteIndex]:
        return {language: SiteIndex(self.layout, language, self.scans) for language in LANGUAGES}

    def index(self, language: str) -> SiteIndex:
        return self._indexes[language]

    def source(self, path: str) -> Source:
        return self.snapshot.source(path, self.limits.page_bytes)

    def overlaid(self, files: Mapping[str, bytes | None]) -> "Site":
        return Site(self.snapshot.overlaid(files), self.profile, self.api, self.limits, self._store)

    def ask(self, question: Callable[Concatenate["Site", P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """`Ask`, for code that runs beside the site and not in a confined child."""
        return question(self, *args, **kwargs)
