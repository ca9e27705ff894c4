"""Markdown's `[text][label]` links in a catalog. MyST reads a translation without its page's definitions."""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from builder.markup.document import Markup, Run, Span

# It looks ahead, so that a picture is found inside a link's text too.
_BRACKETED = re.compile(
    r"(?<![\\\]])(?=(?P<whole>\[(?!\^)(?P<words>(?:[^\[\]]|\[[^\[\]]{0,200}+\]){1,300})\]"
    r"(?:(?P<gap> *)\[(?!\^)(?P<label>[^\[\]]{0,80}+)\])?))"
)
_WORD = re.compile(r"[^\W\d]{2}")


class LabelledLink(NamedTuple):
    span: Span
    words: str
    label: str  # as markdown-it compares it
    is_shortcut: bool  # only `[label]`


def link_definitions(page: str) -> dict[str, str]:
    """Each label's address."""
    environment: dict[str, Any] = {}
    MarkdownIt("commonmark").disable("inline").parse(page, environment)
    return {label: each["href"] for label, each in environment.get("references", {}).items()}


def bracketed(run: Run, spaced_labels: Container[str]) -> Iterator[LabelledLink]:
    """What may be such a link. One of `spaced_labels` is taken for a label even after a space."""
    text, labels = list(run.text), set()
    for each in run.inlines:
        start, end = each.start - run.start, each.end - run.start
        if not each.words:
            text[start:end] = "\x01" * (end - start)
        elif each.kind is Markup.LINK:
            text[start] = "\x01"
    for found in _BRACKETED.finditer("".join(text)):
        start, end = found.span("whole")
        words, label = run.text[slice(*found.span("words"))], found["label"]
        if found["gap"] and (
            normalizeReference(label) not in spaced_labels or normalizeReference(words) in spaced_labels
        ):
            end, label = found.end("words") + 1, None
        if start not in labels:
            span = Span(run.start + start, run.start + end)
            yield LabelledLink(span, words, normalizeReference(label or words), label is None)
        if label:
            labels.add(found.start("label") - 1)


def is_evidently_link(run: Run, link: LabelledLink) -> bool:
    """Without the page's definitions. `[optional]`, `rows[i][j]` and `[a-z][0-9]` are not."""
    before = run.read(Span(max(link.span.start - 1, run.start), link.span.start))
    is_index = before.isascii() and (before.isalnum() or before in ("_", ")"))
    is_pattern = re.search(r"\b\w-\w\b|a-zA-Z|A-Za-z", link.words)
    return not (link.is_shortcut or is_index or is_pattern) and bool(_WORD.search(link.words))
