"""Files that are in the repository, but do not show as their author expects."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from builder.core.errors import InputError
from builder.core.findings import Severity
from builder.core.limits import MEGABYTE
from builder.core.messages import Message, joined
from builder.core.text import Source, format_of, intended_format, shown
from builder.lint.change import ChangeProblem, WholeChange
from builder.lint.page import Page
from builder.lint.rule import Problem, change_rule, rule
from builder.markup.document import Span
from builder.markup.scan import PICTURE_SUFFIXES
from builder.site.site import Site
from builder.sources.changes import ChangeKind
from builder.sources.stored_files import FileProblem, flaw_of

_FILLED_LINE = re.compile(r"\S.*")
_FLAWS = {
    FileProblem.TOO_LARGE: Message(
        "“{name}” is over the limit of {limit} MB, so the preview leaves it out. Make it smaller."
    ),
    FileProblem.IN_LFS: Message(
        "“{name}” is only a Git LFS pointer, so the preview cannot show it, nor can a build without LFS."
    ),
    FileProblem.EMPTY: Message("The picture “{name}” is an empty file."),
}


def _first_line(text: str) -> Span:
    line = _FILLED_LINE.search(text)
    return Span(*line.span()) if line else Span(0, 0)


def files_sharing_address(site: Site, language: str, path: str) -> list[str]:
    """If there are several, the files with this page's docname. The first is the one that is shown."""
    docname = site.layout.docname(path, language)
    paths = [] if docname is None else site.layout.paths(docname, language)
    return paths if len(paths) > 1 else []


@rule(Severity.ERROR)
def same_address(page: Page) -> Iterator[Problem]:
    """Two files whose names differ only in their suffix have one address, which shows only one of them.
    Delete or rename the other.
    """
    paths = page.ask(files_sharing_address, page.input.language, page.path) if page.input.placed else []
    if not paths:
        return
    published, *hidden = map(posixpath.basename, paths)
    if page.path == paths[0]:
        others = joined(Message(" and ", context="between names"), hidden)
        said = Message(
            "This page hides {others}, which has the same address. Delete or rename one.", others=others
        )
    else:
        said = Message(
            "This page is never shown: its address shows {published}. Delete or rename one.",
            published=published,
        )
    yield Problem(_first_line(page.text), said)


def _files_meant(site: Site, path: str, target: str) -> Iterator[str]:
    """RST takes a name as it is written, and Markdown as a URL."""
    pattern = site.profile.repository_files
    if own := pattern and re.match(pattern, target):
        yield unquote(re.split("[?#]", own["path"])[0])
    elif target.endswith(".*"):
        yield from (site.layout.resolve(path, target[:-2] + suffix) for suffix in PICTURE_SUFFIXES)
    else:
        yield site.layout.resolve(path, target)
        yield site.layout.resolve(path, unquote(re.split("[?#]", target)[0]))


def unusable_files(site: Site, path: str, targets: list[tuple[str, str]]) -> dict[int, Message]:
    """By index, why each of these pictures and downloads, given as kind and target, cannot be served."""
    limit, reasons = site.limits.picture_bytes, {}
    for index, (kind, target) in enumerate(targets):
        file = next((each for each in _files_meant(site, path, target) if each in site.snapshot.files), "")
        flaw = None if format_of(file) else flaw_of(site.snapshot, file, limit)
        if flaw and (kind == "picture" or flaw is not FileProblem.EMPTY):
            facts = {"name": shown(posixpath.basename(file)), "limit": f"{limit / MEGABYTE:g}"}
            reasons[index] = _FLAWS[flaw].with_values(**facts)
    return reasons


@rule(Severity.WARNING)
def unusable_file(page: Page) -> Iterator[Problem]:
    """This picture or download is in the repository, but it is too large, empty or only a Git LFS pointer."""
    links = [link for link in page.document.links if link.kind in ("picture", "file", "link")]
    if links and page.input.placed:
        reasons = page.ask(unusable_files, page.path, [(link.kind, link.target) for link in links])
        yield from (Problem(links[index].span, said) for index, said in reasons.items())


def _first_edited_line(source: Source, before: Source) -> Span:
    old_lines = set(before.text.split("\n"))
    edited = (line for line in re.finditer(".+", source.text) if line[0] not in old_lines)
    return next((Span(*line.span()) for line in edited), _first_line(source.text))


@change_rule(Severity.WARNING)
def unread_suffix(change: WholeChange) -> Iterator[ChangeProblem]:
    """Sphinx reads only names that end in .rst, .md or .ipynb, in lower case. A file named otherwise is
    never published.
    """
    site = change.site
    for each in change.changes:
        if each.kind is ChangeKind.DELETED or not (kind := intended_format(each.path)):
            continue
        proper = posixpath.splitext(each.path)[0] + kind
        if not site.layout.is_page(proper):
            continue
        if any(site.index(site.layout.language(proper)).pages_embedding({each.path})):
            continue  # a part of another page
        source = change.source(each.path)
        try:
            before = change.base.source(each.path)
        except InputError:
            before = Source(each.path, "")
        name = posixpath.basename(proper)
        said = Message(
            "Sphinx does not read a file with this suffix, so it is no page. Rename it to {name}.", name=name
        )
        yield ChangeProblem(source, _first_edited_line(source, before), said)


RULES = [same_address, unusable_file, unread_suffix]
