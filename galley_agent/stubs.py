"""Bring autosummary's generated pages in line with a change. It makes them only as Sphinx starts."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection

from galley_agent.loaded_site import LoadedSite

_EXTENSION = "sphinx.ext.autosummary"


def _has_summary(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return b"autosummary" in file.read()


def _summaries(site: LoadedSite, paths: Collection[str]) -> list[str]:
    """Those of these files that the extension would make pages for."""
    app, wanted = site.app, site.app.config.autosummary_generate if _EXTENSION in site.app.extensions else ()
    found = []
    for path in sorted(paths) if wanted else ():
        name = os.path.relpath(path, app.srcdir)
        is_page = not name.startswith(f"..{os.sep}") and name.endswith(tuple(app.config.source_suffix))
        if is_page and (wanted is True or {name, os.path.splitext(name)[0]} & set(wanted)):
            found.append(path)
    return list(filter(_has_summary, found))


def stubs_of(site: LoadedSite, paths: Collection[str]) -> set[str]:
    """The generated pages that these files ask for, and those that they in turn ask for."""
    found: set[str] = set()
    sources: Collection[str] = _summaries(site, paths)
    while sources:
        from sphinx.ext.autosummary.generate import find_autosummary_in_files

        renamed, suffix = site.app.config.autosummary_filename_map, sys.modules[_EXTENSION].get_rst_suffix
        named = {
            os.path.abspath(os.path.join(each.path, renamed.get(each.name, each.name) + suffix(site.app)))
            for each in find_autosummary_in_files(sorted(sources))
            if each.path
        }
        sources = (named & site.generated.paths) - found
        found.update(sources)
    return found


def update_stubs(site: LoadedSite, changed: Collection[str], earlier: set[str]) -> None:
    """`earlier` are the stubs of the `changed` files as the parent has them."""
    app = site.app
    if unwanted := earlier - stubs_of(site, changed) - set(changed):
        committed = set(map(site.source_of, site.env.all_docs)) - site.generated.paths
        for path in unwanted - stubs_of(site, committed):
            os.remove(path)
    if names := [os.path.relpath(path, app.srcdir) for path in _summaries(site, changed)]:
        wanted, app.config.autosummary_generate = app.config.autosummary_generate, names
        sys.modules[_EXTENSION].process_generate_options(app)
        app.config.autosummary_generate = wanted
