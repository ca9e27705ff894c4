"""Text that is also a link's target, so that rewording it would break the link."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import quote, unquote

from docutils.nodes import make_id

from builder.core.text import Format
from builder.lint.cover import Cover
from builder.lint.lookups import is_linked_from_markdown
from builder.lint.page import Page
from builder.markup.document import Kind, Markup, Run
from builder.markup.mentions import name_key
from builder.markup.replacements import Replacement, replaced
from builder.markup.scan import normalise_label
from builder.site.site import Site

# Sought in the raw text, since a link may stand in a directive that lint does not read.
_NAMINGS = [
    re.compile(pattern)
    for pattern in (
        r"`([^`]{1,300}+)(?<!>)`_",
        r"<([^<>]{1,300}?)_?>`",
        r"(?:ref|any)[:}]`([^`]{1,300}+)(?<!>)`",
        r"(?<![^\W_])([^\W_]++(?:[-._+:][^\W_]++){0,9})_(?!\w)",
    )
]
_FRAGMENT = re.compile(r"#([^\s#()<>`\"']{1,600}+)")
_SERIAL = re.compile(r"-\d{1,3}\Z")  # of the second heading with one text
_DECORATION = re.compile(r"</?[a-z][^<>]*+>|(?<=\])\([^()]*+\)|[*`\\]")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


def titles_named_elsewhere(site: Site, language: str, docname: str, titles: list[str]) -> list[str]:
    """Those that a page refers to by the label that `autosectionlabel` makes of a title."""
    index = site.index(language)
    keys = {title: {name_key(title), name_key(f"{docname}:{title}")} for title in titles}
    return [title for title in titles if index.pages_asking(keys[title], False)]


def is_linked_from_outside(site: Site, path: str) -> bool:
    """Whether Markdown that is no page, such as a README, links into the file at `path`."""
    if path not in site.snapshot.files:
        return False
    name = posixpath.basename(path)
    signs = (f"{name}#".encode(), f"{quote(name)}#".encode())
    files = site.snapshot.files
    blobs = [
        blob for each, blob in files.items() if each.endswith(Format.MARKDOWN) and each not in site.scans
    ]
    texts = site.snapshot.read_blobs(blobs, site.limits.page_bytes) if blobs else ()
    return any(sign in text for text in list(texts) if text for sign in signs)


def _name(text: str) -> str:
    return normalise_label(_DECORATION.sub("", text))


def _slug(title: str) -> str:
    return _NOT_IN_SLUG.sub("", _DECORATION.sub("", title).strip().lower()).replace(" ", "-")


def _is_glossary_term(run: Run) -> bool:
    holder = run.block.parent
    if holder and run.block.name == "term":
        holder = holder.parent
    return bool(holder and holder.kind is Kind.DIRECTIVE and holder.name == "glossary")


class NamedText:
    """`titles` are the runs of those titles that have a fix."""

    def __init__(self, page: Page, titles: Sequence[Run]) -> None:
        self.page = page
        self._titles = titles

    @cached_property
    def _texts(self) -> list[str]:
        return [self.page.text, *(each.text for each in self.page.included)]

    @cached_property
    def _names(self) -> set[str]:
        names = {_name(name) for text in self._texts for each in _NAMINGS for name in each.findall(text)}
        return names | {name.rpartition(":")[2] for name in names}

    @cached_property
    def _anchors(self) -> set[str]:
        anchors = {unquote(each).lower() for text in self._texts for each in _FRAGMENT.findall(text)}
        return anchors | {_SERIAL.sub("", each) for each in anchors}

    @cached_property
    def _named_elsewhere(self) -> set[str]:
        given = self.page.input
        if not (given.placed and given.has_repository):
            return set()
        titles = sorted({_name(run.text) for run in self._titles})
        return set(self.page.ask(titles_named_elsewhere, given.language, given.docname, titles))

    @cached_property
    def _is_linked(self) -> bool:
        """Such a link may name any of a Markdown page's headings."""
        page = self.page
        return page.ask(is_linked_from_markdown, page.input.language, page.path) or page.ask(
            is_linked_from_outside, page.path
        )

    @cached_property
    def _repeated_links(self) -> Cover:
        """In RST, the text of a link is a name by which other links may repeat it."""
        document = self.page.document
        links = (each for run in document.runs for each in run.inlines if each.kind is Markup.LINK)
        texts = [each.words for each in links if each.words] if document.is_rst else []
        return Cover(("", words) for words in texts if _name(document.read(words)) in self._names)

    def _breaks_title(self, before: str, after: str) -> bool:
        name = _name(before)
        if name != _name(after) and (name in self._names or name in self._named_elsewhere):
            return True
        if make_id(name) != make_id(_name(after)) and make_id(name) in self._anchors:
            return True
        if self.page.document.is_rst or _slug(before) == _slug(after):
            return False
        return _slug(before) in self._anchors or self._is_linked

    def is_broken_by(self, run: Run, fix: Sequence[Replacement]) -> bool:
        if _is_glossary_term(run):
            return True
        if run.block.kind is Kind.TITLE and self._breaks_title(run.text, replaced(run.text, fix, run.start)):
            return True
        return any(self._repeated_links.holds("", each.span.start) for each in fix)
