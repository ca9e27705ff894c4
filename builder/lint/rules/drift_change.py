"""A change that touches one language of a pair and not the other."""

from collections.abc import Iterator

from builder.core.errors import InputError
from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.change import ChangeProblem, WholeChange
from builder.lint.rule import change_rule
from builder.markup.document import Span
from builder.sources.changes import ChangeKind


def _touched(change: WholeChange) -> set[str]:
    return {path for each in change.changes for path in (each.path, each.base_path) if path}


def _first_edit(before: str, after: str) -> Span | None:
    """The first line of `after` with text that differs. None if only white space does."""
    if "".join(before.split()) == "".join(after.split()):
        return None
    old = filter(None, map(str.strip, before.split("\n")))
    start, span = 0, Span(0, 0)
    for line in after.split("\n"):
        if line.strip():
            span = Span(start + len(line) - len(line.lstrip()), start + len(line.rstrip()))
            if "".join(line.split()) != "".join(next(old, "").split()):
                break
        start += len(line) + 1
    return span


@change_rule(Severity.HINT)
def drift_one_language(change: WholeChange) -> Iterator[ChangeProblem]:
    """When you edit a page that exists in both languages, make the same change to the other one. A change
    of white space alone is not reported.
    """
    touched = _touched(change)
    for each in change.changes:
        twins = change.site.layout.twins(each.path) if each.kind is ChangeKind.MODIFIED else []
        twin = next((twin for twin in twins if twin not in touched), None)
        if twin is None:
            continue
        try:
            source = change.site.source(each.path)
            span = _first_edit(change.base.source(each.path).text, source.text)
        except InputError:
            continue  # the render says what is wrong
        if span:
            message = Message("This page is edited, but its other language, {twin}, is not.", twin=twin)
            yield ChangeProblem(source, span, message)


@change_rule(Severity.WARNING)
def drift_twin_left_behind(change: WholeChange) -> Iterator[ChangeProblem]:
    """When you move or delete a page that exists in both languages, do the same with the other one. Pages
    are paired by their paths.
    """
    site = change.site
    for each in change.changes:
        if each.kind not in (ChangeKind.DELETED, ChangeKind.RENAMED):
            continue
        base_path = each.base_path or each.path
        for twin in change.base.layout.twins(base_path):
            if twin not in site.snapshot.files or site.layout.twin(twin):
                continue
            source = change.source(twin)
            message = Message(
                "This page loses its other language: {base_path} is moved or deleted.", base_path=base_path
            )
            yield ChangeProblem(source, _first_edit("", source.text) or Span(0, 0), message)


RULES = [drift_one_language, drift_twin_left_behind]
