"""The core's rule sets. Each module lists its rules at its end, and their examples are in ../examples."""

from builder.core.messages import Message
from builder.lint.rule import RuleSet
from builder.lint.rules import (
    change,
    drift_change,
    drift_content,
    drift_numbers,
    drift_omissions,
    entry_form,
    entry_markup,
    entry_wording,
    markup_blocks,
    markup_directives,
    markup_foreign,
    markup_inline,
    markup_limits,
    markup_math,
    markup_sphinx,
    markup_unfilled,
    markup_widths,
    prose,
    references,
    references_files,
    spelling,
)
from builder.profiles import Profile


def has_translations(profile: Profile) -> bool:
    return profile.detect_languages or len(profile.languages) != 1


RULE_SETS = (
    RuleSet(
        "markup",
        Message("Markup"),
        [
            *markup_blocks.RULES,
            *markup_directives.RULES,
            *markup_foreign.RULES,
            *markup_inline.RULES,
            *markup_limits.RULES,
            *markup_math.RULES,
            *markup_sphinx.RULES,
            *markup_unfilled.RULES,
            *markup_widths.RULES,
        ],
    ),
    RuleSet("references", Message("References"), [*references.RULES, *references_files.RULES]),
    RuleSet("change", Message("A whole change"), change.RULES),
    RuleSet(
        "drift",
        Message("Translations against their originals"),
        [*drift_change.RULES, *drift_content.RULES, *drift_numbers.RULES, *drift_omissions.RULES],
        has_translations,
    ),
    RuleSet(
        "entries",
        Message("Entries of a gettext catalog"),
        [*entry_form.RULES, *entry_markup.RULES, *entry_wording.RULES],
    ),
    RuleSet("prose", Message("Chinese prose"), prose.RULES),
    RuleSet("spelling", Message("Spelling"), spelling.RULES),
)
