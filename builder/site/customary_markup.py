"""The directives and roles that several pages use, which whatever builds the site must therefore know."""

import re
from collections import Counter

from builder.site.site import Site

_FEWEST_PAGES = 3
_DIRECTIVE = re.compile(r"(?:\.\. |[`:]{3}\{)([\w:-]{1,60}?)(?:::(?!\S)|\})")
_ROLE = re.compile(r"[:{]([\w-][\w:-]{0,60}?)[:}]`")


def customary_markup(site: Site, language: str) -> tuple[set[str], set[str]]:
    """Directives, and roles. Scans do not note them, so this reads every page."""
    files = site.snapshot.files
    blobs = {files[path] for path in site.index(language).documents.values() if path in files}
    directives, roles = Counter[str](), Counter[str]()
    for data in site.snapshot.read_blobs(list(blobs), site.limits.page_bytes):
        text = (data or b"").decode(errors="replace").lower()
        directives.update(set(_DIRECTIVE.findall(text)))
        roles.update(set(_ROLE.findall(text)))
    return _frequent(directives), _frequent(roles)


def _frequent(pages: Counter[str]) -> set[str]:
    return {name for name, count in pages.items() if count >= _FEWEST_PAGES}
