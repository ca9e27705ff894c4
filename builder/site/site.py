"""A snapshot read as a documentation site."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.text import Source, format_of
from builder.markup.scan import PageScan
from builder.profiles import Profile
from builder.site.api_source import NO_API_SOURCE, ApiSource
from builder.site.generated import page_generator
from builder.site.inclusions import Inclusions
from builder.site.index import SiteIndex
from builder.site.layout import Layout
from builder.site.navigation import Navigation
from builder.site.scan_store import ScanStore
from builder.sources.snapshot import Snapshot

P = ParamSpec("P")
R = TypeVar("R")

_FEW_PAGES = 100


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
        # The commit that this is a change of, whose code an engine may run. Never a pull request's head.
        self.base: Snapshot | None = None
        self.profile = profile
        self.api = api
        self.limits = limits
        self.layout = Layout(profile, snapshot)
        self._store = store or ScanStore(limits.page_bytes)
        self._indexes: dict[str, SiteIndex] = {}
        self._navigations: dict[str, Navigation] = {}
        self._kept: dict[Hashable, Any] = {}
        self._indexing = threading.Lock()

    @cached_property
    def scans(self) -> dict[str, PageScan]:
        """By path, for every page of every language."""
        return self._store.scans(self.snapshot, self._pages_among(self.snapshot.files))

    @cached_property
    def inclusions(self) -> Inclusions:
        return Inclusions(self.snapshot, self.layout, self.scans, self._store)

    def _pages_among(self, paths: Iterable[str]) -> list[str]:
        folders = tuple(self.layout.folder(language) for language in self.layout.codes)
        return [path for path in paths if path.startswith(folders) and format_of(path)]

    def index(self, language: str) -> SiteIndex:
        """A language that catalogs translate shares its source's."""
        language = self.layout.source.code if self.layout.has_catalogs(language) else language
        with self._indexing:
            if language not in self._indexes:
                self._indexes[language] = SiteIndex(self.layout, language, self.scans, self.scans)
            return self._indexes[language]

    def navigation(self, language: str) -> Navigation:
        if language not in self._navigations:
            self._navigations[language] = Navigation(self.index(language))
        return self._navigations[language]

    def kept(self, key: Hashable, compute: Callable[[], R]) -> R:
        """Something about the whole site, worked out once for all its pages."""
        if key not in self._kept:
            self._kept[key] = compute()
        return cast(R, self._kept[key])

    def derived(self, snapshot: Snapshot, api: ApiSource | None = None) -> "Site":
        """The site of another snapshot, indexed by redoing only the pages in which it differs."""
        site = Site(snapshot, self.profile, api or self.api, self.limits, self._store)
        if site.layout.arrangement != self.layout.arrangement:
            return site
        differences = self.snapshot.files.items() ^ snapshot.files.items()
        changed = site._pages_among({path for path, _blob in differences})
        if "scans" not in vars(self) and len(changed) > max(len(snapshot.files) // 8, _FEW_PAGES):
            return site  # this one would be indexed only to be redone
        site.scans = dict(self.scans)
        for path in changed:
            site.scans.pop(path, None)
        site.scans |= self._store.scans(snapshot, [path for path in changed if path in snapshot.files])
        if len(changed) > max(len(site.scans) // 2, _FEW_PAGES):
            return site  # forgetting them and learning them anew would take longer than starting afresh
        for language in self.layout.written_codes:
            similar = self.index(language)
            site._indexes[language] = SiteIndex(site.layout, language, site.scans, changed, similar)
        return site

    def source(self, path: str) -> Source:
        return self.snapshot.source(path, self.limits.page_bytes)

    def text(self, path: str) -> str:
        """Empty for a file that is missing or cannot be read."""
        with suppress(InputError):
            return self.source(path).text
        return ""

    def overlaid(self, files: Mapping[str, bytes | None]) -> "Site":
        site = self.derived(self.snapshot.overlaid(files))
        site.base = self.base
        return site

    def based_on(self, base: Snapshot) -> "Site":
        """The same site as a change of `base`. The two share their indexes."""
        _ = self.scans
        site = copy(self)
        site.base = base
        return site

    def with_apis(self, api_names: Iterable[str]) -> "Site":
        """The same site with generated pages for APIs that no committed page describes yet."""
        if (generator := page_generator(self.profile)) is None:
            return self
        language, site = generator.language, copy(self)
        index = copy(self.index(language))
        pages = filter(None, (generator.undescribed_page(self.layout, name) for name in api_names))
        more = {self.layout.docname(page.path, language) or "": page for page in pages}
        index.generated = more | index.generated
        site._indexes, site._navigations, site._kept = self._indexes | {language: index}, {}, {}
        return site

    def ask(self, question: Callable[Concatenate["Site", P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """`Ask`, for code that runs beside the site and not in a confined child."""
        return question(self, *args, **kwargs)
