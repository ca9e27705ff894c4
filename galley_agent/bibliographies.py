"""sphinxcontrib-bibtex reads its files only as Sphinx starts, and tells Sphinx of none of its citations."""

from __future__ import annotations

import sys
from collections.abc import Collection
from typing import Any

_EXTENSION = "sphinxcontrib.bibtex"


def reload_bibliographies(app: Any, changed: Collection[str]) -> None:
    if _EXTENSION in app.extensions and any(path.endswith(".bib") for path in changed):
        data = app.env.domaindata["cite"]
        parse = sys.modules[f"{_EXTENSION}.bibfile"].parse_bibdata
        data["bibdata"] = parse(list(data["bibdata"].bibfiles), data["bibdata"].encoding)


def citations_listed_in(env: Any, docname: str) -> dict[str, tuple[str, ...]]:
    """By key, all that a page which cites it may show: its anchor, its label and its entry."""
    data = env.domaindata.get("cite", {})
    if not any(each.docname == docname for each in data.get("bibliographies", ())):
        return {}
    return {
        each.key: (each.citation_id, each.formatted_entry.label, str(each.formatted_entry.text))
        for each in data["citations"]
        if each.bibliography_key.docname == docname
    }
