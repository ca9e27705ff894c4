"""The inline markup of a passage that its translation must keep, and how the two sides differ in it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz.distance.Prefix import similarity
from rapidfuzz.fuzz import ratio

from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.catalog_page import CatalogPage, Translation
from builder.lint.cover import Cover
from builder.markup.catalog_links import LabelledLink, bracketed, is_evidently_link
from builder.markup.document import Inline, Markup, Run, Span
from builder.markup.markdown_inline import PRICES
from builder.markup.passages import Syntax

# Their text is for the reader, so a translation may reword it.
_TEXT_ROLES = frozenset(
    {"abbr", "abbreviation", "dfn", "emphasis", "guilabel", "index", "kbd", "menuselection", "strong"}
    | {"sub", "subscript", "sup", "superscript", "t", "title", "title-reference"}
)
_CODE_ROLES = frozenset({"command", "file", "literal", "program", "regexp", "samp"})
_TITLED = re.compile(r"(?<!\\)<([^<>]++)>\Z")
_MARKDOWN_NAME = re.compile(r"\{\{[^{}]{1,200}+\}\}|(?<=\])\[(?!\^)[^\[\]]{1,80}+\]")
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@(?:[a-z0-9-]{1,63}+\.){1,8}[a-z]{2,24}+", re.ASCII)
_INDEXED = re.compile(r"\w\[[\w:, -]*\]\Z", re.ASCII)  # as in rows[0][1], which is no link
_TAG_NAME = re.compile(r"</?[A-Za-z][A-Za-z0-9-]*")
_ATTRIBUTE = re.compile(r"""\s([\w:-]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]++)""")
_MOST_PAIRED = 30  # of one kind in one passage, since each is compared with each
_LONGEST_SHARED = 40  # characters that a message quotes before two texts part


class Sort(StrEnum):
    ROLE = auto()  # looks its target up
    TEXT_ROLE = auto()
    NOTE = auto()  # a footnote, citation or substitution, or the label of Markdown's `[text][label]`
    NAME = auto()  # RST's `name`_
    ADDRESS = auto()
    LITERAL = auto()
    EMPHASIS = auto()
    TAG = auto()


class Mark(NamedTuple):
    sort: Sort
    role: str
    key: str  # what the other side must have, spelt so that harmless differences vanish
    written: str
    span: Span
    target: str  # the part that `key` comes from, as written
    target_span: Span


def _role_name(inline: Inline) -> str:
    """Sphinx reads it in any case."""
    return inline.role.lower().removeprefix("py:").removeprefix("std:")


def _role(run: Run, inline: Inline) -> tuple[Sort, str, Span]:
    role, inner = _role_name(inline), run.read(inline.inner)
    if role in _TEXT_ROLES:
        return Sort.TEXT_ROLE, "", inline.inner
    if role in _CODE_ROLES:
        return Sort.LITERAL, inner, inline.inner
    titled = _TITLED.search(inner)
    span = Span(inline.inner.start + titled.start(1), inline.inner.end - 1) if titled else inline.inner
    key = run.read(span).strip().lstrip("~!.").removesuffix("()")
    return Sort.ROLE, key.lower() if role in ("ref", "term", "numref") else key, span


def _address_key(address: str) -> str:
    address = f"mailto:{address}" if _MAIL_ADDRESS.fullmatch(address) else address
    return unquote("".join(address.split())).rstrip("/\\")


def _read(run: Run, inline: Inline) -> tuple[Sort, str, Span] | None:
    whole = Span(inline.start, inline.end)
    match inline.kind:
        case Markup.ROLE:
            return _role(run, inline)
        case Markup.CODE if run.read(whole).lower().startswith(("<script", "<style", "<svg", "<textarea")):
            return Sort.TAG, run.read(whole), whole
        case Markup.CODE | Markup.MATH | Markup.DEFAULT_ROLE if inline.role != PRICES:
            return Sort.LITERAL, run.read(inline.inner), inline.inner
        case Markup.STRONG | Markup.EMPHASIS:
            return Sort.EMPHASIS, inline.kind, inline.inner
        case Markup.NAME if not inline.target:
            return Sort.NOTE, run.read(whole).rstrip("_").lower(), whole
        case Markup.NAME if inline.target:
            return Sort.NAME, run.read(inline.target).lower(), inline.target
        case Markup.LINK | Markup.PICTURE | Markup.URL if inline.target:
            address = run.read(inline.target)
            if address.endswith("_") and run.read(whole).endswith("_") and "://" not in address:
                return Sort.NAME, address[:-1].strip("`").lower(), inline.target
            return Sort.ADDRESS, _address_key(address), inline.target
        case Markup.TAG if name := _TAG_NAME.match(tag := run.read(whole)):
            address = run.read(inline.target) if inline.target else ""
            return Sort.TAG, " ".join([name[0], *sorted(_ATTRIBUTE.findall(tag))]).lower() + address, whole
    return None


def marks_in(run: Run, is_rst: bool) -> Iterator[Mark]:
    for inline in run.inlines:
        if read := _read(run, inline):
            sort, key, target = read
            whole = Span(inline.start, inline.end)
            role = _role_name(inline) if sort in (Sort.ROLE, Sort.TEXT_ROLE) else ""
            yield Mark(sort, role, " ".join(key.split()), run.read(whole), whole, run.read(target), target)
    if not is_rst:
        yield from _markdown_names(run)
    if "@" in run.text:
        yield from _mail_addresses(run)


def _mail_addresses(run: Run) -> Iterator[Mark]:
    """Those that stand by themselves, of which a build makes links."""
    opaque = Cover(("", Span(each.start, each.end)) for each in run.inlines if each.target or not each.words)
    for found in _MAIL_ADDRESS.finditer(run.text):
        span = Span(run.start + found.start(), run.start + found.end())
        if not opaque.holds("", span.start):
            yield Mark(Sort.ADDRESS, "", _address_key(found[0]), found[0], span, found[0], span)


def _markdown_names(run: Run) -> Iterator[Mark]:
    """Substitutions, and the labels of links, which the scanner knows only from a page's definitions."""
    opaque = Cover(("", Span(each.start, each.end)) for each in run.inlines if not each.words)
    for found in _MARKDOWN_NAME.finditer(run.text):
        span = Span(run.start + found.start(), run.start + found.end())
        is_index = found[0][0] == "[" and _INDEXED.search(run.text, max(found.start() - 40, 0), found.start())
        if not (opaque.holds("", span.start) or is_index):
            yield Mark(Sort.NOTE, "", "".join(found[0].lower().split()), found[0], span, found[0], span)


def _labelled_links(page: CatalogPage, source: Run) -> list[LabelledLink]:
    if page.syntax is not Syntax.MARKDOWN or "[" not in source.text:
        return []
    defined = page.link_addresses
    return [
        each
        for each in bracketed(source, {})
        if (is_evidently_link(source, each) if defined is None else each.label in defined)
    ]


def raw_links(page: CatalogPage, translation: Translation) -> list[tuple[LabelledLink, LabelledLink]]:
    """Each `[text][label]` or `[label]` of a translation, and the source's link that it stands for."""
    if not (theirs := _labelled_links(page, translation.source)):
        return []
    by_label, run = {each.label: each for each in theirs}, translation.run
    ours = list(bracketed(run, by_label))
    pairs = [(each, by_label[each.label]) for each in ours if each.label in by_label]
    unused = [each for each in theirs if all(each.label != own.label for own in ours)]
    # The label may have been translated, unless the link is already written with its address.
    renamed = [
        each
        for each in ours
        if each.label not in by_label and run.read(each.span) not in translation.source.text
    ]
    written_out = run.text.count("](") - translation.source.text.count("](")
    return pairs + list(zip(renamed, unused[max(written_out, 0) :], strict=False))


def _compared_marks(page: CatalogPage, translation: Translation) -> tuple[list[Mark], list[Mark]]:
    """The source's and the translation's. A labelled link counts as its address, where that is known."""
    theirs, ours = (
        list(marks_in(run, page.document.is_rst)) for run in (translation.source, translation.run)
    )
    if not (links := _labelled_links(page, translation.source)):
        return theirs, ours
    theirs, ours = (
        [each for each in side if each.sort is not Sort.NOTE or each.key.startswith(("[^", "{{"))]
        for side in (theirs, ours)
    )
    raw = {source.label for _, source in raw_links(page, translation)}
    for link in (each for each in links if each.label not in raw):
        address, written = page.address_of(link.label), translation.source.read(link.span)
        theirs.append(Mark(Sort.ADDRESS, "", _address_key(address), written, link.span, address, link.span))
    return theirs, ours


@dataclass(frozen=True)
class Difference:
    """Of one sort of markup in one passage."""

    translation: Translation
    changed: list[tuple[Mark, Mark]]  # the source's, and what the translation has in its place
    lost: list[Mark]
    added: list[Mark]


def _without(marks: list[Mark], others: list[Mark]) -> list[Mark]:
    """A translation may repeat a name or leave a repetition out. Only what is told by its kind is counted."""
    counts = Counter((each.role, each.key) for each in others)
    left = []
    for mark in marks:
        if counts[mark.role, mark.key] <= 0:
            left.append(mark)
        elif mark.sort in (Sort.NOTE, Sort.TAG, Sort.TEXT_ROLE) or mark.role == "term":
            counts[mark.role, mark.key] -= 1
    return left


def likeness(one: Mark, other: Mark) -> float:
    return ratio(one.key[:300], other.key[:300]) / 100


def _difference(translation: Translation, theirs: list[Mark], ours: list[Mark]) -> Difference:
    lost, added = _without(theirs, ours), _without(ours, theirs)
    pairs = [(old, new) for old in lost[:_MOST_PAIRED] for new in added[:_MOST_PAIRED]]
    changed = []
    # Of equally unlike pieces of code, one that still stands in the prose was not the one replaced.
    pairs.sort(key=lambda pair: pair[0].sort is Sort.LITERAL and pair[0].key in translation.prose)
    for old, new in sorted(pairs, key=lambda pair: -likeness(*pair) - (pair[0].role == pair[1].role) / 2):
        if old in lost and new in added and (old.role == new.role or old.key == new.key):
            changed.append((old, new))
            lost.remove(old)
            added.remove(new)
    return Difference(translation, changed, lost, added)


def differences(page: CatalogPage) -> dict[Sort, list[Difference]]:
    found: dict[Sort, list[Difference]] = {sort: [] for sort in Sort}
    for translation in page.changed_translations():
        theirs, ours = _compared_marks(page, translation)
        for sort in {each.sort for each in theirs + ours}:
            difference = _difference(
                translation, *([each for each in side if each.sort is sort] for side in (theirs, ours))
            )
            if difference.changed or difference.lost or difference.added:
                found[sort].append(difference)
    return found


def differs(source: str, own: str) -> Message:
    if (cut := similarity(source, own) - _LONGEST_SHARED) > 0:
        source, own = "…" + source[cut:], "…" + own[cut:]
    return Message("The source has “{source}” where this has “{own}”.", source=shown(source), own=shown(own))


def lacks(written: str) -> Message:
    return Message("The translation lacks the source's “{written}”.", written=shown(written))


def is_extra(written: str) -> Message:
    return Message("The source has no “{written}”.", written=shown(written))
