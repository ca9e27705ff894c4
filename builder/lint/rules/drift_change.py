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

    修改有中英文两个版本的文档时，请同步修改另一个版本。只改动空白字符时不作提示。
    """
    touched = _touched(change)
    for each in change.changes:
        twin = change.site.layout.twin(each.path) if each.kind is ChangeKind.MODIFIED else None
        if twin is None or twin in touched:
            continue
        try:
            source = change.site.source(each.path)
            span = _first_edit(change.base.source(each.path).text, source.text)
        except InputError:
            continue  # the render says what is wrong
        if span:
            message = Message(
                f"This page is edited, but its other language, {twin}, is not.",
                f"本页有改动，但另一语言的版本 {twin} 没有改动。",
            )
            yield ChangeProblem(source, span, message)


@change_rule(Severity.WARNING)
def drift_twin_left_behind(change: WholeChange) -> Iterator[ChangeProblem]:
    """When you move or delete a page that exists in both languages, do the same with the other one. Pages
    are paired by their paths.

    移动或删除有中英文两个版本的文档时，请同样处理另一个版本。两个版本是按路径配对的。
    """
    site = change.site
    for each in change.changes:
        if each.kind not in (ChangeKind.DELETED, ChangeKind.RENAMED):
            continue
        base_path = each.base_path or each.path
        twin = change.base.layout.twin(base_path)
        if twin and twin in site.snapshot.files and not site.layout.twin(twin):
            source = change.source(twin)
            message = Message(
                f"This page loses its other language: {base_path} is moved or deleted.",
                f"本页失去了另一语言的版本：{base_path} 已被移动或删除。",
            )
            yield ChangeProblem(source, _first_edit("", source.text) or Span(0, 0), message)
