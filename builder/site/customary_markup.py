"""The directives and roles that several pages use, which whatever builds the site must therefore know."""

import re
from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from builder.site.site import Site

_FEWEST_PAGES = 3
_NAME = r"(\w[\w:-]{0,60}?)"
_DIRECTIVE = re.compile(
    rf"\.\. {{1,8}}(?:\|[^|\n]{{1,60}}\| {{1,8}})?{_NAME} ?::(?!\S)|[`:~]{{3}} ?\{{{_NAME}\}}"
)
_ROLE = re.compile(rf"[:{{]{_NAME}[:}}]`|`:{_NAME}:(?![\w`])")


class CustomaryMarkup(NamedTuple):
    directives: Set[str] = frozenset()
    roles: Set[str] = frozenset()


def customary_markup(site: Site, language: str) -> CustomaryMarkup:
    """Scans do not note them, so this reads every page."""
    files = site.snapshot.files
    blobs = [files[path] for path in site.index(language).documents.values() if path in files]
    directives, roles = Counter[str](), Counter[str]()
    for data in site.snapshot.read_blobs(blobs, site.limits.page_bytes):
        text = (data or b"").decode(errors="replace").lower()
        directives.update(set(map("".join, _DIRECTIVE.findall(text))))
        roles.update(set(map("".join, _ROLE.findall(text))))
    return CustomaryMarkup(_frequent(directives), _frequent(roles))


def _frequent(pages: Counter[str]) -> set[str]:
    return {name for name, count in pages.items() if count >= _FEWEST_PAGES}
