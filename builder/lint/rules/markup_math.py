"""TeX that will not typeset."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Document, Kind, Span
from builder.markup.markdown_inline import PRICES
from builder.markup.replacements import insert
from builder.markup.tex import COMMANDS, tex_fault

_DEFINITION = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|DeclareMathOperator|def|let)\*?\s?\{?\\?([A-Za-z]+)"
)
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\([A-Za-z]{3,}+)")
# In Markdown two dollar signs are as often prices or shell variables; these marks show TeX.
_LOOKS_LIKE_TEX = re.compile(r"\\[A-Za-z]{2}|[_^]\{")


def _macros(document: Document) -> set[str]:
    return {name for formula in document.formulas for name in _DEFINITION.findall(formula.tex)}


def _macros_from_elsewhere(page: Page) -> set[str]:
    """Those of included files, and those that the project gives MathJax."""
    settings = (page.profile.sphinx.get(f"mathjax{version}_config") or {} for version in (3, 4))
    configured = {name for each in settings for name in each.get("tex", {}).get("macros", ())}
    return configured.union(*map(_macros, page.included))


@rule(Severity.ERROR)
def broken_formula(page: Page) -> Iterator[Problem]:
    """MathJax cannot typeset this formula, and will show an error in its place."""
    defined = _macros(page.document)
    known = None
    for tex, start, display, bare in page.document.formulas:
        meant = display or page.document.is_rst or _LOOKS_LIKE_TEX.search(tex)
        if meant and tex_fault(tex, defined, display and not bare):
            # Other files are read only for a formula that fails without them.
            known = defined | _macros_from_elsewhere(page) if known is None else known
            if fault := tex_fault(tex, known, display and not bare):
                yield Problem(Span(start + fault.span.start, start + fault.span.end), fault.message)


@rule(Severity.HINT, on=Scope.MARKDOWN)
def accidental_formula(page: Page) -> Iterator[Problem]:
    """The text between these two dollar signs is drawn as a formula. If they are prices or variables,
    write each as “\\$”.
    """
    for run in page.document.runs if "$" in page.text else ():
        for inline in run.inlines:
            if inline.role == PRICES and run.block.kind is not Kind.HTML:
                fix = [insert(inline.start, "\\"), insert(inline.inner.end, "\\")]
                yield Problem(Span(inline.start, inline.end), fix=fix, certain=False)


@rule(Severity.WARNING)
def doubled_backslash(page: Page) -> Iterator[Problem]:
    """Two backslashes break the line, so this command is drawn as its letters. It was probably copied from a
    Python string.
    """
    # Another Markdown parser may have needed them.
    for formula in page.document.formulas if page.document.is_rst else ():
        for found in _DOUBLED_COMMAND.finditer(formula.tex):
            if found[1] in COMMANDS:
                yield Problem(Span(formula.start + found.start(), formula.start + found.end()))


RULES = [broken_formula, doubled_backslash, accidental_formula]
