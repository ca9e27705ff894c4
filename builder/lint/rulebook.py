"""The rules that a profile turns on, with its severities and terms."""

from collections import Counter
from dataclasses import dataclass, replace

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.plugins import built_in_plugins, parts
from builder.lint.page import PageKind
from builder.lint.rule import Rule, RuleSet
from builder.lint.rules import RULE_SETS
from builder.lint.settings import Scope, Settings, bad_lint_settings, read_settings, refuse_unknown
from builder.lint.terms import FOR_CHINESE, term_rule
from builder.profiles import Profile


@dataclass(frozen=True)
class Rulebook:
    settings: Settings
    rules: dict[str, Rule]  # those that are on
    topics: dict[str, Message]  # the titles of their rule sets
    names: frozenset[str]  # of all that the profile or a comment may name, on or off


def _terms(profile: Profile, settings: Settings) -> RuleSet:
    kinds = parts(profile.plugins + built_in_plugins(), PageKind)
    scopes: dict[str, Scope | PageKind] = {each.name: each for each in kinds}
    scopes |= {each.value: each for each in Scope} | dict.fromkeys(FOR_CHINESE, Scope.ANY)
    for key, term in settings.terms.items():
        refuse_unknown(profile, f"terms.{key}.scope: ", [term.scope], scopes)
    rules = [term_rule(key, term, scopes[term.scope]) for key, term in settings.terms.items()]
    return RuleSet("terms", Message("Terms"), rules)


def _with_covers(rules: dict[str, Rule]) -> dict[str, Rule]:
    for covered in list(rules.values()):
        for name in rules.keys() & covered.covered_by:
            rules[name] = replace(rules[name], covers=(*rules[name].covers, covered.name))
    return rules


def _rulebook(profile: Profile) -> Rulebook:
    settings = read_settings(profile)
    core = [*RULE_SETS, _terms(profile, settings)]
    offered = [*core, *parts(profile.plugins, RuleSet)]
    # A profile or a page may go on naming a rule of a built-in plug-in that is off.
    known = [*core, *parts(profile.plugins + built_in_plugins(), RuleSet)]
    names = Counter(rule.name for each in known for rule in each.rules)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise bad_lint_settings(profile, Message("Two rules are named {name}.", name=repeated[0]))
    refuse_unknown(profile, "rules.", settings.rules, names)
    refuse_unknown(profile, "rule_sets: ", settings.rule_sets or (), [each.name for each in offered])
    chosen = [
        each
        for each in offered
        if (settings.rule_sets is None or each.name in settings.rule_sets) and each.applies(profile)
    ]
    rules = {
        rule.name: replace(rule, severity=Severity(severity), topic=each.name)
        for each in chosen
        for rule in each.rules
        if (severity := settings.rules.get(rule.name, rule.severity)) != "off"
    }
    used = {rule.topic for rule in rules.values()}
    topics = {each.name: each.title for each in chosen if each.name in used}
    return Rulebook(settings, _with_covers(rules), topics, frozenset(names))


_RULEBOOKS: dict[str, Rulebook] = {}


def rulebook(profile: Profile) -> Rulebook:
    if profile.digest not in _RULEBOOKS:
        _RULEBOOKS[profile.digest] = _rulebook(profile)
    return _RULEBOOKS[profile.digest]
