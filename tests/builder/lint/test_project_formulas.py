"""Formulas are checked as the project's own MathJax would draw them."""

import pytest

from builder.core.findings import Severity
from tests.support.any_project import MARKDOWN, PLAIN, RST, severities

CONE = r"\mathcal{C}"
DEFINES_A_CONE = {
    "MathJax 3": (f"mathjax3_config = {{'tex': {{'macros': {{'cone': {CONE!r}}}}}}}", {}),
    "MathJax 2": (f"mathjax_config = dict(TeX=dict(Macros=dict(cone=[{CONE!r}, 0])))", {}),
    "computed": ("mathjax3_config = {'tex': {'macros': {}}}\nmathjax3_config['tex']['macros'] = f()", {}),
    "filled in later": ("own = {}\nmathjax3_config = {'tex': {'macros': own}}\nown.update(f())", {}),
    "a package": ("mathjax4_config = {'tex': {'packages': {'[+]': ['kiln']}}}", {}),
    "LaTeX itself": ("extensions = ['sphinx.ext.imgmath']", {}),
    "a script": ("", {"docs/_static/math.js": "window.MathJax = {tex: {macros: {cone: 'C'}}};"}),
    "a template": ("", {"docs/_templates/layout.html": r"<p hidden>\(\newcommand{\cone}{C}\)</p>"}),
}


@pytest.mark.parametrize(("conf", "files"), DEFINES_A_CONE.values(), ids=DEFINES_A_CONE)
def test_a_formula_may_use_the_projects_commands_and_is_otherwise_checked(findings, conf, files):
    assert not findings(conf, RST, r":math:`\cone`", files)
    [fault] = findings(conf, RST, r":math:`\cone^{2`", files)
    assert fault.message.en == "This has no matching }."


@pytest.mark.parametrize("kind", ["MathJax 3", "MathJax 2", "a script", "a template"])
def test_a_command_that_the_project_does_not_define_is_a_fault(findings, kind):
    conf, files = DEFINES_A_CONE[kind]
    [fault] = findings(conf, RST, r":math:`\cone + \coen`", files)
    assert fault.message.en == r"There is no command \coen."


@pytest.mark.parametrize("tex", [r"\ce{A^2+_a_b}", r"\xmapsto{f}", r"\require{physics} \dv{x}"])
def test_a_formula_may_use_the_packages_that_mathjax_loads(findings, tex):
    assert not findings("", RST, f":math:`{tex}`")


@pytest.mark.parametrize(
    ("syntax", "body"),
    [
        ("dollarmath", r"$$\frac{a}{$$"),
        ("dollarmath", "From $5 to $6."),
        ("amsmath", "\\begin{align}\n\\coen\n\\end{align}"),
    ],
)
def test_markdown_has_formulas_only_where_they_are_switched_on(general, project, findings, syntax, body):
    assert not findings(PLAIN, MARKDOWN, body)
    assert findings(f"{PLAIN}myst_enable_extensions = [{syntax!r}]", MARKDOWN, body)
    own = f"---\nmyst:\n  enable_extensions: [{syntax}]\n---\n\n# Page\n\n{body}\n"
    assert general.check(project(PLAIN, {MARKDOWN: own}), MARKDOWN).findings


def test_an_alignment_that_only_the_newest_mathjax_refuses_is_a_warning(findings):
    formula = ".. math::\n\n   \\begin{align} a \\\\ b \\end{align}"
    assert severities(findings("", RST, formula)) == {Severity.WARNING}
    assert severities(findings("", RST, f"{formula}\n\n   c")) == {Severity.ERROR}
