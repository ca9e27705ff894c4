"""Comments and suggestions on a page that a gettext catalog translates. They land on one entry's lines."""

import re
from dataclasses import dataclass, replace

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Source
from builder.lint import refusal_of
from builder.markup import Catalog, Entry, read_catalog, with_translation
from builder.site import catalog_at
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef
from webapp.reviews.prose import lines_of

_KEYWORD = re.compile(r"^\s*msg(?:id|str|ctxt)\b", re.MULTILINE)
_FUZZY_FLAG = re.compile(r"\s*#,.*\bfuzzy\b")


@dataclass(frozen=True)
class CatalogLines:
    site: SiteRef
    path: str
    line: int
    end_line: int
    suggestion: str = ""


@dataclass(frozen=True)
class TranslationLines:
    line: int
    end_line: int
    translation: str


def _catalog(request: CatalogLines) -> Catalog | None:
    try:
        return catalog_at(load_project(request.site.project_id).site(request.site), request.path)
    except InputError:
        return None


def _first_line(catalog: Catalog, entry: Entry) -> int:
    """A suggestion has to reach the `fuzzy` flag, or the page would not show it once it is applied."""
    comments = catalog.source.text.split("\n")[entry.first_line - 1 : entry.msgid_line - 1]
    flags = (at for at, line in enumerate(comments, entry.first_line) if _FUZZY_FLAG.match(line))
    return next(flags, entry.msgstr_line)


@job("reviews.locate_entry", INTERACTIVE)
def locate_entry(request: CatalogLines) -> TranslationLines | None:
    """The lines to comment on, for the passage whose block has `line`."""
    catalog = _catalog(request)
    entry = catalog and catalog.entry_at(request.line)
    if not (catalog and entry):
        return None
    return TranslationLines(_first_line(catalog, entry), entry.last_line, entry.msgstr)


def _as_translation(catalog: Catalog, request: CatalogLines) -> str | None:
    """Plain text as the lines that it makes, if those of a whole translation are being replaced."""
    entry = catalog.entry_at(request.line)
    if not entry or entry.plural or request.line > entry.msgstr_line or request.end_line != entry.last_line:
        return None
    text = request.suggestion.strip("\n")
    if "\n" not in entry.msgid:  # Sphinx joins a paragraph's lines, and reads a blank one as its end
        text = " ".join(filter(None, map(str.strip, text.split("\n"))))
    if text:  # gettext wants both strings to start and end alike
        text = "\n" * entry.msgid.startswith("\n") + text + "\n" * entry.msgid.endswith("\n")
    if request.line > _first_line(catalog, entry):
        entry = replace(entry, flags=entry.flags - {"fuzzy"})  # its flag is out of reach, and stays
    before = catalog.source.text.split("\n")
    after = Source(request.path, with_translation(catalog, entry, text)).text.split("\n")
    return "\n".join(after[request.line - 1 : len(after) - (len(before) - request.end_line)])


def _fault(catalog: Catalog, request: CatalogLines, suggested: list[str]) -> Message | None:
    lines = catalog.source.text.split("\n")
    lines[request.line - 1 : request.end_line] = suggested
    try:
        after = read_catalog(Source(request.path, "\n".join(lines)))
    except InputError as error:
        return error.failure.message
    entries = filter(None, map(after.entry_at, range(request.line, request.line + len(suggested))))
    return next(filter(None, map(refusal_of, entries)), None)


@job("reviews.fit_to_catalog", INTERACTIVE)
def fit_to_catalog(request: CatalogLines) -> str:
    """The suggestion as lines of the catalog. Raises InputError if it would break the file."""
    if (catalog := _catalog(request)) is None:  # it is broken already, and may take several to mend
        return request.suggestion
    is_plain = not _KEYWORD.search(request.suggestion)
    entry = catalog.entry_at(request.line)
    deletes_entry = entry and request.line <= entry.msgid_line and not request.suggestion
    fitted = _as_translation(catalog, request) if is_plain and not deletes_entry else None
    suggestion = request.suggestion if fitted is None else fitted
    if cause := _fault(catalog, request, lines_of(suggestion)):
        said = Message("This suggestion would break the catalog. {cause}", cause=cause)
        raise InputError("bad-suggestion", said)
    return suggestion
