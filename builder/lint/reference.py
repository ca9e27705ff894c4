"""The rule reference, made from the rules' manuals and their examples."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.rulebook import rulebook
from builder.profiles import Profile, load_profile

TOPICS = {
    "markup": Message("Markup"),
    "references": Message("References"),
    "prose": Message("Chinese prose"),
    "terms": Message("Terms"),
    "api": Message("API pages"),
    "drift": Message("Chinese against English"),
    "mapping": Message("Mapping pages"),
    "change": Message("A whole change"),
}


@dataclass(frozen=True)
class Example:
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
    topic: str  # a key of TOPICS
    explanation: Message
    examples: tuple[Example, ...]


@cache
def examples() -> dict[str, tuple[Example, ...]]:
    """By rule. Each file in examples/ holds `[[rule-name]]` tables with the fields of `Example`."""
    return {
        name: tuple(Example(**table) for table in tables)
        for file in sorted((Path(__file__).parent / "examples").glob("*.toml"))
        for name, tables in tomllib.loads(file.read_text("utf-8")).items()
    }


def rule_reference(profile: Profile | None = None) -> list[RuleDoc]:
    """The rules that a profile turns on, by topic. By default, Paddle's, which has them all."""
    rules = rulebook(profile or load_profile("paddle")).rules.values()
    return [
        RuleDoc(each.name, each.severity, each.topic, each.explanation, examples().get(each.name, ()))
        for each in sorted(rules, key=lambda each: (list(TOPICS).index(each.topic), each.name))
    ]
