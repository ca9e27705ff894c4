"""Directives and labels that are mistyped, so that they vanish or are shown as text."""

import re
from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Block, Document, Kind, Span
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_names import ADMONITIONS, CODE_DIRECTIVES, DIRECTIVES
from builder.site.extensions import NameKind

_NAMES = sorted(DIRECTIVES, key=lambda name: (-len(name), name))
_AFTER_DOMAIN = re.compile("(?:::?|：)")  # as in py::function
_ATTEMPT = re.compile(
    r"(?P<dots>\.{{1,3}}|。。|…)[ \t]*+(?P<name>{})(?![\w-])(?P<colons>(?>(?: ?[:：]){{0,3}}))[ \t]*+".format(
        "|".join(_NAMES).replace(":", _AFTER_DOMAIN.pattern)
    ),
    re.IGNORECASE,
)
_LABEL_ATTEMPT = re.compile(
    r"\.\.(?:[ \t]++_[\w.-]++(?:[：;].*+)?|[ \t]++(?:cn_)?api_[\w.-]++:?|_[\w.-]++:|[ \t]++_[ \t][\w.-]++:)"
)
_SEPARATOR = re.compile("[-_]")
# Once mended, these look nothing up and so can raise no new warning.
_SELF_CONTAINED = ADMONITIONS | {"math"}


def _meant_by(attempt: re.Match[str]) -> str:
    return _AFTER_DOMAIN.sub(":", attempt["name"].lower())


def _hidden_directive(
    attempt: re.Match[str], span: Span, said: Message, fix: list[Replacement] | None, doubled: bool
) -> Problem:
    """A comment may be meant as one, so publishing it is never more than a suggestion."""
    if doubled:
        return Problem(span, said, fix, certain=False)
    name = _meant_by(attempt)
    said = Message(
        "This is a comment, which readers do not see. For a directive, write “.. {name}::”.", name=name
    )
    is_remark = not attempt["name"].islower() or name == "todo"  # as in TODO: and NOTE:
    return Problem(span, said, fix, Severity.HINT if is_remark else Severity.WARNING, certain=False)


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains=r"Unknown directive type|malformed hyperlink target|Literal block expected",
    covers=("prose", "bad-indentation"),
)
def mistyped_directive(page: Page) -> Iterator[Problem]:
    """A directive is written “.. name:: ”, and a label “.. _name:”. Anything else after two dots is a
    comment, which vanishes with all that is indented under it.
    """
    document, text = page.document, page.text
    for block in (*document.of_kind(Kind.COMMENT), *document.of_kind(Kind.PARAGRAPH)):
        if text[block.start] not in ".。…":
            continue
        line = block.head
        if attempt := _ATTEMPT.match(text, *line):
            name, colons = _meant_by(attempt), attempt["colons"]
            alone = attempt.end() == line.end or name in CODE_DIRECTIVES | {
                "versionadded",
                "versionchanged",
                "deprecated",
            }
            if not colons and not (alone and block.kind is Kind.COMMENT):
                continue
            right = f".. {name}::" + " " * (attempt.end() < line.end)
            span = Span(line.start, attempt.end("colons"))
            said = Message("This is not a directive: write “.. {name}::”.", name=name)
            mends = name in _SELF_CONTAINED | {"code-block", "code"} and bool(colons)
            fix = [Replacement(Span(*attempt.span()), right)] if mends else None
            doubled = len(colons.replace(" ", "")) > 1
            if block.kind is Kind.COMMENT:
                yield _hidden_directive(attempt, span, said, fix, doubled)
            elif doubled or attempt["dots"] == "..":  # else it is a sentence that opens with an ellipsis
                yield Problem(span, said, fix, certain=doubled)
        elif _LABEL_ATTEMPT.fullmatch(text, *line):
            yield Problem(
                line,
                Message("This is not a label: write “.. _name:”."),
            )
    known = DIRECTIVES.union(page.input.vocabulary.directives) if page.input.vocabulary else DIRECTIVES
    for block in document.of_kind(Kind.DIRECTIVE):
        if block.name not in known and len(block.name) > 3:
            near = process.extractOne(block.name, _NAMES, scorer=OSA.distance, score_cutoff=1)
            if near and block.argument:
                start = block.start + text[block.start : block.argument.start].lower().find(block.name)
                said = Message(
                    "There is no directive “{name}”: write “{nearest}”.", name=block.name, nearest=near[0]
                )
                right = near[0] if near[0] in _SELF_CONTAINED | {"code-block"} else ""
                # Any other name may be that of an extension's directive.
                certain = _SEPARATOR.sub("", block.name) == _SEPARATOR.sub("", right)
                span = Span(start, start + len(block.name))
                lacks = None if certain else (NameKind.DIRECTIVE, block.name)
                yield Problem(span, said, right or None, certain=certain, lacks=lacks, near=(near[0],))


def _stray_body(document: Document, directive: Block, following: Block | None) -> Block | None:
    """The paragraph that an empty directive was meant to hold."""
    if not following or following.kind is not Kind.PARAGRAPH or following.parent is not directive.parent:
        return None
    return following if document.text.count("\n", directive.end, following.start) <= 2 else None


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains=r"Content block expected|Explicit markup ends without|directive is empty|admonition is empty",
)
def empty_directive(page: Page) -> Iterator[Problem]:
    """This directive holds nothing, because its body is not indented under it."""
    document = page.document
    flaws = document.flawed("empty-directive")
    following = dict(zip(document.blocks, document.blocks[1:], strict=False)) if flaws else {}
    for _, span, directive in flaws:
        assert isinstance(directive, Block)
        body = _stray_body(document, directive, following.get(directive))
        fix = None
        bare = directive.name in ADMONITIONS and len(directive.lines) == 1
        if body and bare and not page.text.startswith("**", body.start):
            fix = [insert(line.start, "    ") for line in body.lines]
        # After a blank line the paragraph may not be its body, and a `todo` would hide it.
        adjoins = body is not None and page.text.count("\n", span.end, body.start) == 1
        reach = Span(span.start, body.lines[0].end if body else span.end)
        yield Problem(span, fix=fix, reach=reach, certain=adjoins and directive.name != "todo")


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains=r'Error in "[^"]+" directive|Invalid C\+\+|Unexpected section title',
)
def directive_without_gap(page: Page) -> Iterator[Problem]:
    """A blank line must part this directive from its body, or the body is read as its arguments."""
    for _, span, directive in page.document.flawed("no-gap"):
        assert isinstance(directive, Block)
        fix = [insert(page.document.line_start(span.start), "\n")]
        yield Problem(
            span,
            fix=fix if directive.name in CODE_DIRECTIVES else None,
            reach=Span(directive.start, span.end),
            certain=page.text[span.start] not in ":：",  # or it may be a mistyped option
        )


RULES = [mistyped_directive, empty_directive, directive_without_gap]
