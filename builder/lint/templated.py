"""Some projects fill in placeholders, such as `{TARGET}` or Jinja's, before Sphinx reads a page."""

import re
from collections.abc import Iterator
from dataclasses import replace

from builder.core.findings import Severity
from builder.core.messages import Message, sentences
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, Rule
from builder.lint.sphinx_warnings import SPHINX
from builder.lint.unchecked import Found, is_left_out
from builder.site.site import Site
from builder.site.unrun_conf import unrun_conf

_NAME = r"(?:\{[A-Z][A-Z0-9_]{3,60}+\}|\{\{[^{}\n]{1,100}+\}\}|\{%[^{}\n]{1,200}%\})"
_IN_A_TARGET = re.compile(rf"(?<![${{]){_NAME}")
_IN_TEXT = re.compile(rf"(?<![${{}}^A-Za-z_]){_NAME}")  # not a shell's variable, nor an argument in TeX
_NEARBY = 1000
_ABOUT_SOURCE_TEXT = ("broken-formula", "trailing-whitespace", "tab-character")


def conf_may_rewrite(site: Site, language: str) -> bool:
    return unrun_conf(site, language).may_rewrite_pages


def _placeholder_at(page: Page, rule: Rule, problem: Problem) -> str | None:
    """In the name that is missed, or else on the line, unless the project's own Sphinx has had its say."""
    is_confirmed = page.input.vocabulary is not None and (rule.guesses or rule.name == SPHINX)
    is_about_markup = rule.topic in ("markup", "references") and rule.name not in _ABOUT_SOURCE_TEXT
    if is_confirmed or not is_about_markup or Severity.HINT in (rule.severity, problem.severity):
        return None
    start, _ = problem.reach if problem.reach and rule.name == "short-underline" else problem.span
    before = page.text[max(start - _NEARBY, 0) : start].rpartition("\n")[2]
    line = before + page.text[start : start + _NEARBY].partition("\n")[0]
    if problem.lacks:  # docutils gives a name in lower case
        return next(
            (each for each in _IN_A_TARGET.findall(line) if each.lower() in problem.lacks[1].lower()), None
        )
    return next(iter(_IN_TEXT.findall(line)), None)


def with_templated_as_hints(page: Page, found: Found) -> Iterator[tuple[Rule, Problem]]:
    may_have_any = not page.profile.complete and "{" in page.text
    if may_have_any and "{%" in page.prose and page.derived(is_left_out):  # all of it is a template
        found = [(rule, problem) for rule, problem in found if rule.topic != "markup"]
    for rule, problem in found:
        name = _placeholder_at(page, rule, problem) if may_have_any else None
        if name and page.ask(conf_may_rewrite, page.input.language):
            caveat = Message(
                "Not checked: the project may replace {name} before Sphinx reads it.", name=shown(name)
            )
            said = sentences(caveat, problem.message or rule.summary)
            yield rule, replace(problem, message=said, severity=Severity.HINT, fix=None)
        else:
            yield rule, problem
