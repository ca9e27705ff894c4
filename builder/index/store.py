"""Scans, remembered by blob id."""

from collections.abc import Iterable

from builder.errors import InputError
from builder.index.scan import PageScan, scan_page
from builder.sources.snapshot import Snapshot
from builder.text import Source

# Several versions of a large site. Past it the store starts afresh, which costs one scan of each page.
_MOST_SCANS = 100_000


class ScanStore:
    def __init__(self, page_bytes: int) -> None:
        self._page_bytes = page_bytes
        self._scans: dict[tuple[str, str], PageScan] = {}

    def scans(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, PageScan]:
        if len(self._scans) > _MOST_SCANS:
            self._scans = {}
        known = self._scans
        keys = {path: (snapshot.files[path], path[-2:]) for path in paths}
        missing = list({key: path for path, key in keys.items() if key not in known}.values())
        contents = snapshot.read_blobs([snapshot.files[path] for path in missing], self._page_bytes)
        for path, data in zip(missing, contents, strict=True):
            try:
                known[keys[path]] = scan_page(Source.decode(path, data or b""))
            except InputError:
                known[keys[path]] = PageScan()  # the render says what is wrong
        return {path: known[key] for path, key in keys.items()}
