"""Chinese typography. These read `Page.prose`, so none of them fires in code, math or a target."""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import HAN, Page, has_han
from builder.lint.rule import Problem, rule
from builder.markup.document import MARK, OPAQUE, Kind, Span
from builder.markup.replacements import Replacement, insert

_WORD = "-A-Za-z0-9_./+"
_TIGHT_WORD = re.compile(
    rf"[{_WORD}](?<![{_WORD}].)(?:(?<=[{HAN}][A-Za-z0-9])[{_WORD}]*+|[{_WORD}]*+(?<=[A-Za-z0-9])(?=[{HAN}]))"
)
_STOPS = "，。；：、！？"
_SPACES = re.compile(
    rf"[ \u3000](?<=[{HAN}{_STOPS}（）A-Za-z0-9].)[ \u3000]*+(?=[{HAN}{_STOPS}（）A-Za-z0-9])"
)
_FULL_WIDTH = dict(zip(",;:?!.", "，；：？！。", strict=True))
_HALF_WIDTH_STOP = re.compile(
    rf"[,;:?!](?:(?<=[{HAN}].)(?![:/=])|(?<=[^\x00\n:].)(?= ?[{HAN}])) ?"
    rf"|\.(?<=[{HAN}]\.)(?=[\x00\n]|$| ?[{HAN}]) ?"
)
_BRACKETS = re.compile(r"[()（）\[\]{}\x00]")
_ROUND_BRACKETS = re.compile("[()（）]")
_DOUBLED = re.compile(r"[，。；、][，。；、,]++")
_DTYPE = r"(?:(?:b?float|u?int|complex|fp|bf)\d{1,3}|bool)\b"
_COMMA_AFTER_DTYPE = re.compile(r"""[8624lL][`'"]{0,2} ?[,，]""")  # much quicker to rule out
_COMMA = re.compile(" ?[,，] ?")
_LOOKALIKE = re.compile("[\u2f00-\u2fd5０-９Ａ-Ｚａ-ｚ]+|[\u200b\ufeff]+")
# In these languages such characters are ordinary.
_WITH_WIDE_LETTERS, _WITH_HIDDEN_SPACES = {"ja", "ko"}, {"th", "km", "lo", "my"}
_SOFT_BREAK = re.compile(rf"\n(?<=[{HAN}]\n)\x00*+[{HAN}]")
_CHINESE_STOP = re.compile(rf"[{_STOPS}（）]")
_KANA = re.compile("[\u3041-\u30fa]")
_NEARBY = 80
# Words that are spelt with both scripts.
_COMPOUND = re.compile(
    "T恤|U盘|X光|X射线|B超|B站|A股|C位|K歌|AA制|(?<=卡拉)OK|(?<=阿)Q|(?<=维生素)[A-K]|(?<=哆啦)A"
)
_ORDINAL = re.compile(
    r"(?:(?<![^\s\x00\x02(（])|第 ?|步骤 ?|附录 ?)"
    r"(?:[〇零一二三四五六七八九十百甲乙丙丁]{1,4}|\d{1,3}(?= ?[步章节条]))"
    r" ?(?:[步章节条]|部分)?\Z"
)
# After these a colon introduces what follows. After other words it may join a pair, as in 主机:端口.
_INTRODUCES = re.compile(r"(?:默认值?|注意?|例如|比如|如下|示例|说明|返回值?|参数|其中|包括|[为是有])\Z")
_SMILEY = re.compile(r"[:;]-?(?:\)|\((?!\w))")
_TALKS_OF_MARKS = re.compile(r"""[“”‘’"'()]""")  # on both sides of one


@rule(Severity.WARNING, languages=("zh",))
def cjk_latin_spacing(page: Page) -> Iterator[Problem]:
    """Put a space between Chinese and Latin letters or digits."""
    prose = page.prose
    for word in _TIGHT_WORD.finditer(prose):
        start, end = word.span()
        if _COMPOUND.match(prose, start) and end - start < 3:
            continue
        before = word[0][0].isalnum() and has_han(prose[start - 1 : start])
        after = word[0][-1].isalnum() and has_han(prose[end : end + 1])
        yield Problem(
            Span(start, end), fix=[insert(at, " ") for at, tight in ((start, before), (end, after)) if tight]
        )


@rule(Severity.WARNING, languages=("zh",))
def stray_space(page: Page) -> Iterator[Problem]:
    """Chinese takes no space between its characters or beside its punctuation. Beside a Latin word,
    or where the space may set a term apart, this is only a hint.
    """
    prose = page.prose
    for spaces in _SPACES.finditer(prose):
        span = Span(*spaces.span())
        before, after = prose[span.start - 1], prose[span.end]
        latin = before.isascii() or after.isascii()
        if before in _STOPS + "（" or after in _STOPS + "）":
            aligns = "\u3000" in spaces[0]
            yield Problem(span, fix="", severity=Severity.HINT if latin else None, certain=not aligns)
        elif not latin and has_han(before) and has_han(after):
            place = page.document.run_at(span.start)
            if place and place[0].block.kind is Kind.PARAGRAPH:
                yield Problem(span, severity=Severity.HINT)


def _is_bracketed(prose: str, offset: int, openers: str) -> bool:
    """Whether the nearest bracket on the left, within the line, is one of `openers`."""
    start = max(offset - _NEARBY, 0)
    brackets = _BRACKETS.findall(prose, start, offset)
    return bool(brackets) and brackets[-1] in openers


def _mismatched_brackets(page: Page) -> Iterator[Problem]:
    for run in page.document.runs:
        if "（" not in run.text and "）" not in run.text:
            continue
        opened: list[str] = []
        pairs = []
        for line in run.lines:
            for bracket in _ROUND_BRACKETS.finditer(page.prose, line.start, line.end):
                if bracket[0] in "(（":
                    opened.append(bracket[0])
                else:
                    pairs.append((opened.pop() if opened else "", bracket))
        # With a bracket left over, as in the interval (0, 1], the pairs may be the wrong ones.
        for opener, closer in () if opened or not all(opener for opener, _ in pairs) else pairs:
            if opener + closer[0] in ("(）", "（)"):
                said = Message("One of these brackets is full-width and the other half-width.")
                yield Problem(Span(*closer.span()), said, "）" if opener == "（" else ")")


def _ends_ordinal(prose: str, offset: int) -> bool:
    return prose[offset] == "." and bool(_ORDINAL.search(prose, max(offset - 10, 0), offset))


def _is_surely_punctuation(page: Page, stop: re.Match[str]) -> bool:
    """A mark with no space after it may be a part of a name or of a notation."""
    prose, start, mark = page.prose, stop.start(), stop[0][0]
    following = prose[start + 1 : start + 2]
    if mark == ":" and prose[start - 1] == " ":  # in RST, this may part a term from its classifier
        place = page.document.run_at(start)
        return not (place and place[0].block.name == "term")
    if _ends_ordinal(prose, start) or _SMILEY.match(prose, start):
        return False
    if mark in ",;" and _is_bracketed(prose, start, "("):  # it may be a tuple
        return prose.startswith("可选", stop.end())
    if mark == ":" and following.isalnum():
        return bool(_INTRODUCES.search(prose, max(start - 4, 0), start))
    if mark in "?!":  # an operator, a pattern or a doubled mark
        return bool(has_han(prose[start - 1])) and (not following.isascii() or following <= " ")
    return mark != "." or not following.isalnum()


def _follows_opening_name(page: Page, stop: re.Match[str]) -> bool:
    """No Chinese stands before such a colon, and a space after it, so it reads as the name's own."""
    start = stop.start()
    line_start = page.document.line_start(start)
    return stop[0] == ": " and start - line_start < _NEARBY and not has_han(page.text, line_start, start)


@rule(Severity.WARNING, languages=("zh",))
def mixed_punctuation(page: Page) -> Iterator[Problem]:
    """Chinese text takes full-width punctuation, and a pair of brackets is of one width. After a name that
    opens a line, as in “size: 大小”, a half-width colon is only a hint.
    """
    prose = page.prose
    for stop in _HALF_WIDTH_STOP.finditer(prose):
        start, mark = stop.start(), stop[0][0]
        # After a bare address, a full-width mark could be taken for a part of it.
        if _is_bracketed(prose, start, "[{") or (
            prose[start - 1] == OPAQUE and page.text[start - 1] not in "`_$>)"
        ):
            continue
        if _ends_ordinal(prose, start) and prose[stop.end() : stop.end() + 1] > " ":
            continue
        right = _FULL_WIDTH[mark]
        said = Message("In Chinese text, write “{right}” for “{mark}”.", right=right, mark=mark)
        spaced = prose[start - 1] == " " and prose[start - 2] not in (OPAQUE, MARK, *"-+*")  # or a bullet
        fix = [Replacement(Span(start - spaced, stop.end()), right)]
        severity = Severity.HINT if _follows_opening_name(page, stop) else None
        yield Problem(Span(start, start + 1), said, fix, severity, certain=_is_surely_punctuation(page, stop))
    yield from _mismatched_brackets(page)


@rule(Severity.WARNING, languages=("zh",))
def doubled_punctuation(page: Page) -> Iterator[Problem]:
    """Two punctuation marks stand together where one is meant."""
    for marks in _DOUBLED.finditer(page.prose):
        if marks[0] != "。" * max(len(marks[0]), 3):  # an ellipsis of sorts
            yield Problem(Span(*marks.span()), fix=marks[0][0] if len(set(marks[0])) == 1 else None)


@cache
def _dtype_lists(package: str) -> re.Pattern[str]:
    item = rf"""[`'"]{{0,2}}(?:(?:{re.escape(package or "np")}|np)\.)?{_DTYPE}[`'"]{{0,2}}"""
    return re.compile(rf"(?<![\w.`'\"]){item}(?>(?: ?[,，、] ?{item})+)", re.ASCII | re.IGNORECASE)


@rule(Severity.WARNING, languages=("zh",), covers=("stray-space", "mixed-punctuation"))
def enumeration_comma(page: Page) -> Iterator[Problem]:
    """Separate the items of a Chinese enumeration with 、 rather than a comma."""
    prose, text = page.prose, page.text
    for items in (
        _dtype_lists(page.profile.api.package).finditer(text) if _COMMA_AFTER_DTYPE.search(text) else ()
    ):
        commas = [Span(*comma.span()) for comma in _COMMA.finditer(text, *items.span())]
        commas = [comma for comma in commas if prose[comma.start] == text[comma.start]]
        place = page.document.run_at(items.start()) if commas else None
        in_chinese = place and has_han(text, max(place[1].start, items.start() - _NEARBY), items.start())
        if in_chinese and not _is_bracketed(prose, items.start(), "([{"):
            fix = [Replacement(comma, "、") for comma in commas]
            yield Problem(Span(*items.span()), fix=fix, reach=Span(commas[0].start, commas[-1].end))


@rule(Severity.WARNING)
def lookalike_character(page: Page) -> Iterator[Problem]:
    """This is an invisible character, a full-width letter or digit, or a radical that only looks like the
    character meant. A search will not find the word.
    """
    prose = page.prose
    for found in _LOOKALIKE.finditer(prose):
        start, end = found.span()
        plain = normalize("NFKC", found[0]).strip("\u200b\ufeff")
        if page.languages & (_WITH_WIDE_LETTERS if plain else _WITH_HIDDEN_SPACES) and not has_han(plain):
            continue
        # Outside Chinese words, one may be shown on purpose, or let a long name wrap.
        in_words = [has_han(prose[start - 1 : start]), has_han(prose[end : end + 1])]
        yield Problem(Span(start, end), fix=plain, certain=any(in_words) if plain else all(in_words))


@rule(Severity.HINT, languages=("zh",))
def chinese_line_break(page: Page) -> Iterator[Problem]:
    """A line break between two Chinese characters may show as a gap on the live site. Break after
    punctuation, or not at all.
    """
    for found in _SOFT_BREAK.finditer(page.prose):
        yield Problem(Span(found.start() - 1, found.start()))


@rule(Severity.WARNING, languages=("en",))
def chinese_punctuation_in_english(page: Page) -> Iterator[Problem]:
    """English text takes ASCII punctuation."""
    for run in page.document.runs:
        if run.text.isascii() or has_han(run.text) or _KANA.search(run.text):
            continue
        paired = "（" in run.text  # a pair is one mistake
        for line in run.lines:
            for mark in _CHINESE_STOP.finditer(page.prose, line.start, line.end):
                is_named = all(_TALKS_OF_MARKS.match(page.prose, at) for at in (mark.start() - 1, mark.end()))
                if (mark[0] != "）" or not paired) and not is_named:
                    yield Problem(Span(*mark.span()))


RULES = [
    cjk_latin_spacing,
    stray_space,
    mixed_punctuation,
    doubled_punctuation,
    enumeration_comma,
    lookalike_character,
    chinese_line_break,
    chinese_punctuation_in_english,
]
