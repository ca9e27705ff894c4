"""Scans, remembered by blob id for as long as some site has them."""

from collections.abc import Iterable
from weakref import WeakValueDictionary

from builder.core.errors import InputError
from builder.core.text import Source
from builder.markup.scan import PageScan, scan_page, scan_part
from builder.sources.snapshot import Snapshot

_MOST_PARTS_KEPT = 5000


class ScanStore:
    def __init__(self, page_bytes: int) -> None:
        self._page_bytes = page_bytes
        self._scans: WeakValueDictionary[str, PageScan] = WeakValueDictionary()
        self._parts: dict[str, PageScan] = {}

    def scans(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, PageScan]:
        keys = {path: snapshot.files[path] + path[-2:] for path in paths}  # the suffix decides how it is read
        known = {key: scan for key in keys.values() if (scan := self._scans.get(key))}
        missing = {key: path for path, key in keys.items() if key not in known}
        contents = snapshot.read_blobs([snapshot.files[path] for path in missing.values()], self._page_bytes)
        for (key, path), data in zip(missing.items(), contents, strict=True):
            try:
                known[key] = self._scans[key] = scan_page(Source.decode(path, data or b""))
            except InputError:
                known[key] = PageScan()  # the render says what is wrong
        return {path: known[key] for path, key in keys.items()}

    def part_scans(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, PageScan]:
        """Of included files. These outlive their sites, so that the next one need not ask git again."""
        known = self._parts = self._parts if len(self._parts) < _MOST_PARTS_KEPT else {}
        blobs = {path: snapshot.files[path] for path in paths}
        missing = [blob for blob in dict.fromkeys(blobs.values()) if blob not in known]
        contents = snapshot.read_blobs(missing, self._page_bytes) if missing else ()
        for blob, data in zip(missing, contents, strict=True):
            # `include` has an option for other encodings.
            known[blob] = scan_part(Source("", (data or b"").decode(errors="replace")).text)
        return {path: known[blob] for path, blob in blobs.items()}
