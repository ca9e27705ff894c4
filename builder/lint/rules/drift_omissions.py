"""Notes, list items, table rows and names in code font that only one of the two languages has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from rapidfuzz.distance import OSA

from builder.core.findings import Severity
from builder.core.messages import Message, sentences
from builder.core.text import shown
from builder.lint.cover import Cover
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_content import counted
from builder.lint.rules.drift_facts import PageFacts, is_code
from builder.lint.rules.drift_guides import GuideSection, MatchedSections, matched_sections
from builder.lint.rules.drift_numbered_names import renumbered_names
from builder.lint.rules.drift_pair import Pair, listed, pair_of
from builder.lint.rules.drift_passages import Subject, Translated, running_text, translated_passages
from builder.markup.document import Block, Document, Kind, Run, Span

_BOXES = "note|warning|caution|attention|important|danger|tip|hint|admonition"
_NOTE = re.compile(
    rf"^(?P<indent>[ \t]*+)(?:\.\. *+(?:{_BOXES}) ?::|(?:```++|:::++) ?\{{(?:{_BOXES})\}}"
    rf"|> ?\[!(?:{_BOXES})\]"
    r"|(?:[->] ?)?\*{0,2}(?:note|notes|notice|warning|warnings|注意事项|注意|注解|注释|备注|注|警告|提示)"
    r"(?:\*{0,2} ?[:：]\*{0,2}|\*\*))",
    re.MULTILINE | re.IGNORECASE,
)
_ANY_LABEL = re.compile(r"[*_【※]|.{1,20}[:：]")
_IN_PASSING = re.compile(r"\bnot(?:e|ed|es|ice)\b|\bwarning|注意|注[:：]|警告", re.IGNORECASE)
_NOTE_THAT = re.compile(r"\b(?:Note that|NOTE\b|[Pp]lease note)")
_DEPRECATED = re.compile("废弃|弃用|不推荐|棄用|非推奨|[Dd][eé]pr[eé]c|[Oo]bsol")
_LONGEST_NOTE = 2000
_KEPT_AS_IT_IS = re.compile(r"[A-Za-z]\w*[_.]\w+|[A-Z][a-z]++[A-Z]\w*|(?<=`)\w{2,}(?=`)", re.ASCII)
_ITEM = re.compile(r"^[ \t]*+(?:[-*+•]|\d{1,2}[.)）]|#\.|[(（]\d[)）]) ", re.MULTILINE)
_IN_CODE_FONT = re.compile(
    r"(?:(?<![:`\w])|(?<=:attr:)|(?<=:code:))(`{1,2})"
    r"((?:--)?[A-Za-z_]\w*+(?:[-./][A-Za-z_]\w*+){0,8})(?:\(\))?\1(?![`_])",
    re.ASCII,
)
_WORD = re.compile(r"[a-z_][a-z0-9_]*+")
_EVERYDAY = re.compile(
    r"(?i)none|true|false|tensor|self|variable|bool(?:ean)?|str|string|list|tuple|dict|(?:b?float|u?int|complex)\d*"
)
_MOST_COMPARED = 200


@dataclass(frozen=True)
class _Note:
    opening: Span  # in the page
    body: str
    end: int
    is_a_box: bool  # and not a paragraph that starts with a word such as "Note:"

    def holds(self, run: Run) -> bool:
        return self.opening.start < run.end and run.start < self.end

    def is_told_in(self, text: str) -> bool | None:
        """Going by the names in it, which a translation keeps. None if it has none."""
        if "deprecated" in self.body:
            return bool(_DEPRECATED.search(text))
        names = {name.rpartition(".")[2].lower() for name in _KEPT_AS_IT_IS.findall(self.body)}
        return 2 * sum(name in text.lower() for name in names) > len(names) if names else None


def notes_in(facts: PageFacts) -> list[_Note]:
    """A "Note:" in a parameter's description is one of its sentences."""
    text, notes = facts.text, []
    for found in islice(_NOTE.finditer(text), _MOST_COMPARED):
        line = text[found.start() : found.end() + 20].partition("\n")[0].strip()
        if "::" not in found[0] and any(line in each.text for each in facts.described.values()):
            continue
        rest = text[found.end() : found.end() + _LONGEST_NOTE]
        # It ends at the first paragraph that is not indented under it.
        end = re.search(rf"\S[ \t]*+\n\s*?\n[ \t]{{0,{len(found['indent'])}}}(?=\S)", rest)
        body = rest[: end.start() + 1 if end else None]
        opening = facts.in_page(Span(found.end("indent"), found.end()))
        is_a_box = any(mark in found[0] for mark in ("::", "{", "[!"))
        notes.append(_Note(opening, body.strip(), opening.end + len(body), is_a_box))
    return notes


def _notes_of_a_guide(section: GuideSection) -> list[_Note]:
    """A "WARNING:" in a listing is a program's output."""
    listings = Cover(("", Span(each.start, each.end)) for each in section.blocks if is_code(each))
    notes = notes_in(PageFacts(section.text, None, spans=[section.span]))
    return [each for each in notes if not listings.holds("", each.opening.start)]


def _unanswered(notes: list[_Note], others: list[_Note], runs: Sequence[tuple[Run, Run]]) -> list[_Note]:
    """Without the paragraphs that start with "Note:" and whose partner has a label, in whatever words."""
    partnered = [
        run
        for run, other in runs
        if _ANY_LABEL.match(other.text) and not any(each.holds(other) for each in others)
    ]
    return [
        note
        for note in notes
        if note.is_a_box or not any(note.opening.start <= run.start < note.opening.end for run in partnered)
    ]


def _likeliest_missing(notes: Sequence[_Note], other_text: str) -> _Note:
    return min(
        reversed(notes),
        key=lambda each: {False: 0, None: 1, True: 2}[each.is_told_in(other_text)],
    )


def _note_problems(
    pair: Pair, ours: list[_Note], theirs: list[_Note], text: str, english: str, anchor: Span
) -> Iterator[Problem]:
    if len(theirs) > len(ours):
        note = _likeliest_missing(theirs, text)
        # A note may have been translated as an ordinary sentence.
        is_sure = not ours and not note.is_told_in(text) and not _IN_PASSING.search(text)
        said = Message(
            "Only the {language} has this note or warning: “{words}”.",
            language=pair.language_name,
            words=shown(note.body),
        )
        if ours:
            said = sentences(
                said,
                Message("It has {theirs} in all, and this page {ours}.", theirs=len(theirs), ours=len(ours)),
            )
        yield Problem(anchor, pair.says(said), severity=None if is_sure else Severity.HINT)
    elif len(ours) > len(theirs) and len(ours) > len(_IN_PASSING.findall(english)):
        opening = _likeliest_missing(ours, english).opening
        said = Message("The {language} lacks this note or warning.", language=pair.language_name)
        yield Problem(opening, pair.says(said), severity=Severity.HINT)
    elif (
        pair.is_chinese  # the only other language whose ways to say "note that" are known
        and not ours
        and not _IN_PASSING.search(text)
        and (remark := _NOTE_THAT.search(running_text(english)))
    ):
        said = Message(
            "Only the {language} has this note or warning: “{words}”.",
            language=pair.language_name,
            words=shown(english[remark.start() :]),
        )
        yield Problem(anchor, pair.says(said), severity=Severity.HINT)


def _heading_of(section: GuideSection) -> Span:
    title = section.title
    return (title.argument or title.head) if title else section.document.whole_line(0)


@rule(Severity.WARNING)
def drift_note(page: Page) -> Iterator[Problem]:
    """Give both languages the same notes and warnings. Where the page may say the same in an ordinary
    sentence, or it is the English that lacks one, this is only a hint.
    """
    pair = pair_of(page)
    for each in pair.described:
        if each.english.text and not each.is_brief:
            ours, theirs = notes_in(each.chinese), notes_in(each.english)
            yield from _note_problems(pair, ours, theirs, each.chinese.text, each.english.text, each.anchor)
    for match in matched_sections(page):
        if not match.is_close:
            continue
        ours, theirs = _notes_of_a_guide(match.ours), _notes_of_a_guide(match.theirs)
        if len(ours) != len(theirs):
            ours, theirs = (
                _unanswered(ours, theirs, match.runs),
                _unanswered(theirs, ours, [(other, run) for run, other in match.runs]),
            )
        yield from _note_problems(
            pair, ours, theirs, match.ours.text, match.theirs.text, _heading_of(match.ours)
        )


def _lists(section: GuideSection) -> list[tuple[Block, int]]:
    """The first item of each list, with the list's length. A `list-table` is a list of its rows."""
    lists: dict[Block, int] = {}
    last: dict[Block | None, Block | None] = {}  # under each parent, the first item of the list that is open
    for block in section.blocks:
        first = (last.get(block.parent) or block) if block.kind is Kind.ITEM else None
        last[block.parent] = first
        if first:
            lists[first] = lists.get(first, 0) + 1
    return list(lists.items())


def _rows(document: Document, table: Block) -> int:
    lines = [document.read(line) for line in table.lines]
    if table.name == "grid":
        return sum(line.startswith("+") for line in lines) - 1
    if table.name == "csv-table":
        return sum(line.startswith('"') for line in lines)
    # In a simple table, a row goes on in the lines whose first column is empty.
    margin = [
        text for text, line in zip(lines, table.lines, strict=True) if line.column == table.lines[0].column
    ]
    return len(table.rows) or sum(bool(text.strip("=- ")) for text in margin)


def _tables(section: GuideSection) -> list[tuple[Block, int]]:
    tables = (block for block in section.blocks if block.kind is Kind.TABLE or block.name == "csv-table")
    return [(table, _rows(section.document, table)) for table in tables]


def _uneven(pair: Pair, match: MatchedSections) -> Iterator[Problem]:
    for said, find in (
        (Message("The number of items in this list differs"), _lists),
        (Message("The number of rows in this table differs"), _tables),
    ):
        ours, theirs = find(match.ours), find(match.theirs)
        if len(ours) + len(theirs) == 1:
            here, there = (sum(count for _, count in side) for side in (ours, theirs))
            # Unless its text is gone too, it was only set as paragraphs.
            surplus = (len(match.ours.runs) - len(match.theirs.runs)) * (1 if ours else -1)
            if 1 < here + there <= surplus:
                place = ours[0][0].head if ours else _heading_of(match.ours)
                yield Problem(place, counted(pair, said, here, there), severity=Severity.HINT)
        # With a list more on one side, it is not known which is which.
        if len(ours) != len(theirs) or sum(count for _, count in ours) == sum(count for _, count in theirs):
            continue
        for (block, here), (_, there) in zip(ours, theirs, strict=True):
            # A lone item is often part of a list that unindented text has cut in two.
            is_sure = match.is_close and min(here, there) > 1
            if here != there:
                yield Problem(
                    block.head, counted(pair, said, here, there), severity=None if is_sure else Severity.HINT
                )


@rule(Severity.WARNING)
def drift_item(page: Page) -> Iterator[Problem]:
    """Give a list the same items, and a table the same rows, as in English. On an API page, and in a section
    that is retold more than translated, this is only a hint.
    """
    pair = pair_of(page)
    for match in matched_sections(page):
        yield from _uneven(pair, match)
    for passage in translated_passages(page):
        ours, theirs = (
            list(_ITEM.finditer(passage.text)),
            _ITEM.findall(passage.english.partition("\n")[2] if passage.parameter else passage.english),
        )
        if (
            passage.described
            and ours
            and theirs
            and len(ours) != len(theirs)
            and max(len(ours), len(theirs)) > 1
        ):
            said = counted(pair, Message("The number of items in this list differs"), len(ours), len(theirs))
            yield Problem(passage.span(ours[0].end() - 2, ours[0].end()), said, severity=Severity.HINT)


def _vocabulary(text: str) -> frozenset[str]:
    """With the parts of each name: `ceil_mode` tells of `ceil`."""
    names = _WORD.findall(text.lower().replace("\\_", "_"))
    return frozenset(names).union(*(name.split("_") for name in names if "_" in name))


def _telling_words(name: str) -> list[str]:
    """An object is known by its last part, and a file by its own name: each language has its folders."""
    if "/" in name or name.startswith("--"):
        return _WORD.findall(name.rpartition("/")[2])
    return [] if "-" in name else [name.rpartition(".")[2]]  # such as mini-batch, which is prose


def _respelt(passage: Translated) -> Iterator[tuple[re.Match[str], str]]:
    """The names that the English has in another module, or with other capitals inside."""
    theirs = {
        each[2].rpartition(".")[2].lower(): each[2]
        for each in islice(_IN_CODE_FONT.finditer(passage.english_words), _MOST_COMPARED)
        if each[2] not in passage.all_text and "/" not in each[2]
    }
    for name in islice(_IN_CODE_FONT.finditer(passage.words), _MOST_COMPARED):
        other = theirs.get(name[2].rpartition(".")[2].lower())
        if not other or name[2] in passage.all_english:
            continue
        if name[2].lower() == other.lower():
            if name[2][1:] != other[1:] and not name[2].isupper() and not other.isupper():
                yield name, other
        elif name[2].count(".") == other.count(".") > 1:
            yield name, other


def _replaced(pair: Pair, name: str, other: str) -> Message:
    return Message(
        "The {language} does not have the name {name}, but has {other}.",
        language=pair.language_name,
        name=shown(name),
        other=shown(other),
    )


def _strangers(text: str, vocabulary: frozenset[str]) -> dict[str, Span]:
    """The names in code font that are not among some words, each with its first place."""
    found: dict[str, Span] = {}
    for name in _IN_CODE_FONT.finditer(text):
        if any(
            len(word) > 1
            and not _EVERYDAY.fullmatch(word)
            and vocabulary.isdisjoint([word, f"{word}s", word.removesuffix("s")])
            for word in _telling_words(name[2].lower())
        ):
            found.setdefault(name[2], Span(*name.span(2)))
    return dict(islice(found.items(), _MOST_COMPARED))


def _signatures(passage: Translated) -> str:
    each = passage.described
    return " ".join([each.signature.name, *each.english.names]) if each else ""


@rule(Severity.WARNING)
def drift_name(page: Page) -> Iterator[Problem]:
    """A name in code font, or one with digits such as `int32`, is one that the English has too. It is a
    warning where the English has a like name in its place, and otherwise a hint.
    """
    pair, vocabulary = pair_of(page), cache(_vocabulary)
    for passage in translated_passages(page):
        ours = _strangers(passage.words, vocabulary(passage.all_english) | _vocabulary(_signatures(passage)))
        theirs = _strangers(passage.english_words, vocabulary(passage.all_text))
        for found, other in renumbered_names(passage):
            # A name that the English has nearby may only have moved.
            is_sure = found[0].lower() not in vocabulary(passage.all_english)
            said = pair.says(_replaced(pair, found[0], other))
            yield Problem(passage.span(*found.span()), said, severity=None if is_sure else Severity.HINT)
            ours = {name: span for name, span in ours.items() if not span.start <= found.start() < span.end}
            theirs = {name: span for name, span in theirs.items() if other not in name}
        candidates = [*theirs, *(passage.described.english.names if passage.described else ())][
            :_MOST_COMPARED
        ]
        for name, span in ours.items():
            if passage.described and name in passage.described.chinese.names:
                continue  # it is the signatures that differ
            like = [each for each in candidates if len(name) > 3 and OSA.distance(name, each) == 1]
            said = Message(
                "The {language} does not have the name {name}.", language=pair.language_name, name=shown(name)
            )
            if like:
                said = _replaced(pair, name, like[0])
            yield Problem(passage.span(*span), pair.says(said), severity=None if like else Severity.HINT)
        for found, other in _respelt(passage):
            said = pair.says(_replaced(pair, found[2], other))
            yield Problem(passage.span(*found.span(2)), said, severity=Severity.HINT)
        if theirs and not ours and passage.subject is not Subject.SUMMARY:
            said = Message(
                "Only the {language} names {names} here.",
                language=pair.language_name,
                names=listed(list(theirs)),
            )
            yield Problem(passage.first_line, pair.says(said), severity=Severity.HINT)


RULES = [drift_note, drift_item, drift_name]
