"""The named entries of a list of shapes or results, each beside the English one of that name."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from builder.lint.page import Page
from builder.lint.rules.drift_passages import Subject, Translated, translated_passages
from builder.markup.document import Span
from builder.plugins.docstrings.declared_types import Form, declarations
from builder.plugins.docstrings.written_types import declared_type, is_surely_a_type

_ITEM = re.compile(r"^([ \t]*+)(?:[-*+] |[*`]*+\w++[*`]*+ ?[(（:：])", re.MULTILINE)


def _items(text: str) -> list[Span]:
    """Those of the outermost list, each up to the next, whether or not it gives a type."""
    found = list(_ITEM.finditer(text))
    margin = min((len(each[1]) for each in found), default=0)
    starts = [each.start() for each in found if len(each[1]) == margin]
    return [Span(*pair) for pair in pairwise([*starts, len(text)])]


def _entries(text: str, items: list[Span]) -> dict[str, Span]:
    """Of the items that open with a name and its type. A name that is used twice is left out."""
    opening = (
        (next(declarations(text[start:end].partition("\n")[0]), None), Span(start, end))
        for start, end in items
    )
    found = [
        (each.name or "", span)
        for each, span in opening
        if each and each.form is Form.ENTRY and is_surely_a_type(declared_type(each).written)
    ]
    uses = Counter(name for name, _ in found)
    return {name: span for name, span in found if uses[name] == 1}


def _of_a_list(passage: Translated) -> list[Translated]:
    """Nothing for a lone result, or for a list of results whose names differ. They are compared whole."""
    items, is_result = _items(passage.text), passage.subject is Subject.RESULT
    if len(items) < (2 if is_result else 1):
        return []
    ours, theirs = _entries(passage.text, items), _entries(passage.english, _items(passage.english))
    listed = [
        replace(
            passage,
            subject=Subject.PARAMETER,
            text=passage.text[start:end],
            start=passage.start + start,
            english=passage.english[slice(*theirs[name])],
            parameter=name,
        )
        for name, (start, end) in ours.items()
        if name in theirs
    ]
    return [] if is_result and len(listed) < len(items) else listed


def typed_passages(page: Page) -> list[Translated]:
    """What may have a type: each parameter and result. Listed ones are given as parameters."""
    passages = []
    for passage in translated_passages(page):
        match passage.subject:
            case Subject.PARAMETER:
                passages.append(passage)
            case Subject.RESULT:
                passages += _of_a_list(passage) or [passage]
            case Subject.SHAPES:
                passages += _of_a_list(passage)
    return passages
