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
_WIDE = {code: code - 0xFEE0 for code in (*range(0xFF10, 0xFF1A), *map(ord, "．－％"))} | {ord("−"): ord("-")}
_DIGITS = re.compile(
    r"(?:(?<![\w.])\.)?\d{1,30}+(?:[.,]\d{1,30}+|[ \xa0\u202f']\d{3}(?!\d)){0,30}(?:[eE][-+]?\d{1,3}+)?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., \xa0\u202f'])\d{3})(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_LIST_SEPARATOR = re.compile(r"[, \xa0\u202f']")
_PART = re.compile(r"[^, \xa0\u202f']++")
_IN_A_NAME = re.compile(r"(?:(?<!\d)x|[A-Za-wyz_])\Z")
# Powers of ten. A translator has to convert myriads, so the 7 of 7 亿 is never that of "7 billion".
_MYRIADS = {"万": 4, "萬": 4, "亿": 8, "億": 8, "억": 8, "万亿": 12, "萬億": 12}
_MYRIADS |= {"百万": 6, "百萬": 6, "백만": 6, "千万": 7, "千萬": 7, "천만": 7, "十亿": 9, "十億": 9}
_SCALES = _MYRIADS | {"%": -2, "千": 3, "천": 3, "만": 4}  # 만 also means "only"
_SCALES |= {"k": 3, "K": 3, "w": 4, "W": 4, "M": 6, "B": 9, "T": 12}
_SCALES |= {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SCALE_WORDS = sorted(_SCALES.keys() - set("kKwWMBT"), key=len, reverse=True)
_SCALE = re.compile(rf" ?([kKwWMBT](?![A-Za-z])|{'|'.join(_SCALE_WORDS)})")
_AFTERNOON = re.compile(r" ?(?:pm|PM|p\.m)\b")
_ROUND_VERSION = re.compile(r"[1-9]\d*\.[1-9]0")  # 3.10 is not 3.1
_BEFORE_A_VERSION = re.compile(r"(?:Python|[Vv]ersion|\bv|版本) ?\Z")
_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)?")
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


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    values: frozenset[Decimal | str]  # every way to read it: 50% is also 0.5. A version is text
    in_words: bool = False
    certain: bool = True  # false for the 32 of float32 or the 一 of 一致, which a translation need not have
    parts: tuple["Number", ...] = ()  # where it may be a list as well, as "100,200" may


def _value(digits: str) -> Decimal | str:
    while digits.count(".") > 1 and digits.endswith(".0"):  # version 1.0.0 is 1.0
        digits = digits.removesuffix(".0")
    return Decimal(digits) if digits.count(".") < 2 else digits


def _as_one_number(digits: str, decimal_comma: bool) -> set[Decimal | str]:
    """Nothing for a list such as "1,2,3"."""
    values = set() if _LIST_SEPARATOR.search(digits) else {_value(digits)}
    if (grouped := _GROUPED.fullmatch(digits)) and (grouped[1] != "." or decimal_comma):
        whole = digits[: grouped.start(2) - 1] if grouped[2] else digits
        values.add(Decimal(f"{whole.replace(grouped[1], '')}.{grouped[2] or 0}"))
    if decimal_comma and re.fullmatch(r"\d+,\d+", digits):
        values.add(Decimal(digits.replace(",", ".")))
    return values


def _signs(before: str) -> tuple[int, ...]:
    """A dash after an operand may subtract, or mark a range."""
    if not before.rstrip(" ").endswith("-"):
        return (1,)
    is_sign = before.endswith("-") and not re.search(r"(?:[A-Za-z0-9_)\]}`]|\b[A-Za-z] |[\d)\]] )-\Z", before)
    return (-1,) if is_sign else (1, -1)


def _scaled(amounts: list[Decimal], text: str, end: int) -> list[Decimal]:
    """The readings of a number that ends at `end`, given a word such as "million" after it."""
    if not (scale := _SCALE.match(text, end)):
        return amounts
    scaled = [each.scaleb(_SCALES[scale[1]]) for each in amounts]
    return scaled if scale[1] in _MYRIADS else amounts + scaled


def _number_at(text: str, start: int, end: int, values: set[Decimal | str]) -> Number:
    before = text[max(start - 4, 0) : start]
    signs, amounts = _signs(before), [each for each in values if isinstance(each, Decimal)]
    amounts = _scaled(amounts, text, end)
    if _AFTERNOON.match(text, end):
        amounts += [each + 12 for each in amounts]
    versions = [each for each in values if isinstance(each, str)]
    if _ROUND_VERSION.fullmatch(text, start, end):
        versions.append(text[start:end])
        if _BEFORE_A_VERSION.search(text, max(start - 8, 0), start):
            amounts = []
    read = frozenset[Decimal | str]([*(sign * each for sign, each in product(signs, amounts)), *versions])
    # Chinese and Japanese often set a version close to its name, as in Python3.11.
    certain = "." in text[start:end] or not _IN_A_NAME.search(before)
    return Number(start - (signs == (-1,)), end, read, certain=certain)


def _in_digits(text: str, decimal_comma: bool) -> Iterator[Number]:
    for found in _DIGITS.finditer(text):
        parts = [
            _number_at(text, *part.span(), {_value(part[0])}) for part in _PART.finditer(text, *found.span())
        ]
        if len(parts) == 1 and not decimal_comma:  # it has no other reading
            yield parts[0]
        elif whole := _as_one_number(found[0], decimal_comma):
            number = _number_at(text, *found.span(), whole)
            yield replace(number, parts=tuple(parts)) if len(parts) > 1 else number
        else:
            yield from parts


def _with_myriads_joined(numbers: Iterable[Number], text: str) -> list[Number]:
    """2万5000 is one number."""
    joined: list[Number] = []
    for number in numbers:
        if joined and text[joined[-1].end : number.start] in (*_MYRIADS, "만"):
            first = joined.pop()
            sums = frozenset(
                high + low
                for high, low in product(first.values, number.values)
                if isinstance(high, Decimal) and isinstance(low, Decimal)
            )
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
    for value, words in _IMPLYING["zh"].items():
        for found in re.finditer(words.replace(" ", "|"), text):
            yield _spelt(*found.span(), [Decimal(value)], certain=False)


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
        start, whole = found.start(), found[0].lower()
        for word in [whole] if whole in words else whole.split("-"):
            if word in words:
                value, certain = words[word]
                end = start + len(word)
                yield _spelt(start, end, _scaled([value], text, end), certain or whole.startswith("one-dim"))
            start += len(word) + 1


@lru_cache(maxsize=64)
def _has_decimal_comma(language: str) -> bool:
    try:
        return get_decimal_symbol(language) == ","
    except (ValueError, UnknownLocaleError):
        return False


def numbers_in(text: str, language: str) -> list[Number]:
    """In order. `language` is a code without script or territory, as `Language.base` gives it."""
    text = text.translate(_WIDE)
    words = _in_han(text) if language in ("zh", "ja") else _in_words(text, language)
    digits = _with_myriads_joined(_in_digits(text, _has_decimal_comma(language)), text)
    return sorted([*digits, *words], key=lambda each: each.start)


def as_written(number: Number, text: str) -> str:
    """With its scale, which may be all that sets it apart from another."""
    scale = _SCALE.match(text, number.end)
    return text[number.start : scale.end() if scale else number.end]


def unmatched(ours: Sequence[Number], theirs: Sequence[Number]) -> list[Number]:
    """Those of `ours` that are certainly numbers, and that nothing in `theirs` can be read as."""
    values = {value for each in theirs for one in (each, *each.parts) for value in one.values}

    def is_matched(number: Number) -> bool:
        return not values.isdisjoint(number.values) or bool(
            number.parts and all(map(is_matched, number.parts))
        )

    return [each for each in ours if each.certain and not is_matched(each)]
