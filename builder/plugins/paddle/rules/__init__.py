"""Paddle's house rules, after its guides to API pages and to PyTorch mapping pages."""

from builder.core.messages import Message
from builder.lint.rule import RuleSet
from builder.plugins.paddle.rules import (
    api_examples,
    api_layout,
    api_parameters,
    live_markdown,
    mapping_category,
    mapping_code,
    mapping_headings,
    mapping_table,
    overview,
)
from builder.plugins.paddle.settings import house_style

RULE_SETS = (
    RuleSet(
        "api",
        Message("API pages"),
        [*api_layout.RULES, *api_parameters.RULES, *api_examples.RULES],
        lambda profile: house_style(profile).api_style,
    ),
    RuleSet(
        "copy-from",
        Message("Copied examples"),
        [api_examples.copy_from_unresolved],
        lambda profile: bool(profile.api.package),
    ),
    RuleSet(
        "overview",
        Message("Overview pages"),
        overview.RULES,
        lambda profile: bool(house_style(profile).overview),
    ),
    RuleSet(
        "mapping",
        Message("Mapping pages"),
        [*mapping_headings.RULES, *mapping_category.RULES, *mapping_table.RULES, *mapping_code.RULES],
        lambda profile: house_style(profile).mapping_pages is not None,
    ),
    RuleSet(
        "live-markdown",
        Message("Markdown on the live site"),
        live_markdown.RULES,
        lambda profile: profile.lint.get("live_markdown") == "recommonmark",
    ),
)
