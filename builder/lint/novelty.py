"""Which findings a change brought in."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from builder.findings import Finding

# How much of its line, on each side, tells one finding from a like one elsewhere.
_CONTEXT = 8
_LONGEST_KEY = 200


def _parts(finding: Finding, lines: list[str]) -> tuple[str, str, str]:
    """The text before a finding on its line, its own text, and the text after."""
    line = lines[finding.line - 1] if finding.line <= len(lines) else ""
    start, end = finding.column - 1, finding.end_column - 1 if finding.end_line == finding.line else len(line)
    return (
        line[max(start - _LONGEST_KEY, 0) : start].lstrip(),
        line[start:end][:_LONGEST_KEY],
        line[end : end + _LONGEST_KEY],
    )


def _gist(finding: Finding) -> str:
    """A message's first sentence. Later ones give advice, which depends on the rest of the site."""
    return finding.message.en.partition(". ")[0].rstrip(".")


# From the surest likeness to the loosest. Each base finding answers for at most one of the head's.
_LIKENESSES: list[Callable[[Finding, str, str, str], Hashable]] = [
    lambda finding, before, own, after: (before, own, after, _gist(finding)),
    lambda finding, before, own, after: (before[-_CONTEXT:], own, _gist(finding)),
    lambda finding, before, own, after: (own, after[:_CONTEXT], _gist(finding)),
    lambda finding, before, own, after: (own, _gist(finding)),
    lambda finding, before, own, after: (before, own[:_CONTEXT], _gist(finding)),
    lambda finding, before, own, after: (before, own, after, finding.severity),
]


def mark_new(
    findings: Sequence[Finding], text: str, base_findings: Sequence[Finding], base_text: str
) -> list[Finding]:
    """`findings`, with `new` false where the base has the same one. The texts are `Source.text`."""
    lines, base_lines = text.split("\n"), base_text.split("\n")
    unmatched = {index: (each, *_parts(each, lines)) for index, each in enumerate(findings)}
    old = [(each, *_parts(each, base_lines)) for each in base_findings]
    for likeness in _LIKENESSES:
        keys = [(each[0].rule, likeness(*each)) for each in old]
        available, used = Counter(keys), Counter[Hashable]()
        for index, each in list(unmatched.items()):
            key = (each[0].rule, likeness(*each))
            if used[key] < available[key]:
                used[key] += 1
                del unmatched[index]
        remaining = []
        for key, each in zip(keys, old, strict=True):
            used[key] -= 1
            if used[key] < 0:
                remaining.append(each)
        old = remaining
    return [replace(each, new=index in unmatched) for index, each in enumerate(findings)]
