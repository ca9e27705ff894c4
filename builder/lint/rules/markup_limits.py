"""What a page holds that Sphinx, the preview or lint passes over."""

import re
from collections.abc import Iterator
from typing import Any

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Span
from builder.site.myst_syntax import chosen_syntax, front_matter, myst_settings, own_substitutions
from builder.site.plain_settings import SUBSTITUTION, plain_substitutions

_SETTINGS_KEY = re.compile(r"""^["']?(myst|substitutions)["']? *:""", re.MULTILINE)
_CUT_OFF = Message(
    "This is nested too deeply even for the preview, which leaves it out. In a list, the rest of the "
    "page goes too."
)
_UNREAD = Message("This is nested too deeply for lint, and was not checked.")


@rule(Severity.ERROR)
def deep_nesting(page: Page) -> Iterator[Problem]:
    """Sphinx's Markdown parser drops a list that is ten deep, with the rest of the page, and a quotation that
    is twenty deep. The preview shows them, but your own build will not, so nest less deeply.
    """
    for kind, span, _ in page.document.flawed("too-deep", "cut-off", "unread"):
        if kind == "unread":
            yield Problem(span, _UNREAD, severity=Severity.HINT)
        else:
            yield Problem(span, _CUT_OFF if kind == "cut-off" else None)


def _ignored_settings(keys: dict[str, Any], page: Page) -> list[str]:
    names = [*map(str, myst_settings(keys)), *keys.keys() & {"substitutions"}]
    followed = {"html_meta"}  # it changes nothing that a reader sees
    syntax = chosen_syntax(keys, page.profile)
    if syntax is not None and all(isinstance(each, str) and page.has_myst(each) for each in syntax):
        followed.add("enable_extensions")
    values = own_substitutions(keys)
    if page.has_myst(SUBSTITUTION) and len(plain_substitutions(values)) == len(values):
        followed.add("substitutions")
    return [name for name in names if name not in followed]


@rule(Severity.HINT, on=Scope.MARKDOWN)
def ignored_front_matter(page: Page) -> Iterator[Problem]:
    """The preview does not follow this setting of a page's front matter. Sphinx itself applies it, and so
    does the preview of a trusted project.
    """
    for block in page.document.blocks[:1] if page.input.vocabulary is None else ():
        key = _SETTINGS_KEY.search(page.text, 0, block.end) if block.name == "front_matter" else None
        names = _ignored_settings(front_matter(page.text[: block.end]), page) if key else []
        if key and "substitutions" in names:
            said = Message(
                "The preview does not expand these substitutions, because they are templates that could "
                "run code. Sphinx expands them when the project is built with its own conf.py."
            )
            yield Problem(Span(*key.span(1)), said)
        elif key and names:
            listed = shown(", ".join(names))
            said = Message(
                "The preview takes MyST's settings from the project's profile, and ignores {listed}.",
                listed=listed,
            )
            yield Problem(Span(*key.span(1)), said)


RULES = [deep_nesting, ignored_front_matter]
