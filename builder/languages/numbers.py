"""The numbers in a text, however its language writes them: 2-D, 二维, two, ２, 1 000 and 0,5."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import product

from babel import UnknownLocaleError
from babel.dates import get_month_names
from babel.numbers import get_decimal_symbol
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from builder.languages.scales import ALL_SCALES_KNOWN, MYRIADS, Measure, scale_at, unit_at

_HAN_DIGITS = {
    character: value
    for value, characters in enumerate(["零〇", "一", "二两兩俩", "三", "四", "五", "六", "七", "八", "九"])
    for character in characters
}
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN_NUMERAL = re.compile(f"[{''.join([*_HAN_DIGITS, *_HAN_UNITS])}]{{1,20}}+")
# Most numerals in Chinese text are parts of words, such as 一致 and 四舍五入. One that counts has a unit.
_HAN_COUNTS = re.compile(
    "[维維个個种種次倍位阶階层層项項条條列轴軸秒天张張块台步轮つ回枚]|元[组組]|通道|分[钟鐘間]|小[时時]|[時日]間"
)
_PLAIN_MARKS = str.maketrans("．－％−٫٬٪\u2009", ".-%-.,%\u202f")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_OTHER_DIGIT_OR_MARK = re.compile(rf"[\d{''.join(map(chr, _PLAIN_MARKS))}](?<![0-9])")
_PERSIAN_POINT = re.compile("(?<=[۰-۹])/(?=[۰-۹])")
_DIGITS, _DIGITS_OR_MYRIADS = (
    re.compile(
        r"(?=[.\d])(?:(?<![\w.])\.)?\d{1,30}+"
        rf"(?:[.,]\d{{1,30}}+|[ \xa0\u202f']{group}(?!\d)){{0,30}}(?:[eE][-+]?\d{{1,3}}+)?"
    )
    for group in (r"\d{3}", r"\d{3,4}")
)
_COUNT_IN_MYRIADS = ("zh", "ja", "ko")  # and so may group digits by four
_IN_MYRIADS = re.compile(r"[1-9]\d{0,3}([, \xa0\u202f'])\d{4}(?:\1\d{4})*(?:\.\d+)?")
_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_DOTTED_DATE = re.compile(
    rf"(?<![\d.])(?:{_DAY}\.{_DAY}\.{_YEAR}|{_YEAR}\.{_MONTH}\.(?=\d\d){_DAY})(?!\.?\d)"
)
# Each of these may as well be a fraction or a version.
_SHORT_DATE = re.compile(
    rf"(?:{_YEAR}\.{_MONTH}(?:\.[1-9])?|{_MONTH}\.{_YEAR}|(?=\d\d\.\d\d\.){_DAY}\.{_MONTH}(?:\.\d\d)?)"
    r"(?!\.?\d)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., \xa0\u202f'])\d{3})(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_IN_LAKHS = re.compile(r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?")
_LIST_SEPARATOR = re.compile(r"[, \xa0\u202f']")
_PART = re.compile(r"[^, \xa0\u202f']++")
_IN_A_NAME = re.compile(r"(?:(?<!\d)x|[A-Za-wyz_])\Z")
_BEFORE_A_WORD = re.compile(r"\s?[^\W\d_]")
_AFTERNOON = re.compile(r"(?::\d\d)? ?(?:pm|PM|p\.m)\b")
# Chinese and Japanese put no space before a minus sign.
_JOINING_DASH = re.compile(r"(?:[^\W\u3040-\u9fff]|[)\]}`%°]|\b[A-Za-z] |[\d)\]] )-\Z")
_ROUND_VERSION = re.compile(r"[1-9]\d*\.[1-9]0")  # 3.10 is not 3.1
_BEFORE_A_VERSION = re.compile(r"(?:Python|[Vv]ersion|\bv|版本) ?\Z")
_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)?")
_LONGEST_KEPT = 1000  # characters
_SPELT = (*range(101), 1000, 1_000_000)
# Words that a translator may well put as a number.
_IMPLYING = {
    "en": {
        "0": "no none empty nonzero zeros zeroes zeroed positive negative nonnegative scalar",
        "0.5": "half halved",
        "1": "a an once single ones unit last vector",
        "2": "both twice double doubled pair pairs couple binary square squared matrix matrices half",
        "3": "thrice triple triplet cube",
    },
    "zh": {"0": "空 正 负 負", "0.5": "半", "1": "单 單 首 每", "2": "双 雙 半 平方 对 對", "3": "立方"},
}
_HAN_IMPLIED = {
    word: [Decimal(value) for value, words in _IMPLYING["zh"].items() if word in words.split()]
    for word in " ".join(_IMPLYING["zh"].values()).split()
}
_HAN_IMPLYING = re.compile("|".join(_HAN_IMPLIED))


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    values: frozenset[Decimal | str]  # every way to read it: 50% is also 0.5. A version is text
    in_words: bool = False
    certain: bool = True  # false for the 32 of float32 or the 一 of 一致, which a translation need not have
    parts: tuple["Number", ...] = ()  # where it may be a list as well, as "100,200" may
    is_scaled: bool | None = False  # by a word such as "million". None before a word that may be one
    unit: str = ""  # as written
    measures: frozenset[Measure] = frozenset()

    @property
    def amounts(self) -> list[Decimal]:
        return [each for each in self.values if isinstance(each, Decimal)]


def _value(digits: str) -> Decimal | str:
    while digits.count(".") > 1 and digits.endswith(".0"):  # version 1.0.0 is 1.0
        digits = digits.removesuffix(".0")
    return Decimal(digits) if digits.count(".") < 2 else digits


def _as_one_number(digits: str, language: str) -> set[Decimal | str]:
    """Nothing for a list such as "1,2,3"."""
    decimal_comma = _has_decimal_comma(language)
    values = set() if _LIST_SEPARATOR.search(digits) else {_value(digits)}
    if (grouped := _GROUPED.fullmatch(digits)) and (grouped[1] != "." or decimal_comma):
        whole = digits[: grouped.start(2) - 1] if grouped[2] else digits
        values.add(Decimal(f"{whole.replace(grouped[1], '')}.{grouped[2] or 0}"))
    if _IN_LAKHS.fullmatch(digits):
        values.add(Decimal(digits.replace(",", "")))
    if language in _COUNT_IN_MYRIADS and _IN_MYRIADS.fullmatch(digits):
        values.add(Decimal(_LIST_SEPARATOR.sub("", digits)))
    if decimal_comma and re.fullmatch(r"\d+,\d+(?:[eE][-+]?\d+)?", digits):
        values.add(Decimal(digits.replace(",", ".")))
    return values


def _signs(before: str) -> tuple[int, ...]:
    """A dash after an operand may subtract, mark a range, or join a prefix to it, as in Hebrew."""
    if not before.rstrip(" ").endswith(("-", "–")):
        return (1,)
    is_sign = before.endswith("-") and not _JOINING_DASH.search(before)
    return (-1,) if is_sign else (1, -1)


def _scaled(number: Number, text: str, language: str) -> Number:
    """With the readings that a word such as "million" after it gives."""
    if not (scale := scale_at(text, number.end, language)):
        is_open = language not in ALL_SCALES_KNOWN and _BEFORE_A_WORD.match(text, number.end)
        return replace(number, is_scaled=None) if is_open else number
    word, power = scale
    scaled = frozenset(each.scaleb(power) for each in number.amounts)
    values = scaled if word.strip() in MYRIADS else number.values | scaled
    return replace(number, values=values, is_scaled=power > 0)


def _measured(number: Number, text: str, language: str) -> Number:
    if not (unit := unit_at(text, number.end, language)):
        return number
    measures = (Measure(kind, size * each) for (kind, size), each in product(unit[1], number.amounts))
    return replace(number, unit=unit[0], measures=frozenset(measures))


def _follows_version(text: str, start: int) -> bool:
    return bool(_BEFORE_A_VERSION.search(text, max(start - 8, 0), start))


def _number_at(text: str, start: int, end: int, values: set[Decimal | str], language: str) -> Number:
    before = text[max(start - 4, 0) : start]
    signs, amounts = _signs(before), [each for each in values if isinstance(each, Decimal)]
    if _AFTERNOON.match(text, end):
        amounts += [each + 12 for each in amounts]
    versions = [each for each in values if isinstance(each, str)]
    if _ROUND_VERSION.fullmatch(text, start, end):
        versions.append(text[start:end])
        if _follows_version(text, start):
            amounts = []
    read = frozenset[Decimal | str]([*(sign * each for sign, each in product(signs, amounts)), *versions])
    # Chinese and Japanese often set a version close to its name, as in Python3.11.
    certain = "." in text[start:end] or not _IN_A_NAME.search(before)
    return _scaled(Number(start - (signs == (-1,)), end, read, certain=certain), text, language)


def _date_parts(found: re.Match[str]) -> tuple[Number, ...]:
    values = [{Decimal(each)} for each in found[0].split(".")]
    if len(values) == 3 and found[0].index(".") <= 2:  # the year lacks its century
        values[2] |= {century + year for year in values[2] for century in (1900, 2000)}
    return tuple(Number(*found.span(), frozenset(each)) for each in values)


def _in_digits(text: str, language: str) -> Iterator[Number]:
    decimal_comma = _has_decimal_comma(language)
    for found in (_DIGITS_OR_MYRIADS if language in _COUNT_IN_MYRIADS else _DIGITS).finditer(text):
        parts = [
            _number_at(text, *part.span(), {_value(part[0])}, language)
            for part in _PART.finditer(text, *found.span())
        ]
        date = _SHORT_DATE.match(text, found.start())
        if date and date.end() == found.end() and not _follows_version(text, found.start()):
            yield replace(parts[0], parts=_date_parts(date))
        elif len(parts) == 1 and not decimal_comma:  # it has no other reading
            yield parts[0]
        elif whole := _as_one_number(found[0], language):
            number = _number_at(text, *found.span(), whole, language)
            yield replace(number, parts=tuple(parts)) if len(parts) > 1 else number
        else:
            yield from parts


def _with_myriads_joined(numbers: Iterable[Number], text: str) -> list[Number]:
    """2万5000 is one number."""
    joined: list[Number] = []
    for number in numbers:
        if joined and text[joined[-1].end : number.start] in (*MYRIADS, "만"):
            first = joined.pop()
            sums = frozenset(high + low for high, low in product(first.amounts, number.amounts))
            joined.append(replace(first, end=number.end, values=sums, parts=(first, number)))
        else:
            joined.append(number)
    return joined


def _spelt(start: int, end: int, values: Iterable[int | Decimal], certain: bool) -> Number:
    """The sign of a number in words is another word, which is not read."""
    signed = frozenset(Decimal(sign * each) for sign, each in product((1, -1), values))
    return Number(start, end, signed, in_words=True, certain=certain)


def _han_values(numeral: str) -> list[int]:
    if _HAN_UNITS.keys().isdisjoint(numeral):  # a year's digits, or "two or three"
        digits = [_HAN_DIGITS[each] for each in numeral]
        return [*digits, int("".join(map(str, digits)))]
    total = group = digit = 0
    for character in numeral:
        if (unit := _HAN_UNITS.get(character)) is None:
            digit = _HAN_DIGITS[character]
        elif unit < 10**4:
            group, digit = group + (digit or 1) * unit, 0
        else:
            total, group, digit = total + (group + digit or 1) * unit, 0, 0
    return [total + group + digit]


def _in_han(text: str) -> Iterator[Number]:
    for found in _HAN_NUMERAL.finditer(text):
        start, end = found.span()
        if found[0] == "一":  # it is also the article
            counts = text.startswith(("维", "維"), end) and not text.endswith(
                tuple("这這某每后後任同那哪"), 0, start
            )
        else:
            counts = (
                bool(_HAN_COUNTS.match(text, end))
                and not text[max(start - 2, 0) : start].strip()[-1:].isdigit()
            )
        values = [Decimal(each) for each in _han_values(found[0])]
        if text.endswith("百分之", 0, start):
            values += [each / 100 for each in values]
        yield _spelt(start, end, values, counts)
    for found in _HAN_IMPLYING.finditer(text):
        yield _spelt(*found.span(), _HAN_IMPLIED[found[0]], certain=False)


@lru_cache(maxsize=64)
def _number_words(language: str) -> dict[str, tuple[Decimal, bool]]:
    """Each with whether it is surely a number: "one" is often a pronoun, and "second" a time."""
    words: dict[str, tuple[Decimal, bool]] = {}
    for value, implying in _IMPLYING.get(language, {}).items():
        words |= dict.fromkeys(implying.split(), (Decimal(value), False))
    with suppress(ValueError, UnknownLocaleError):
        for width in ("wide", "abbreviated"):
            months = get_month_names(width, locale=language)
            words |= {name.lower().rstrip("."): (Decimal(month), False) for month, name in months.items()}
    if language not in RbnfEngine.get_supported_languages():
        return words
    engine = RbnfEngine.for_language(language)
    for purpose, number in product((FormatPurpose.ORDINAL, FormatPurpose.CARDINAL), _SPELT):
        with suppress(ValueError, RbnfError):  # not every language has rules for ordinals
            for spelling in engine.format_number(number, purpose).text_by_ruleset.values():
                # "One hundred" is known by its last word.
                word = spelling.lower().rpartition(" ")[2] if number >= 100 else spelling.lower()
                words[word] = Decimal(number), purpose is FormatPurpose.CARDINAL and 1 < number < 100
    return words


def _in_words(text: str, language: str) -> Iterator[Number]:
    words = _number_words(language)
    for found in _WORD.finditer(text):
        if (whole := found[0].lower()) not in words and "-" not in whole:
            continue
        start = found.start()
        for word in [whole] if whole in words else whole.split("-"):
            if word in words:
                value, certain = words[word]
                number = _spelt(start, start + len(word), [value], certain or whole.startswith("one-dim"))
                yield _scaled(number, text, language)
            start += len(word) + 1


@lru_cache(maxsize=64)
def _has_decimal_comma(language: str) -> bool:
    try:
        return language in ("ar", "fa") or get_decimal_symbol(language) == ","
    except (ValueError, UnknownLocaleError):
        return False


def numbers_in(text: str, language: str, in_words: bool = True) -> list[Number]:
    """In order. `language` is a code without script or territory, as `Language.base` gives it."""
    return list((_read_lately if len(text) <= _LONGEST_KEPT else _read)(text, language, in_words))


def _read(text: str, language: str, in_words: bool) -> list[Number]:
    # A comma stands for the slash since it too may part two numbers. Each edit keeps the offsets.
    if _OTHER_DIGIT_OR_MARK.search(text):
        text = _PERSIAN_POINT.sub(",", text).translate(_PLAIN_MARKS)
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    if "19" in text or "20" in text:  # which is much quicker to find
        text = _DOTTED_DATE.sub(lambda date: date[0].replace(".", "/"), text)
    words = _in_han(text) if language in ("zh", "ja") else _in_words(text, language)
    digits = _with_myriads_joined(_in_digits(text, language), text)
    found = (*digits, *words) if in_words else digits
    return sorted((_measured(each, text, language) for each in found), key=lambda each: each.start)


_read_lately = lru_cache(maxsize=512)(_read)  # much of an API's pages is stock wording


def as_written(number: Number, text: str) -> str:
    """With its scale or unit, which may be all that sets it apart from another."""
    scale = scale_at(text, number.end)
    return text[number.start : number.end] + (number.unit or (scale[0] if scale else ""))


def _figures(number: Number) -> set[tuple[int, ...]]:
    """What 7, 7000 and 0.7 share."""
    return {each.normalize().as_tuple().digits for each in number.amounts}


def unmatched(ours: Sequence[Number], theirs: Sequence[Number]) -> list[Number]:
    """Those of `ours` that are certainly numbers, and that nothing in `theirs` can be read as."""
    readings = {value for each in theirs for one in (each, *each.parts) for value in one.values}
    measures = {measure for each in theirs for measure in each.measures}
    # Opposite a scale, a word that is not known may be another, so only the figures can be compared.
    opposite = {
        is_scaled: {figures for each in theirs if each.is_scaled is other for figures in _figures(each)}
        for is_scaled, other in ((True, None), (None, True))
        if any(each.is_scaled is is_scaled for each in ours)
    }

    def is_matched(number: Number) -> bool:
        return bool(
            readings & number.values
            or measures & number.measures
            or (number.is_scaled in opposite and opposite[number.is_scaled] & _figures(number))
            or (number.parts and all(map(is_matched, number.parts)))
        )

    return [each for each in ours if each.certain and not is_matched(each)]
