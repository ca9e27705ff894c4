"""The edited pages of a large change, grouped from their sources alone."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import islice

from builder.compare.edit_groups import Grouping, group_pages
from builder.compare.edit_kinds import Edit, Sample, edits_of
from builder.core.errors import InputError
from builder.core.text import Source
from builder.site.pairing import generated_text
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind

FEWEST_GROUPED = 21  # edited pages; fewer are as quickly read one by one
_READ_AT_ONCE = 48
_MOST_EDITS = 5000  # on one page; one with more is an exception
_ENDINGS = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}


def _sources(site: Site, paths: Sequence[str]) -> dict[str, Source]:
    """Of those that are text. Reading them together spares a round trip to git for each."""
    paths = [path for path in paths if path in site.snapshot.files]
    contents = site.snapshot.read_blobs([site.snapshot.files[path] for path in paths], site.limits.page_bytes)
    sources = {}
    for path, data in zip(paths, contents, strict=True):
        try:
            if data is not None:
                sources[path] = Source.decode(path, data)
        except InputError:
            continue
    return sources


def _name(site: Site, path: str) -> str:
    language = site.layout.language(path)
    docname = site.layout.docname(path, language) or posixpath.splitext(path)[0]
    return docname.removesuffix(site.layout.suffix(language))


def _moved(old: str, new: str) -> Edit:
    """Pages are moved alike if the same part of their paths changes."""
    parts = [each.literal for each in edits_of(old, new, "")]
    return Edit(
        Sample("", old, new, ""), (("moved", *(word for each in parts for kind in each for word in kind)),)
    )


def _saved_as(source: Source) -> str:
    """What its text leaves out: its line endings, and any byte order mark."""
    endings = sorted(_ENDINGS[each] for each in set(re.findall("|".join(_ENDINGS), source.raw))) or ["LF"]
    return " ".join(["BOM", *endings] if source.raw.startswith("\ufeff") else endings)


def _text_edits(before: str, after: str, name: str) -> list[Edit] | None:
    """None if there are too many."""
    edits = list(islice(edits_of(before, after, name), _MOST_EDITS + 1))
    return edits if len(edits) <= _MOST_EDITS else None


def _edits(change: Change, before: Source | None, after: Source | None, name: str) -> list[Edit]:
    """Empty for a page that has to be read by itself."""
    if change.kind is ChangeKind.DELETED:
        folder = posixpath.dirname(change.path)
        return [Edit(Sample("", change.path, "", ""), (("deleted", folder),))]
    if before is None or after is None:
        return []
    if (edits := _text_edits(before.text, after.text, name)) is None:
        return []
    if (was := _saved_as(before)) != (now := _saved_as(after)):
        edits.append(Edit(Sample("", was, now, ""), (("saved as", was, now),)))
    if change.kind is ChangeKind.RENAMED:
        return [_moved(change.base_path or "", change.path), *edits]
    return [Edit(Sample("", "", "", ""), (("file mode",),))] if before.raw == after.raw else edits


def edits_by_page(site: Site, base: Site, changes: Sequence[Change]) -> dict[str, list[Edit]]:
    """A catalog counts once, however many pages it translates."""
    by_path = {each.path: each for each in changes}
    edits: dict[str, list[Edit]] = {}
    remaining = iter(by_path.values())
    while batch := list(islice(remaining, _READ_AT_ONCE)):
        old = _sources(base, [each.base_path for each in batch if each.base_path])
        new = _sources(site, [each.path for each in batch])
        for each in batch:
            edits[each.path] = _edits(
                each, old.get(each.base_path or ""), new.get(each.path), _name(site, each.path)
            )
    return edits


def group_changes(site: Site, base: Site, changes: Sequence[Change]) -> Grouping:
    return group_pages(edits_by_page(site, base, changes))


def group_api_changes(site: Site, base: Site, names: Mapping[str, str]) -> Grouping:
    """Of a code PR, by their generated text. `names` has each page's API by its path."""

    def edits(name: str) -> list[Edit]:
        before, after = (generated_text(each, name).rst for each in (base, site))
        return (_text_edits(before, after, name) or []) if before and after else []

    return group_pages({path: edits(name) for path, name in names.items()})
