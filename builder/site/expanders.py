"""Macros: lines of RST that a plug-in replaces with other RST before Sphinx reads the page."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from builder.core.plugins import parts
from builder.core.text import Expansion
from builder.markup.document import NO_MACROS
from builder.profiles import Profile
from builder.site.questions import Ask


@dataclass(frozen=True)
class Expander:
    """A plug-in's part: one kind of macro. Lint reads its line as a block with a blank line on each side."""

    keyword: str  # the editor highlights it, and completes API names after it and a colon
    opening: str  # a regular expression for the start of such a line
    expand: Callable[[str, Ask], Expansion]  # of a whole page
    count_examples: Callable[[str], int] = lambda text: 0  # how many code examples it adds to a text


def macro_keywords(profile: Profile) -> list[str]:
    return [each.keyword for each in parts(profile.plugins, Expander)]


def macro_pattern(profile: Profile) -> re.Pattern[str]:
    openings = [f"(?:{each.opening})" for each in parts(profile.plugins, Expander)]
    return re.compile("|".join(openings)) if openings else NO_MACROS


def macro_examples(profile: Profile, text: str) -> int:
    return sum(each.count_examples(text) for each in parts(profile.plugins, Expander))


def expand_macros(profile: Profile, text: str, ask: Ask) -> Expansion:
    """Each line of the result leads back to a line of `text`, however many expanders have run."""
    result = Expansion(text)
    for expander in parts(profile.plugins, Expander):
        step = expander.expand(result.text, ask)
        if step.origins and result.origins:
            step = Expansion(step.text, tuple(result.origins[line - 1] for line in step.origins))
        result = Expansion(step.text, step.origins or result.origins)
    return result
