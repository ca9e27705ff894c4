"""Findings and rules as text: for a terminal, for GitHub Actions, and for the manual."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from click import style

from builder.core.findings import Edit, Finding, Severity
from builder.core.messages import Message
from builder.lint import RuleDoc, RuleExample
from builder.markup import Replacement, Span, replaced, width

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.HINT: "blue"}
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "notice"}
# A page must not be able to move the cursor or recolour the terminal.
_STEERING = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[\x00-\x1f{_STEERING}]")
_RAW_IN_JSON = re.compile(f"[{_STEERING}]")
_BEFORE, _MARKED, _AFTER = 24, 40, 16
_OLD = Message(" (not new)")
_FIXABLE = Message(" (fixable)")
_SUGGESTED = Message("Suggested: ")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _excerpt(finding: Finding, line: str) -> Iterator[str]:
    start = finding.column - 1
    end = min(finding.end_column - 1 if finding.end_line == finding.line else len(line), start + _MARKED)
    before = printable(("…" if start > _BEFORE else "") + line[max(start - _BEFORE, 0) : start]).lstrip()
    marked = printable(line[start:end])
    after = printable(line[end : end + _AFTER]) + ("…" if len(line) > end + _AFTER else "")
    if (before + marked + after).lstrip().startswith("::"):
        before = f"> {before}"  # or GitHub Actions would obey the line as a command
    yield f"    {before}{marked}{after}".rstrip()
    yield "    " + " " * width(before) + style("^" * max(width(marked), 1), fg=_COLOURS[finding.severity])


def _suggested(edits: Sequence[Edit], line: str) -> str:
    """The changed part of a line, as it would read with these edits in it."""
    start, end = edits[0].column - 1, edits[-1].end_column - 1
    changes = (Replacement(Span(each.column - 1, each.end_column - 1), each.text) for each in edits)
    middle = replaced(line[start:end], changes, start)
    return printable(line[max(start - _AFTER, 0) : start] + middle[: 2 * _MARKED] + line[end : end + _AFTER])


def _summary(findings: Sequence[Finding], pages: int) -> Message:
    checked = Message("{count} page", plural="{count} pages", count=pages)
    if not findings:
        return Message("No findings in {pages}.", pages=checked)
    counts = Counter(finding.severity for finding in findings)
    errors, warnings, hints = (each.counted(counts[each]) for each in Severity)
    fixable = sum(finding.fix is not None for finding in findings)
    return Message(
        "{errors}, {warnings} and {hints} in {pages}; --fix mends {fixable}. Read about a rule with "
        "--explain RULE.",
        errors=errors,
        warnings=warnings,
        hints=hints,
        pages=checked,
        fixable=fixable,
    )


def for_terminal(
    findings: Sequence[Finding], text_of: Callable[[str], str], pages: int, language: str
) -> Iterator[str]:
    for path, found in groupby(findings, lambda finding: finding.path):
        lines = text_of(path).split("\n")
        for each in found:
            notes = _OLD.say(language) * (not each.new) + _FIXABLE.say(language) * (each.fix is not None)
            yield (
                style(f"{printable(path)}:{each.line}:{each.column}: ", bold=True)
                + style(f"{each.severity}: ", fg=_COLOURS[each.severity], bold=True)
                + printable(each.message.say(language))
                + style(f" [{each.rule}]{notes}", dim=True)
            )
            if each.line <= len(lines) and lines[each.line - 1].strip():
                yield from _excerpt(each, lines[each.line - 1])
                edits = each.suggestion or ()
                if edits and all(e.line == e.end_line == each.line and "\n" not in e.text for e in edits):
                    yield f"    {_SUGGESTED.say(language)}{_suggested(edits, lines[each.line - 1]).strip()}"
        yield ""
    yield _summary(findings, pages).say(language)


def as_json(findings: Sequence[Finding], language: str) -> str:
    text = json.dumps([each.as_json(language) for each in findings], ensure_ascii=False, indent=1)
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _escaped(text: str, more: str = "") -> str:
    """Other control characters are dropped: the log would show them even if they were encoded."""
    return printable("".join(f"%{ord(each):02X}" if each in f"%\r\n{more}" else each for each in text))


def for_github(finding: Finding, language: str) -> str:
    """A workflow command. GitHub takes columns only within one line, and counts the last one in."""
    place = f"file={_escaped(finding.path, ':,')},line={finding.line},endLine={finding.end_line}"
    if finding.line == finding.end_line:
        place += f",col={finding.column},endColumn={max(finding.end_column - 1, finding.column)}"
    said = _escaped(finding.message.say(language))
    return f"::{_GITHUB_LEVELS[finding.severity]} {place},title={finding.rule}::{said}"


def _fenced(text: str, path: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return [fence + ("rst" if path.endswith(".rst") else "markdown"), text.rstrip("\n"), fence, ""]


def _example(example: RuleExample, language: str) -> list[str]:
    bad = Message("Reported in `{path}`:", path=example.path)
    fixed = Message("Corrected:")
    if example.automatic:
        fixed = Message("After `--fix`:")
    elif example.suggested:
        fixed = Message("With its suggestion accepted:")
    lines = [bad.say(language), "", *_fenced(example.bad, example.path)]
    if example.fixed_path:
        return [
            *lines,
            Message("Corrected by moving it to `{fixed_path}`.", fixed_path=example.fixed_path).say(language),
            "",
        ]
    if example.fixed != example.bad:
        lines += [fixed.say(language), "", *_fenced(example.fixed, example.path)]
    for path, text in example.fixed_files.items():
        lines += [
            Message("Corrected in `{path}`:", path=path).say(language),
            "",
            *_fenced(text, path),
        ]
    return lines


def _plain(text: str) -> str:
    return re.sub(r"[\\`*<_|$]", r"\\\g<0>", text)


def explained(rule: RuleDoc, language: str) -> str:
    examples = (line for example in rule.examples for line in _example(example, language))
    return "\n".join([f"{rule.name} ({rule.severity})", "", rule.explanation.say(language), "", *examples])


def manual(rules: Sequence[RuleDoc]) -> str:
    """docs/rules.md."""
    lines = [
        "# Lint rules",
        "",
        "Made from the rules and their examples by `galley lint --profile NAME --explain all`.",
        "Which are on depends on the profile. [Lint](lint.md) says how to change or silence a rule.",
        "",
        "| Topic | Rules |",
        "|---|---|",
    ]
    topics = [(topic, list(group)) for topic, group in groupby(rules, lambda rule: rule.topic_title)]
    lines += [
        f"| {topic.en} | {', '.join(f'[{each.name}](#{each.name})' for each in group)} |"
        for topic, group in topics
    ]
    lines.append("")
    for topic, group in topics:
        lines += [f"## {topic.en}", ""]
        for rule in group:
            said = rule.explanation
            lines += [
                f"### {rule.name}",
                "",
                f"**{rule.severity.title()}.** {_plain(said.en)}",
                "",
                _plain(said.say("zh")),
                "",
            ]
            lines += [line for example in rule.examples[:1] for line in _example(example, "en")]
    return "\n".join(lines).rstrip("\n")
