"""The Overview pages, which list the APIs of a module."""

import posixpath
import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import Source, shown
from builder.lint.change import ChangeProblem, WholeChange, first_line
from builder.lint.rule import change_rule
from builder.plugins.paddle.settings import house_style
from builder.site.site import Site
from builder.sources.changes import ChangeKind

_DOTTED_NAME = re.compile(r"\b\w++(?>(?:\.\w++)+)", re.ASCII)


def overview_of(site: Site, path: str, name: str) -> str | None:
    """The nearest Overview page at or above a page, below the API folder."""
    layout = site.layout
    language = layout.language(path)
    folder = posixpath.dirname(layout.docname(path, language) or "")
    start = folder
    while folder:
        if overview := layout.path(f"{folder}/{name}{layout.suffix(language)}", language):
            # The package's own Overview lists its top-level names alone.
            return overview if folder == start or folder.count("/") > 1 else None
        folder = posixpath.dirname(folder)
    return None


@change_rule(Severity.WARNING)
def missing_overview_entry(change: WholeChange) -> Iterator[ChangeProblem]:
    """A new API needs an entry in the Overview page of its module."""
    site = change.site
    file_name = house_style(site.profile).overview
    overviews: dict[str, tuple[Source, set[str]]] = {}
    for each in change.changes:
        scan = site.scans.get(each.path) if each.kind is ChangeKind.ADDED else None
        if not scan or not scan.objects or not site.layout.is_api_page(each.path):
            continue
        if not (path := overview_of(site, each.path, file_name)):
            continue
        if path not in overviews:
            source = change.source(path)
            names = _DOTTED_NAME.findall(source.text.replace("\\_", "_"))
            overviews[path] = source, {*site.scans[path].references, *names}
        source, listed = overviews[path]
        name = scan.objects[0].name
        if name not in listed and listed.isdisjoint(label.name for label in scan.labels):
            said = Message(
                "The new API {name} has no entry in {path}. Its page is {other_path}.",
                name=shown(name),
                path=path,
                other_path=each.path,
            )
            yield ChangeProblem(source, first_line(source), said)


RULES = [missing_overview_entry]
