"""The examples of an API page, which are copied from the English docstring."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message, sentences
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_pair import pair_of
from builder.lint.settings import Scope
from builder.markup.document import MACRO, Kind, Span
from builder.markup.rst_names import CODE_DIRECTIVES
from builder.plugins.paddle.copy_from import expand_copy_from
from builder.plugins.paddle.page_kinds import (
    API_PAGES,
    stem_of,
)
from builder.plugins.paddle.rules.api_layout import api_of

_COPIED = re.compile(r"COPY-FROM: *+([\w.]++)", re.IGNORECASE)
_MISSPELT = re.compile(r"(?:COPY[_ ]?FROM|COPY[-_ ]FORM)(?= ?[:：] ?\w+\.)", re.IGNORECASE)


@rule(Severity.WARNING, on=API_PAGES, covers=("trailing-whitespace",))
def inline_example(page: Page) -> Iterator[Problem]:
    """Take the example from the English docstring with COPY-FROM, so that the two cannot drift apart.
    Where the English has no example to take, this is a hint.
    """
    api = api_of(page)
    bare = {each.anchor for each in pair_of(page).described if not each.english.examples}
    for part in api.parts:
        if _COPIED.search(page.text, *part.span):
            continue  # what is written out adds to it
        for section in part.sections:
            for block in section.blocks if section.name == "examples" else ():
                is_code = block.kind is Kind.DIRECTIVE and block.name in CODE_DIRECTIVES and block.argument
                if (
                    is_code
                    and block.argument
                    and page.document.read(block.argument) in ("python", "pycon", "")
                ):
                    reach = Span(block.start, page.document.whole_line(block.end).end)
                    if part.signature and part.signature.name_span in bare:
                        said = Message("The English has no example. Move this one there, and use COPY-FROM.")
                        yield Problem(block.head, said, severity=Severity.HINT)
                    else:
                        yield Problem(block.head, reach=reach)


@rule(Severity.ERROR, on=Scope.RST)
def copy_from_unresolved(page: Page) -> Iterator[Problem]:
    """This COPY-FROM finds no example, so the page shows none. With no API source, it is not checked."""
    for each in expand_copy_from(page.text, page.ask)[1]:
        start = page.document.line_starts[each.line - 1] - 1
        span = Span(start + each.column, start + each.end_column)
        if each.checked and each.may_be_unmerged and (key := page.profile.api.code_pr_key):
            offer = Message("If it is in a code PR, name that in the description: {key}=number", key=key)
            yield Problem(span, sentences(each.reason, offer))
        elif each.checked:
            yield Problem(span, each.reason)
        else:
            said = Message("This COPY-FROM was not checked. {reason}", reason=each.reason)
            yield Problem(span, said, severity=Severity.HINT)
    for keyword in _MISSPELT.finditer(page.prose):
        yield Problem(Span(*keyword.span()), Message("The keyword is COPY-FROM."), "COPY-FROM")


@rule(Severity.WARNING, on=API_PAGES)
def copy_from_other_api(page: Page) -> Iterator[Problem]:
    """This COPY-FROM takes the example of another API than the one the page describes."""
    api = api_of(page)
    lines = {block.start for block in page.document.of_kind(Kind.OTHER) if block.name == MACRO}
    for part in api.parts:
        names = {stem_of(page), api.signature.name, *([part.signature.name] if part.signature else [])}
        own = {name.rpartition(".")[2].rstrip("_") for name in names}
        for copied in _COPIED.finditer(page.text, *part.span):
            if copied.start() in lines and own.isdisjoint(each.rstrip("_") for each in copied[1].split(".")):
                other, name = shown(copied[1]), shown(api.signature.name)
                said = Message(
                    "This copies the example of {other}, but the page describes {name}.",
                    other=other,
                    name=name,
                )
                yield Problem(Span(*copied.span(1)), said)


RULES = [inline_example, copy_from_other_api]
