"""The rule reference, made from the rules' manuals and their examples."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.plugins import load_plugins
from builder.languages import Language
from builder.lint.rulebook import rulebook
from builder.profiles import LanguageSettings, Profile


@dataclass(frozen=True)
class RuleExample:
    bad: str
    fixed: str
    path: str = "docs/guides/page_cn.rst"
    automatic: bool = False  # whether the rule's own fix makes `fixed` from `bad`
    suggested: bool = False  # or its suggestion does
    # The rest of the site, by path: with the bad page, with the fixed one, and before the change.
    files: dict[str, str] = field(default_factory=dict)
    fixed_files: dict[str, str] = field(default_factory=dict)
    base_files: dict[str, str] = field(default_factory=dict)
    fixed_path: str = ""  # where the remedy is to move the page
    api: dict[str, str] = field(default_factory=dict)  # the API package's source files, by path


@dataclass(frozen=True)
class RuleDoc:
    name: str
    severity: Severity
    topic: str  # the name of its rule set
    topic_title: Message
    explanation: Message
    examples: tuple[RuleExample, ...]


@cache
def _examples_in(folder: Path) -> dict[str, tuple[RuleExample, ...]]:
    return {
        name: tuple(RuleExample(**table) for table in tables)
        for file in sorted((folder / "examples").glob("*.toml"))
        for name, tables in tomllib.loads(file.read_text("utf-8-sig")).items()
    }


def examples(profile: Profile) -> dict[str, tuple[RuleExample, ...]]:
    """By rule. Each file in `examples/` holds `[[rule-name]]` tables with the fields of `Example`."""
    folders = [Path(__file__).parent, *(plugin.folder for plugin in load_plugins(profile.plugins))]
    return {name: found for folder in folders for name, found in _examples_in(folder).items()}


def rule_reference(profile: Profile, languages: Sequence[Language] = ()) -> list[RuleDoc]:
    """The rules that a profile turns on, by topic. With a project's `languages`, only those for them."""
    if languages:
        named = {each.code: LanguageSettings(locale=each.locale) for each in languages}
        profile = replace(profile, languages=named, detect_languages=False)
    bases = {each.base for each in languages}
    book, known = rulebook(profile), examples(profile)
    return [
        RuleDoc(name, rule.severity, topic, title, rule.explanation, known.get(name, ()))
        for topic, title in book.topics.items()
        for name, rule in sorted(book.rules.items())
        if rule.topic == topic
        if not (bases and rule.languages and bases.isdisjoint(rule.languages))
    ]
