"""Sphinx's warnings about text that a page takes from another file: an include, a docstring, a catalog."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import takewhile

from builder.core.findings import Finding, Severity, SphinxWarning
from builder.lint.includes import included_text
from builder.lint.page import Page
from builder.lint.rule import Rule
from builder.lint.sphinx_warnings import reworded, severity_of

_LONGEST_PARAGRAPH = 30  # lines


def _place(lines: list[str], number: int, words: list[str]) -> tuple[int, int, int, int]:
    """Sphinx names the first line of a paragraph. The words that it quotes are often further down."""
    number = max(min(number, len(lines)), 1)
    paragraph = list(takewhile(str.strip, lines[number - 1 : number - 1 + _LONGEST_PARAGRAPH]))
    for word in filter(None, words):
        for at, line in enumerate(paragraph, number):
            if (start := line.find(word)) >= 0:
                return at, start + 1, at, start + 1 + len(word)
    line = lines[number - 1].rstrip()
    return number, len(line) - len(line.lstrip()) + 1, number, len(line) + 1


def findings_in_other_files(page: Page, rule: Rule, warnings: Sequence[SphinxWarning]) -> Iterator[Finding]:
    lines: dict[str, list[str]] = {}
    for warning in dict.fromkeys(warnings):
        if warning.path not in lines:
            target = posixpath.relpath(f"/{warning.path}", f"/{posixpath.dirname(page.path)}")
            lines[warning.path] = page.ask(included_text, page.path, target).split("\n")
        message, words = reworded(warning.text)
        unread = lines[warning.path] == [""]  # too large, or made by the build
        line = max(warning.line, 1)
        place = (line, 1, line, 1) if unread else _place(lines[warning.path], line, words)
        severity = max(rule.severity, severity_of(warning), key=list(Severity).index)
        yield Finding(warning.path, *place, rule.name, severity, message)
