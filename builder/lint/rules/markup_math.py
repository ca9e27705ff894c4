"""TeX that will not typeset."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message, sentences
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Document, Formula, Kind, Span
from builder.markup.markdown_inline import PRICES
from builder.markup.replacements import insert
from builder.markup.tex import COMMANDS, tex_fault
from builder.site.tex_macros import tex_names_defined
from galley_agent.formulas import tex_names

_DEFINITION = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|DeclareMathOperator|def|let)\*?\s?\{?\\?([A-Za-z]+)"
)
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\([A-Za-z]{3,}+)")
_BY_VERSION = Message("MathJax 4, which Sphinx 9 loads, refuses it; earlier versions do not.")
# In Markdown two dollar signs are as often prices or shell variables; these marks show TeX.
_LOOKS_LIKE_TEX = re.compile(r"\\[A-Za-z]{2}|[_^]\{")


def _macros(document: Document) -> set[str]:
    return {name for formula in document.formulas for name in _DEFINITION.findall(formula.tex)}


def _all_macros(page: Page) -> set[str]:
    """With those of included files and of the project. A package that a formula loads may bring any."""
    documents = [page.document, *page.included]
    used = {name for formula in page.document.formulas for name in tex_names(formula.tex)}
    if any("\\require" in formula.tex for each in documents for formula in each.formulas):
        return used
    of_project = page.ask(tex_names_defined, page.input.language, sorted(used - COMMANDS))
    return set(of_project).union(*map(_macros, documents))


def _is_drawn(page: Page, formula: Formula) -> bool:
    """In Markdown, dollar signs and bare environments are text unless the project switches them on."""
    if page.document.is_rst:
        return True
    if page.text.endswith("$", 0, formula.start):
        return page.has_myst("dollarmath")
    return not formula.bare or page.has_myst("amsmath")


@rule(Severity.ERROR)
def broken_formula(page: Page) -> Iterator[Problem]:
    """MathJax cannot typeset this formula, and will show an error in its place."""
    defined = _macros(page.document)
    for formula in page.document.formulas:
        tex, start, display, bare = formula
        meant = display or page.document.is_rst or _LOOKS_LIKE_TEX.search(tex)
        # Other files are read only for a formula that fails without them.
        is_doubtful = meant and tex_fault(tex, defined, display and not bare) and _is_drawn(page, formula)
        if is_doubtful and (fault := tex_fault(tex, page.derived(_all_macros), display and not bare)):
            span = Span(start + fault.span.start, start + fault.span.end)
            if fault.only_in_mathjax_4 and not page.profile.complete:
                yield Problem(span, sentences(fault.message, _BY_VERSION), severity=Severity.WARNING)
            else:
                yield Problem(span, fault.message)


@rule(Severity.HINT, on=Scope.MARKDOWN)
def accidental_formula(page: Page) -> Iterator[Problem]:
    """The text between these two dollar signs is drawn as a formula. If they are prices or variables,
    write each as “\\$”.
    """
    for run in page.document.runs if "$" in page.text else ():
        for inline in run.inlines:
            if inline.role == PRICES and run.block.kind is not Kind.HTML and page.has_myst("dollarmath"):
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
