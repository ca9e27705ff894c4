"""What pages take in through `include`, however deeply."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from builder.markup.mentions import SECTION_MARK
from builder.markup.scan import PageScan
from builder.site.layout import Layout
from builder.site.scan_store import ScanStore
from builder.sources.snapshot import Snapshot

_MOST_PARTS = 500  # of one page


class Inclusions:
    def __init__(
        self, snapshot: Snapshot, layout: Layout, scans: Mapping[str, PageScan], store: ScanStore
    ) -> None:
        self._layout = layout
        # By the page's path, the scan of each file that it includes.
        self.parts: dict[str, dict[str, PageScan]] = defaultdict(dict)
        waiting = [(page, page, scan) for page, scan in scans.items() if scan.mentions.includes]
        while waiting:
            wanted = dict.fromkeys(
                (page, path)
                for page, part, scan in waiting
                for target in scan.mentions.includes[:_MOST_PARTS]
                for path in self.meanings(page, part, target)
                if path in snapshot.files and path != page and path not in self.parts.get(page, ())
            )
            found = store.part_scans(snapshot, {path for _, path in wanted})
            waiting = []
            for page, path in wanted:
                if len(self.parts[page]) < _MOST_PARTS:
                    self.parts[page][path] = found[path]
                    waiting.append((page, path, found[path]))
        self.parts = dict(self.parts)

    @cached_property
    def definers(self) -> dict[str, list[str]]:
        """The paths of pages, by the keys that their included files may define."""
        pages = defaultdict(list)
        for page, parts in self.parts.items():
            for scan in parts.values():
                found = scan.mentions
                for key in (*found.names, *found.words, *(SECTION_MARK + each for each in found.sections)):
                    pages[key].append(page)
        return dict(pages)

    def meanings(self, page: str, part: str, target: str) -> list[str]:
        """Most paths start at the page, but `:file:` and some of MyST's at the included file."""
        from_part = posixpath.normpath(posixpath.join(posixpath.dirname(part), target))
        return list(dict.fromkeys((self._layout.resolve(page, target), from_part)))
