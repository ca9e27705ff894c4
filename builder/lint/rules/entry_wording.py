"""A translation's words against its source's: numbers, punctuation, and text that was left or pasted."""

import re
from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.languages.numbers import Number, numbers_in, unmatched
from builder.lint.catalog_page import CatalogPage, Translation
from builder.lint.entry_marks import differs, is_extra, lacks
from builder.lint.page import has_han
from builder.lint.rule import Problem, entry_rule
from builder.lint.rules.drift_quantities import Side, other_units
from builder.markup.document import MARK, OPAQUE, Span
from builder.markup.replacements import insert

_MAY_COUNT = re.compile(r"\d|\b(?:[Tt]wo|[Tt]hree|[Ff]our|[Ff]ive|[Ss]ix|[Ss]even|[Ee]ight|[Nn]ine|[Tt]en)\b")
_NUMBERED_NAME = re.compile(r"(?<![\w.-])([A-Za-z]{2,20}+)-?(\d{1,4}+)(?![\w-]|\.\d)", re.ASCII)
_INTERVAL = re.compile(r"([\[(（])([-\w. ]{1,20}+)[,，]([-\w. ]{1,20}+)([\])）])", re.ASCII)
# Placeholders, and the East Asian words for decimal and hexadecimal. 进程 (process) and the like are counted.
_NO_AMOUNT = re.compile(r"\{[^{}]{0,40}\}|%\d\$|(?<![\d.])\d{1,2} ?[進进진](?![程行入度階阶捗행입단])")
_DECADE = re.compile(r"\b(1[6-9]|20)(\d0)['’]?s\b")
_VERSION = re.compile(r"(?<![\d.,])[1-9]\d?\.[1-9]0?(?![\d%]|[.,]\d)")
_ENDINGS = {
    "stop": ".。．।۔։።။។",
    "colon": ":：",
    "question": "?？؟\u037e՞",
    "exclamation": "!！",
    "ellipsis": "…",
    "semicolon": ";；؛",
}
_ENDING_OF = {mark: name for name, marks in _ENDINGS.items() for mark in marks}
_WRAPPERS = MARK + " \u00a0\u202f\u200e\u200f)）]\"'”’»」』"
_WITHOUT_STOPS = {"th", "lo", "bo", "dz"}
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?!\S)")
_FEWEST_WORDS = 5  # of a source that is surely a sentence, and no name or command
_DOUBLE_SPACE = re.compile(r"(?<=[^\s.:!?。]) {2,}(?=\S)")
_REPEATED_WORD = re.compile(r"(?<![\w'’-])([^\W\d_]{2,30}+) +\1(?![\w'’-])")
_MAY_REPEAT = {
    "fr": {"nous", "vous", "faire"},
    "de": {"die", "das", "der", "sie"},
    "nl": {"die", "dat", "je"},
    "en": {"that", "had"},
    "pt": {"se"},
}
_REPEATS_WORDS = {"vi", "id", "ms", "hi", "ur", "bn", "tr", "zh", "ja", "th"}
_TIGHT_MARK = re.compile(r"(?<=[^\W\d_])[;:!?](?=\s|\Z)")
_KASHIDA = re.compile(r"(?<=[\u0621-\u064a]{2})\u0640+(?=[\u0621-\u064a])")


def _numbers(text: str, language: str, in_words: bool = True) -> list[Number]:
    """Each edit keeps the offsets."""
    text = _NO_AMOUNT.sub(lambda found: OPAQUE * len(found[0]), text).replace("--", " –")
    return numbers_in(text, language, in_words)


def _without_decades(
    each: Translation, lost: list[Number], added: list[Number]
) -> tuple[list[Number], list[Number]]:
    """The 1990s are “años 90” and “20 世纪 90 年代”."""
    for number in list(lost):
        if decade := _DECADE.match(each.source.text, number.start):
            century, tens = int(decade[1]) + 1, int(decade[2])
            if any(tens in own.values for own in added):
                lost = [other for other in lost if other is not number]
                added = [own for own in added if own.values.isdisjoint((century, tens))]
    return lost, added


def _differing_number(each: Translation, language: str) -> Problem | None:
    source_language = "zh" if has_han(each.source_prose) else "en"
    # A number may have moved into code or out of it, so each side's prose is sought in all of the other.
    stated, own = _numbers(each.source_prose, source_language), _numbers(each.prose, language, False)
    # Spelling a language's numbers out takes longer than the rest of a catalog, and digits mostly agree.
    has_units = any(number.measures for number in (*stated, *own))
    if in_words := has_units or bool(unmatched(stated, own) or unmatched(own, stated)):
        own = _numbers(each.prose, language)
    lost = unmatched(stated, _numbers(each.run.text, language, in_words))
    added = unmatched(own, _numbers(each.source.text, source_language))
    lost, added = _without_decades(each, lost, added)
    if not (lost or added):
        for here, there, _ in other_units(Side(each.prose, own), Side(each.source_prose, stated)):
            said = differs(each.source.text[there.start : there.end], each.run.text[here.start : here.end])
            return Problem(each.within(*here), said)
    lost, added = (sorted(side, key=lambda number: number.in_words) for side in (lost, added))
    theirs = each.source.text[lost[0].start : lost[0].end] if lost else ""
    span = each.within(added[0].start, added[0].end) if added else each.span
    digits = [bool(side) and not side[0].in_words for side in (lost, added)]
    is_only = len(lost) == len(added) == 1
    if not (any(digits) or is_only):
        return None
    if not (lost and added):
        return Problem(span, lacks(theirs) if lost else is_extra(each.run.read(span)), severity=Severity.HINT)
    # Words may be an idiom: “two weeks” is “quinze jours”.
    severity = None if all(digits) or (is_only and any(digits)) else Severity.HINT
    fix = theirs if all(digits) and is_only else None
    return Problem(span, differs(theirs, each.run.read(span)), fix, severity, certain=False)


def _differing_version(each: Translation) -> Problem | None:
    """3.1 and 3.10 are one amount, but two versions."""
    theirs = {found[0] for found in _VERSION.finditer(each.source_prose)}
    own = {found[0] for found in _VERSION.finditer(each.run.text)}
    for found in _VERSION.finditer(each.prose):
        other = found[0][:-1] if found[0].endswith("0") else found[0] + "0"
        if other in theirs - own:
            return Problem(each.within(*found.span()), differs(other, found[0]), other, certain=False)
    return None


def _differing_name(each: Translation) -> Problem | None:
    """One that ends in a number, such as int32 or UTF-8."""

    def names(text: str) -> dict[tuple[str, str], re.Match[str]]:
        return {(found[1].lower(), found[2]): found for found in _NUMBERED_NAME.finditer(text)}

    lost = {
        stem: found
        for (stem, number), found in names(each.source_prose).items()
        if number not in each.run.text
    }
    for (stem, number), found in names(each.prose).items() if lost else ():
        if stem in lost and number not in each.source.text:
            said = differs(lost[stem][0], found[0])
            return Problem(each.within(*found.span()), said, lost[stem][0], certain=False)
    return None


def _differing_interval(each: Translation) -> Problem | None:
    """Round brackets may as well be a tuple's, unless one end is square."""

    def intervals(text: str) -> dict[tuple[str, str, bool, bool], re.Match[str]]:
        found = _INTERVAL.finditer(text)
        return {(it[2].strip(), it[3].strip(), it[1] == "[", it[4] == "]"): it for it in found}

    theirs, ours = intervals(each.source_prose), intervals(each.prose)
    lost = {key[:2]: key for key in theirs if key not in ours}
    for own, found in ours.items():
        if own not in theirs and (was := lost.get(own[:2])) and (own[2] != own[3] or was[2] != was[3]):
            return Problem(each.within(*found.span()), differs(theirs[was][0], found[0]))
    return None


@entry_rule(Severity.WARNING)
def entry_number(page: CatalogPage) -> Iterator[Problem]:
    """A number, its unit or the end of an interval differs from the source's, however each language writes
    it. A number that only one side has gets a hint.
    """
    language = page.language.base
    for each in page.changed_translations():
        if _MAY_COUNT.search(f"{each.prose} {each.source_prose}") and (
            problem := _differing_version(each)
            or _differing_name(each)
            or _differing_interval(each)
            or _differing_number(each, language)
        ):
            yield problem


def _ending(prose: str, written: str, language: str) -> str | None:
    if written.rstrip().endswith("::") and not written.rstrip().endswith(" ::"):
        return "colon"
    text = prose.rstrip(_WRAPPERS)
    if language == "el" and text.endswith(";"):
        return "question"
    return "ellipsis" if text.endswith(("...", "。。。")) else _ENDING_OF.get(text[-1:])


@entry_rule(Severity.HINT)
def entry_ending(page: CatalogPage) -> Iterator[Problem]:
    """The source ends with a full stop, colon or other mark and its translation with none, or only one of
    them is a question. The translation may have been cut short.
    """
    language = page.language.base
    for each in page.changed_translations() if language not in _WITHOUT_STOPS else ():
        theirs = _ending(each.source_prose, each.passage.entry.msgid, "en")
        ours = _ending(each.prose, each.passage.written, language)
        is_bare = theirs and not ours and " " in each.source.text and not each.passage.written.endswith("::")
        if is_bare or (
            theirs and ours and (theirs == "question") != (ours == "question") and language != "ja"
        ):
            said = Message(
                "The source ends with “{ending}”, and its translation does not.",
                ending=each.passage.entry.msgid.rstrip(_WRAPPERS + "*")[-1],
            )
            yield Problem(Span(each.run.end - 1, each.run.end), said)


def _is_sentence(translation: Translation) -> bool:
    return len(_LOWER_CASE_WORD.findall(translation.source_prose)) >= _FEWEST_WORDS


@entry_rule(Severity.HINT)
def entry_copied(page: CatalogPage) -> Iterator[Problem]:
    """This sentence is the source itself, or the translation of another entry that says something else. Leave
    an entry empty until it is translated.
    """
    first: dict[str, Translation] = {}
    for each in filter(_is_sentence, page.translations if "en" not in page.languages else ()):
        other = first.setdefault(each.run.text, each)
        if each.run.text == each.source.text:
            yield Problem(each.span, Message("This translation is the same as its source."))
        elif ratio(other.source.text[:1000], each.source.text[:1000]) < 70:
            said = Message("“{source}” has this very translation too.", source=shown(other.source.text))
            yield Problem(each.span, said)


@entry_rule(Severity.HINT)
def entry_doubled(page: CatalogPage) -> Iterator[Problem]:
    """A word or a space stands twice in the translation, and not in its source."""
    language = page.language.base
    for each in page.changed_translations():
        for found in () if "  " in each.source.text else _DOUBLE_SPACE.finditer(each.prose):
            if "\n" not in each.passage.written:
                yield Problem(
                    each.within(*found.span()), Message("Two spaces stand here where one is meant."), " "
                )
        if language not in _REPEATS_WORDS and not _REPEATED_WORD.search(each.source_prose):
            for found in _REPEATED_WORD.finditer(each.prose):
                if found[1].lower() not in _MAY_REPEAT.get(language, ()):
                    said = Message("“{word}” is written twice.", word=found[1])
                    yield Problem(each.within(*found.span()), said, found[1], certain=False)


@entry_rule(Severity.WARNING, languages=("fr",))
def french_punctuation_spacing(page: CatalogPage) -> Iterator[Problem]:
    """French takes a no-break space before a colon, a semicolon, a question mark or an exclamation mark. In
    Canada only the colon does.
    """
    in_canada = page.language.locale.endswith("_CA")
    for each in page.changed_translations():
        for found in _TIGHT_MARK.finditer(each.prose):
            word = each.run.text[: found.end()].rpartition(" ")[2]
            is_quoted = word in each.source.text and not each.source.text.endswith(
                word
            )  # a name or a notation
            if (found[0] == ":" or not in_canada) and not is_quoted:
                yield Problem(
                    each.within(*found.span()), fix=[insert(each.run.start + found.start(), "\u00a0")]
                )


@entry_rule(Severity.HINT, languages=("ar", "fa", "ur"))
def kashida(page: CatalogPage) -> Iterator[Problem]:
    """A kashida only stretches this word, and a search will not find it."""
    for found in _KASHIDA.finditer(page.prose):
        yield Problem(Span(*found.span()), fix="", certain=False)


RULES = [entry_number, entry_ending, entry_copied, entry_doubled, french_punctuation_spacing, kashida]
