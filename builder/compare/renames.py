"""Recognise a renamed file by its text, which also works for drafts and across force-pushes."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from rapidfuzz.distance import Indel

from builder.core.errors import InputError
from builder.core.text import Source
from builder.site.site import Site

_SHARE = 0.5  # of lines in common, as in git
_MOST_CANDIDATES = 200


def _lines(text: str) -> Counter[str]:
    return Counter(filter(None, text.split("\n")))


def most_alike(path: str, text: str, read: Callable[[str], Source], candidates: Iterable[str]) -> str | None:
    """The candidate that is this one under another name. Of equals, the one with the nearest name."""
    scores, was = {}, _lines(text)
    for other in sorted(candidates, key=lambda each: (Indel.distance(path, each), each))[:_MOST_CANDIDATES]:
        with suppress(InputError):
            now = _lines(read(other).text)
            scores[other] = 2 * (was & now).total() / (was.total() + now.total() or 1)
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _SHARE else None


def other_name(path: str, site: Site, other: Site) -> str | None:
    """What `other` calls a page that only `site` has under this path."""
    only_there = filter(other.layout.is_page, other.snapshot.files.keys() - site.snapshot.files.keys())
    try:
        return most_alike(path, site.source(path).text, other.source, only_there)
    except InputError:
        return None
