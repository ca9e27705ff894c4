"""Sphinx's own warnings, and the comments that silence rules."""

from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.silencing import requests_in


@rule(Severity.ERROR)
def sphinx(page: Page) -> Iterator[Problem]:
    """Sphinx warned of something that no other rule explains. The finding has Sphinx's own severity."""
    return iter(())  # the engine makes these from the render's warnings


@rule(Severity.WARNING)
def unknown_silenced_rule(page: Page) -> Iterator[Problem]:
    """A comment silences a rule that does not exist, so it does nothing."""
    for request in requests_in(page.document):
        for span in request.names:
            name = page.document.read(span)
            if name not in page.rule_names:
                yield Problem(span, Message("There is no rule “{name}”.", name=shown(name)))


RULES = [sphinx, unknown_silenced_rule]
