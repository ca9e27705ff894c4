"""The named entries of a list of shapes or results, each beside the English one of that name."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from builder.lint.page import Page
from builder.lint.rules.drift_passages import Subject, Translated, translated_passages
from builder.markup.document import Span
from builder.plugins.docstrings.declared_types import Form, declarations
from builder.plugins.docstrings.written_types import declared_type, is_surely_a_type


def _entries(text: str) -> dict[str, Span]:
    """Each runs up to the next. A name that is used twice is left out."""
    found = [
        (each.name or "", text.rfind("\n", 0, each.start) + 1)
        for each in declarations(text)
        if each.form is Form.ENTRY and is_surely_a_type(declared_type(each).written)
    ]
    uses = Counter(name for name, _ in found)
    ends = [start for _, start in found[1:]] + [len(text)]
    return {
        name: Span(start, end) for (name, start), end in zip(found, ends, strict=False) if uses[name] == 1
    }


def _of_a_list(passage: Translated) -> Iterator[Translated]:
    ours = _entries(passage.text)
    if len(ours) < (1 if passage.subject is Subject.SHAPES else 2):  # a lone result is compared as a whole
        return
    theirs = _entries(passage.english)
    for name, (start, end) in ours.items():
        if name in theirs:
            yield replace(
                passage,
                subject=Subject.PARAMETER,
                text=passage.text[start:end],
                start=passage.start + start,
                english=passage.english[slice(*theirs[name])],
                parameter=name,
            )


def typed_passages(page: Page) -> list[Translated]:
    """What may have a type: each parameter and result. Listed ones are given as parameters."""
    passages = []
    for passage in translated_passages(page):
        listed = list(_of_a_list(passage)) if passage.subject in (Subject.SHAPES, Subject.RESULT) else []
        passages += listed or [passage] * (passage.subject in (Subject.PARAMETER, Subject.RESULT))
    return passages
