"""TeX that will not typeset."""

import re
from collections.abc import Iterator

from builder.findings import Severity
from builder.lint.document import Span
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.tex import tex_fault

_DEFINITION = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|DeclareMathOperator|def|let)\*?\s?\{?\\?([A-Za-z]+)"
)
# In Markdown two dollar signs are as often prices or shell variables; these marks show TeX.
_LOOKS_LIKE_TEX = re.compile(r"\\[A-Za-z]{2}|[_^]\{")


@rule(Severity.ERROR)
def broken_formula(page: Page) -> Iterator[Problem]:
    """MathJax cannot typeset this formula, and will show an error in its place.

    MathJax 无法排版这个公式，页面上会显示错误。
    """
    formulas = page.document.formulas
    defined = {name for formula in formulas for name in _DEFINITION.findall(formula.tex)}
    for tex, start, display, bare in formulas:
        meant = display or page.document.is_rst or _LOOKS_LIKE_TEX.search(tex)
        if meant and (fault := tex_fault(tex, defined, display and not bare)):
            yield Problem(Span(start + fault.span.start, start + fault.span.end), fault.message)
