"""The text that comments point into: a file of a revision, or the English made from a docstring."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.pipeline import code_source
from builder.site import GeneratedPage, Site, generated_text
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import JobKind, job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.previews.site_ref import SiteRef
from webapp.reviews.models import Side

Request = TypeVar("Request")
Result = TypeVar("Result")


@dataclass(frozen=True)
class CommentedFile:
    path: str
    page: str
    text: str
    docstring_file: str = ""
    docstring_lines: tuple[int, ...] = ()  # for each line of `text`
    docstring_origin: str = ""
    docstring_elsewhere: dict[int, tuple[str, int]] = field(default_factory=dict)  # as in `GeneratedText`
    signatures: dict[int, tuple[int, int]] = field(default_factory=dict)  # by line, its lines of code

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    def check_lines(self, line: int, end_line: int) -> None:
        if not 1 <= line <= end_line <= len(self.lines):
            asked = str(line) if line == end_line else f"{line}–{end_line}"
            raise InputError(
                "bad-line",
                Message(
                    "{path} has lines 1–{count}, and no line {asked}.",
                    path=self.path,
                    count=len(self.lines),
                    asked=asked,
                ),
            )

    def excerpt(self, line: int, end_line: int) -> str:
        return "\n".join(self.lines[line - 1 : end_line])

    def docstring(self, line: int, end_line: int) -> dict[str, Any] | None:
        places = []
        for at, own in enumerate(self.docstring_lines[line - 1 : end_line], line):
            file, number = self.docstring_elsewhere.get(at, (self.docstring_file, own))
            places += [(file, each) for each in self.signatures.get(at, (number,))]
        if not places:
            return None
        file = places[0][0]
        lines = [number for each, number in places if each == file]
        return {"file": file, "line": min(lines), "end_line": max(lines), "origin": self.docstring_origin}


def generated_pages(site: Site) -> Iterator[GeneratedPage]:
    return (page for language in site.layout.codes for page in site.index(language).generated.values())


def open_document(site: Site, path: str) -> CommentedFile:
    """Raises InputError if there is no such text."""
    if path not in site.snapshot.files:
        for generated in generated_pages(site):
            if generated.path == path and (english := generated_text(site, generated.api_name)).rst:
                place = (english.file, english.lines, english.origin, dict(english.elsewhere))
                signatures = {each.lines[0]: each.signature_lines for each in english.described}
                return CommentedFile(path, generated.described_in, english.rst, *place, signatures)
    source = (path not in site.snapshot.files and code_source(site, path)) or site.source(path)
    # PostgreSQL stores no NUL.
    return CommentedFile(path, path, source.text.replace("\0", "\ufffd"))


def site_of(revision: Revision, side: str) -> SiteRef:
    return revision.base_ref if side == Side.BASE else revision.site_ref


@dataclass(frozen=True)
class Read:
    site: SiteRef
    path: str


@job("reviews.read_document", INTERACTIVE)
def read_document(request: Read) -> CommentedFile:
    return open_document(load_project(request.site.project_id).site(request.site), request.path)


def run(kind: JobKind[Request, Result], request: Request, in_worker: bool) -> Result:
    """A job does the work itself: if every thread waited for another, none would be left to do it."""
    return kind.function(request) if in_worker else kind.call(request, seconds=60)


def document_at(
    revision: Revision, path: str, side: str = Side.HEAD, in_worker: bool = False
) -> CommentedFile:
    return run(read_document, Read(site_of(revision, side), path), in_worker)
