"""The words after a number that say how much it is: "million", 万, "mil millones", "hours" and "GB"."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.units import format_unit

# Powers of ten. A translator has to convert myriads, so the 7 of 7 亿 is never that of "7 billion".
MYRIADS = {"万": 4, "萬": 4, "亿": 8, "億": 8, "억": 8, "万亿": 12, "萬億": 12}
MYRIADS |= {"百万": 6, "百萬": 6, "백만": 6, "千万": 7, "千萬": 7, "천만": 7, "十亿": 9, "十億": 9}
_SCALES = MYRIADS | {"%": -2, "千": 3, "천": 3, "만": 4}  # 만 also means "only"
_SCALES |= {"k": 3, "K": 3, "w": 4, "W": 4, "M": 6, "B": 9, "T": 12}
_SCALES |= {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
_LETTERS = "kKwWMBT"
ALL_SCALES_KNOWN = ("en", "zh", "ja", "ko")  # other languages inflect theirs, and have informal ones
_STEM = 5  # letters
_SECONDS = {"microsecond": "1e-6", "millisecond": "1e-3", "second": "1", "minute": "60", "hour": "3600"}
_SECONDS |= {"day": "86400", "week": "604800"}
# What CLDR lacks, or has only for some languages.
_TIME_WORDS = {
    "microsecond": "us µs μs",
    "millisecond": "ms",
    "second": "s sec secs 秒",
    "minute": "min mins 分鐘 分間",
    "hour": "h hr hrs 个小时 小時 個小時",
    "week": "星期 个星期 週",
}
_BYTE_WORDS = (
    "byte bytes 字节 个字节",
    "KB kB KiB Ko КБ",
    "MB MiB Mo МБ",
    "GB GiB Go ГБ",
    "TB TiB To ТБ",
)


class Measure(NamedTuple):
    kind: str
    amount: Decimal  # of seconds or bytes


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


@lru_cache(maxsize=64)
def _scales(language: str) -> tuple[re.Pattern[str], dict[str, int]]:
    powers: dict[str, int] = {}
    if language not in ALL_SCALES_KNOWN:
        with suppress(ValueError, UnknownLocaleError):
            for by_plural in Locale.parse(language).compact_decimal_formats.values():
                for size, form in (each for forms in by_plural.values() for each in forms.items()):
                    word = " ".join(re.sub("[0'.]", "", form.pattern).split())
                    if len(word) > 1 and form.pattern.startswith("0") and ";" not in word:
                        stem = word[: max(_STEM, len(word) - 1)]
                        powers[stem] = len(size) - form.pattern.count("0")
    powers = _SCALES | powers
    words = _any_of(powers.keys() - set(_LETTERS))
    return re.compile(rf"\s?([{_LETTERS}](?![A-Za-z])|{words})"), powers


def scale_at(text: str, start: int, language: str = "en") -> tuple[str, int] | None:
    """The scale as it is written, with any space before it, and its power of ten."""
    pattern, powers = _scales(language)
    found = pattern.match(text, start)
    return (found[0], powers[found[1]]) if found else None


@lru_cache(maxsize=64)
def _units(language: str) -> tuple[re.Pattern[str], dict[str, list[Measure]]]:
    units = {
        word: [Measure("size", Decimal(base**power)) for base in (1000, 1024)]
        for power, words in enumerate(_BYTE_WORDS)
        for word in words.split()
    }
    for name, seconds in _SECONDS.items():
        words = _TIME_WORDS.get(name, "").split()
        with suppress(ValueError, UnknownLocaleError):
            for locale, count in product({"en", language}, (1, 2, 5, 100)):
                written = format_unit(count, f"duration-{name}", "long", locale=locale)
                words.append(re.sub(r"\d", "", written).strip())
        units |= {word: [Measure("time", Decimal(seconds))] for word in words if word}
    # Only scripts with spaces show where a word ends.
    return re.compile(rf"[\s-]?({_any_of(units)})(?:(?<=[\u2e80-\ud7ff])|(?![^\W\u2e80-\ud7ff]))"), units


def unit_at(text: str, start: int, language: str) -> tuple[str, list[Measure]] | None:
    """The unit of time or size as it is written, and each way to read one of it."""
    pattern, units = _units(language)
    found = pattern.match(text, start)
    return (found[0], units[found[1]]) if found else None
