"""Prose that its author may have meant letter for letter: names, quotations and other languages.

Chinese has no spaces to show where a name starts or ends, so a whole clause may be in doubt.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from builder.core.findings import Severity
from builder.lint.cover import Cover
from builder.lint.page import HAN, Page, has_han
from builder.lint.rule import Problem, Rule
from builder.markup.document import Kind, Markup, Run, Span

# What a place is, from the surest: not prose at all, very likely a name, or perhaps meant as it is.
_SYNTAX, _NAME, _PERHAPS = "syntax", "name", "perhaps"

_BREAKS = r"\s\x00-\x02，。；：、！？（）“”‘’《》【】「」"
_CLAUSE = re.compile(rf"[^{_BREAKS},;<>]++")
_JOINED = re.compile(rf"[/@]|\\[^\W_]|[{HAN}][_=]|(?:[_=$]|--|(?<![A-Z])#)[{HAN}]")
_ROOT = re.compile(r"~?/|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\")
_HAN_IN_PATH = re.compile(rf"[{HAN}][/\\]|[/\\][{HAN}]")
_LATIN_WORD = re.compile(r"[\w.+-]++", re.ASCII)
_EXTENSION = re.compile(r"\.(?:[a-z][a-z0-9]{0,15}|[A-Z][A-Z0-9]{1,4}|7z)(?![A-Za-z0-9])")
_SET_APART = re.compile(
    rf"(?<=[{HAN}] )[{HAN}][^{_BREAKS}]{{1,20}}+(?![^{_BREAKS}])"
    rf"|(?<![^{_BREAKS}])[^{_BREAKS}]{{2,20}}+(?<=[{HAN}])(?= [{HAN}])"
)
_ENCLOSED = re.compile(
    r"“[^“”]{1,300}+”|‘[^‘’]{1,300}+’|「[^「」]{1,300}+」|『[^『』]{1,300}+』|《[^《》]{1,300}+》"
    r"""|"[^"]{0,300}+"|(?<![A-Za-z])'[^'\n]{0,80}+'|<[^<>\s]{1,80}+>|\{[^{}]{1,200}+\}"""
    r"|\|[^|\s]{1,80}+\||\[[^\[\]\s]{1,80}+\]"
)
_ENTITY = r"&#?[A-Za-z0-9]{1,32}+;"
_EMOJI = r"(?<![A-Za-z0-9]):[a-z0-9_+-]{1,50}+:"
_TEMPLATE = r"\{\{[^{}]{1,200}+\}\}|\{%[^{}]{1,200}+\}|\{[#.][^{}]{1,200}+\}"
_RST_SYNTAX = re.compile(f"{_ENTITY}|{_EMOJI}|{_TEMPLATE}")
_MARKDOWN_SYNTAX = re.compile(rf"{_RST_SYNTAX.pattern}|!(?=[\[\x01])|(?<![^\x00\n]):[^:\s]{{1,40}}+:(?=\s|$)")
# Raw HTML goes on across a blank line, where Markdown starts a new paragraph.
_RAW_HTML = re.compile(r"<(/?)(?:pre|textarea|script|style)\b|<!--|(-->)", re.IGNORECASE)
_ABOUT_CHARACTERS = re.compile("[全半][角形]|部首|零宽")
_KANA_OR_HANGUL = re.compile("[\u3041-\u3096\u30a1-\u30fa\uac00-\ud7a3]")
_FUNCTION_WORDS = "[Tt]he|[Tt]his|an|is|are|of|to|and|or|in|on|at|for|with|as|by|from|that|it|be|you"
_ENGLISH_WORD = re.compile(rf"(?<![^\s\x00-\x02])(?:{_FUNCTION_WORDS}) ")
_HAN_RUN = re.compile(f"[{HAN}]+")
_HAN_TO_AN_ENGLISH_WORD = 4
_TYPE_FIELDS = ("type", "rtype", "vartype", "meta")


def _length(pattern: re.Pattern[str], text: str) -> int:
    return sum(map(len, pattern.findall(text)))


def _reads_as_english(text: str, least_words: int) -> bool:
    words = len(_ENGLISH_WORD.findall(text))
    return words >= least_words and words * _HAN_TO_AN_ENGLISH_WORD >= _length(_HAN_RUN, text)


def _names(words: str, package: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Paths, file names, addresses and identifiers."""
    for clause in _CLAUSE.finditer(words):
        start, text = clause.start(), clause[0].rstrip(".:!?")
        if _JOINED.search(text):
            sure = _ROOT.match(text) and _HAN_IN_PATH.search(text)
            yield _NAME if sure else _PERHAPS, (start, start + len(text))
        dotted = (word for word in _LATIN_WORD.finditer(text) if not word[0].startswith(f"{package}."))
        ends = [found.end() for word in dotted for found in _EXTENSION.finditer(text, *word.span())]
        if ends:
            sure_file = ends[-1] == len(text) and words[start - 1 : start] == " "
            yield _NAME if sure_file else _PERHAPS, (start, start + ends[-1])
    yield from ((_PERHAPS, found.span()) for found in _SET_APART.finditer(words))


class Doubts:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._places: dict[Run, tuple[Cover, bool]] = {}

    @cached_property
    def _is_mostly_english(self) -> bool:
        return _reads_as_english(self.page.prose, least_words=3)

    @cached_property
    def _raw_html(self) -> Cover:
        spans, opened = [], None
        for mark in () if self.page.document.is_rst else _RAW_HTML.finditer(self.page.text):
            if not (mark[1] or mark[2]):
                opened = opened or mark
            elif opened and (opened[0] == "<!--") == bool(mark[2]):
                spans.append((_SYNTAX, Span(opened.start(), mark.end())))
                opened = None
        return Cover(spans)

    def _words(self, run: Run) -> str:
        """Its prose, with a Windows path's backslashes and a broken substitution's bar put back."""
        words = list(self.page.prose[run.start : run.end])
        for inline in run.inlines:
            written = run.read(Span(inline.start, inline.end))
            if inline.kind is Markup.ESCAPE and written[0] in "\\|" and not written[-1].isspace():
                words[inline.start - run.start : inline.end - run.start] = written
        return "".join(words)

    def _is_data(self, run: Run) -> bool:
        """Whether it is in a field that names a type, or that opens the page as its metadata."""
        fields = (block for block in run.block.ancestors() if block.kind is Kind.FIELD)
        titles = self.page.document.of_kind(Kind.TITLE)
        return any(
            field.name.partition(" ")[0] in _TYPE_FIELDS
            or (not field.parent and bool(titles) and field.start < titles[0].start)
            for field in fields
        )

    def _survey(self, run: Run) -> tuple[Cover, bool]:
        """Its doubtful places, and whether it is in another language than Chinese."""
        words = self._words(run)
        syntax = _RST_SYNTAX if self.page.document.is_rst else _MARKDOWN_SYNTAX
        places = list(_names(words, self.page.profile.api.package or "\0"))
        places += [(_SYNTAX, found.span()) for found in syntax.finditer(words)]
        places += [(_PERHAPS, found.span()) for found in _ENCLOSED.finditer(words)]
        quotes_chinese = has_han(words) and (self._is_mostly_english or _reads_as_english(words, 2))
        if quotes_chinese or _ABOUT_CHARACTERS.search(words) or self._is_data(run):
            places.append((_PERHAPS, (0, len(words))))
        foreign = bool(
            _KANA_OR_HANGUL.search(words) or (self._is_mostly_english and _ENGLISH_WORD.search(words))
        )
        return Cover((kind, Span(run.start + a, run.start + b)) for kind, (a, b) in places), foreign

    def weighed(self, rule: Rule, problem: Problem) -> Problem | None:
        """A problem with wording or typography: as it is, with less confidence, or None if it is none."""
        place = self.page.document.run_at(problem.span.start)
        if not place:
            return problem
        if place[0] not in self._places:
            self._places[place[0]] = self._survey(place[0])
        cover, foreign = self._places[place[0]]
        if foreign and rule.languages == ("zh",):
            return None
        spans = [each.span for each in problem.replacements] or [problem.span]

        def is_in(kind: str) -> bool:
            # Text may be put in at a place's edge.
            return any(
                cover.holds(kind, start) and (end > start or cover.holds(kind, start - 1))
                for start, end in spans
            )

        if is_in(_SYNTAX) or self._raw_html.holds(_SYNTAX, problem.span.start):
            return None
        if is_in(_NAME):
            return replace(problem, certain=False, severity=Severity.HINT)
        return replace(problem, certain=False) if is_in(_PERHAPS) else problem
