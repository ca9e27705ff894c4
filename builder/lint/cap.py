"""Cuts a flood of one rule's findings short, and says that it did."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from builder.core.findings import Finding
from builder.core.messages import Message, sentences

# Of one rule on one page. More than this help nobody.
MOST_FINDINGS = 1000
_MORE = Message("There are more on this page.")


def with_more(said: Message) -> Message:
    """For the last finding that is shown of a rule that has more."""
    return sentences(said, _MORE)


def is_capped(findings: Iterable[Finding]) -> bool:
    return any(each.message.en.endswith(_MORE.en) for each in findings)


def capped(findings: Sequence[Finding]) -> list[Finding]:
    """A page's first findings of each rule. New ones are counted apart, so that old ones hide none."""
    totals = Counter((each.rule, each.new) for each in findings)
    seen: Counter[tuple[str, bool]] = Counter()
    kept = []
    for each in findings:
        kind = each.rule, each.new
        seen[kind] += 1
        if seen[kind] == MOST_FINDINGS < totals[kind]:
            kept.append(replace(each, message=with_more(each.message)))
        elif seen[kind] <= MOST_FINDINGS:
            kept.append(each)
    return kept
