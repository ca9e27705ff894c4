"""Whether the site describes an API, so that a page can link to it."""

import re

from builder.site.lookups import find_objects
from builder.site.site import Site

_MEMBER_HEADING = re.compile(r"^([A-Za-z_][\w\\]*+)[^\n]*+\n[:'=^~-]{4}", re.MULTILINE | re.ASCII)


def _pages_of(site: Site, language: str, name: str) -> list[str]:
    found = find_objects(site, language, name.rpartition(".")[2])
    return [site.index(language).documents[each.docname] for each in found if each.name == name]


def _member_headings(site: Site, path: str) -> set[str]:
    def headings() -> set[str]:
        return {name.replace("\\", "") for name in _MEMBER_HEADING.findall(site.text(path))}

    return site.kept((_member_headings, path), headings)


def has_api_page(site: Site, language: str, name: str) -> bool:
    """A page of its own, or a section on that of its class."""
    owner, _, member = name.rpartition(".")
    return bool(_pages_of(site, language, name)) or any(
        member in _member_headings(site, path) for path in _pages_of(site, language, owner)
    )
