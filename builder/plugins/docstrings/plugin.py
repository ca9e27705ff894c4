"""What the `docstrings` plug-in provides."""

from pathlib import Path

from builder.core.messages import Message
from builder.core.plugins import Plugin
from builder.lint.rule import RuleSet
from builder.lint.rules import has_translations
from builder.lint.rules.drift_pair import GeneratedSide
from builder.plugins.docstrings import rules, type_rules
from builder.plugins.docstrings.lookups import english_api
from builder.plugins.docstrings.pages import EnglishPages
from builder.plugins.docstrings.pairing import pair_with_docstrings
from builder.plugins.docstrings.reader import PackageReader
from builder.site.questions import Questions

PLUGIN = Plugin(
    Path(__file__).parent,
    parts=[
        RuleSet(
            "api-drift",
            Message("An API in two languages"),
            [*rules.RULES, *type_rules.RULES],
            has_translations,
        ),
        PackageReader(),
        EnglishPages(),
        Questions([english_api]),
        GeneratedSide(pair_with_docstrings),
    ],
    implied_by=("api.package",),
)
