"""Break a page's source diff into edits, described so that like edits on other pages compare equal."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Indel

from builder.core.sequences import NEVER, best_matches, common_items, gaps, reach_for

Kind = tuple[str, ...]

_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff"
_WORD = rf"[^\W{_UNSPACED}]+"
_WORDS = re.compile(rf"[ \t]+|[0-9]+(?:\.[0-9]+)+|{_WORD}|.", re.S)
_NAMES = re.compile(rf"[ \t]+|{_WORD}(?:[./-]{_WORD})*|.", re.S)  # a dotted name or a path is one token
_RULE = re.compile(r"(\W)\1{3,}")  # such as a title's underline, whose length follows the title
_FENCED = re.compile(r"^```.*\n(?:(?!```).*\n)*```$", re.M)
_ALIKE = 0.5
_CONTEXT = 24  # characters
_SHOWN = 160
_OWN_NAME = "\0"


@dataclass(frozen=True)
class Sample:
    """An edit in its place, short enough for a list."""

    before: str
    removed: str
    added: str
    after: str


@dataclass(frozen=True)
class Edit:
    """One name, word or run of lines that is replaced. It may be described in two ways."""

    sample: Sample
    literal: tuple[Kind, ...]  # by the very words that are replaced, one for each run of them
    own_name: Kind | None = None  # by what is written, where that is made from the page's own name

    @property
    def renaming(self) -> tuple[str, str]:
        return self.sample.removed.lstrip("_"), self.sample.added.lstrip("_")


def own_names(name: str) -> list[tuple[str, str]]:
    """How a page at `api/nn/relu` may call itself, longest first, each with a key for its spelling."""
    parts = name.split("/")
    spellings = [(mark.join(parts[at:]), f"{at}{mark}") for at in range(len(parts) - 1) for mark in "_./-"]
    # A file may be named after a whole dotted name, of which the text has only the end.
    last = parts[-1].split(".")
    return spellings + [(".".join(last[at:]), f"file {at}") for at in range(len(last)) if last[at]]


def _with_own_name(text: str, names: Sequence[tuple[str, str]]) -> str | None:
    for name, spelling in names:
        at = text.rfind(name)
        if at >= 0 and not (text[at - 1 : at] + text[at + len(name) :][:1]).strip("_./- \n`:*<>()[]\"'"):
            return text.replace(name, f"{_OWN_NAME}{spelling}{_OWN_NAME}")
    return None


def _class_of(character: str) -> str:
    if not character.isalnum():
        return "mark" if character.strip() else "space" if character else "end"
    return "wide" if unicodedata.east_asian_width(character) == "W" else "word"


def _spaced(text: str) -> str:
    return _RULE.sub(r"\1\1\1\1", re.sub("[ \t]+", " ", text))


def _literal(sample: Sample) -> Kind:
    old, new = _spaced(sample.removed), _spaced(sample.added)
    if not (sample.before + old + new).strip() and sample.after:  # a block ends where its indentation does
        return "indent", str(len(sample.added.expandtabs()) - len(sample.removed.expandtabs()))
    if any(character.isalnum() for character in old + new):
        return "words", old.strip(), new.strip()
    if old.strip() and new.strip():
        return "marks", old.strip(), new.strip()
    # A space or a mark that comes or goes means something else in each place.
    return "marks", old, new, _class_of(sample.before[-1:]), _class_of(sample.after[:1])


def _differences(line: Sample, tokens: re.Pattern[str]) -> Iterator[Sample]:
    old, new = tokens.findall(line.removed), tokens.findall(line.added)
    for left, right in gaps(common_items(old, new), range(len(old)), range(len(new))):
        before = line.before + "".join(new[max(right.start - _CONTEXT, 0) : right.start])
        after = "".join(new[right.stop : right.stop + _CONTEXT]) + line.after
        removed, added = "".join(old[left.start : left.stop]), "".join(new[right.start : right.stop])
        yield Sample(before[-_CONTEXT:], removed, added, after[:_CONTEXT])


def _respacing(sample: Sample) -> Iterator[Edit]:
    """Space that changes beside a replaced word is an edit of its own, as it may undo a list or a block."""
    old, new = sample.removed, sample.added
    if not (old.strip() and new.strip()):
        return
    for space in (
        Sample(sample.before, old.removesuffix(old.lstrip()), new.removesuffix(new.lstrip()), new.lstrip()),
        Sample(new.rstrip(), old.removeprefix(old.rstrip()), new.removeprefix(new.rstrip()), sample.after),
    ):
        is_indent = not space.before.strip()
        if space.removed != space.added and (is_indent or not (space.removed and space.added)):
            yield Edit(sample, (_literal(space),))


def _in_line(old: str, new: str, names: Sequence[tuple[str, str]]) -> Iterator[Edit]:
    if _RULE.fullmatch(old.strip()) and _spaced(old) == _spaced(new):
        yield Edit(Sample("", old, new, ""), (("rule", "longer" if len(new) > len(old) else "shorter"),))
        return
    for each in _differences(Sample("", old, new, ""), _NAMES):
        literal = tuple(_literal(part) for part in _differences(each, _WORDS))
        is_one_name = _NAMES.fullmatch(each.removed) or not each.removed
        written = _with_own_name(each.added, names) if is_one_name else None
        place = each.before[-3:], each.after[:1], "replaces" if each.removed else "adds"
        yield Edit(each, literal, ("name", written, *place) if written else None)
        yield from _respacing(each)


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _blocks(lines: Sequence[str]) -> int:
    """A directive counts as one with all that is indented under it, and so does a fenced block of code."""
    outside = _FENCED.sub("code", "\n".join(lines)).split("\n")
    outermost = min((_indent(line) for line in outside if line.strip()), default=0)
    return sum(
        bool(line.strip()) and _indent(line) == outermost and not above.strip()
        for above, line in pairwise(["", *outside])
    )


def _of_blank_lines(old: int, new: int, is_at_an_end: bool) -> Edit:
    """The only blank line between two blocks has a meaning, and any other has none."""
    is_spare = is_at_an_end or min(old, new) > 0
    kind = "blank lines", "more" if old < new else "fewer", "spare" if is_spare else "only"
    return Edit(Sample("", "\n" * old, "\n" * new, ""), (kind,))


def _joins(lines: Sequence[str], place: range) -> str:
    """Where the text at a place touches its neighbours. A heading that a new line touches is none."""
    filled = [at for at in place if lines[at].strip()]
    if not filled:
        return ""
    beside = {"above": filled[0] - 1, "below": filled[-1] + 1}
    return " ".join(side for side, at in beside.items() if 0 <= at < len(lines) and lines[at].strip())


def _of_lines(old: Sequence[str], new: Sequence[str], joins: str, names: Sequence[tuple[str, str]]) -> Edit:
    removed, added = (
        "\n".join(_spaced(line.strip()) for line in side if line.strip()) for side in (old, new)
    )
    indents = " ".join(str(_indent(line)) for line in new if line.strip())
    written = _with_own_name(added, names)
    # What gives way to the name differs on every page, but a block too many may have gone by mistake.
    own_name = ("lines", written, indents, joins, str(_blocks(old))) if written else None
    return Edit(Sample("", removed, added, ""), (("lines", removed, added, indents, joins),), own_name)


def edits_of(before: str, after: str, name: str) -> Iterator[Edit]:
    """`name` is the page's docname, without its language's suffix."""
    old, new, names = before.split("\n"), after.split("\n"), own_names(name)

    def score(left: int, right: int) -> float:
        alike = Indel.normalized_similarity(old[left][:1000], new[right][:1000])
        return alike if alike > _ALIKE else NEVER

    # Blank lines are everywhere, and matching them first would cut a replaced passage into pieces.
    filled = [[at for at, line in enumerate(side) if line.strip()] for side in (old, new)]
    same = common_items([old[at] for at in filled[0]], [new[at] for at in filled[1]])
    kept = [(filled[0][left], filled[1][right]) for left, right in same]
    for left, right in gaps(kept, range(len(old)), range(len(new))):
        gone, come = [at for at in left if old[at].strip()], [at for at in right if new[at].strip()]
        if len(gone) == len(come):
            pairs = list(zip(gone, come, strict=True))
        elif len(gone) > 2 * len(come) and _with_own_name("\n".join(new[at] for at in come), names):
            pairs = []  # a passage gives way to a reference, which may by chance look like one of its lines
        else:
            pairs = best_matches(gone, come, score, reach_for(len(old) + len(new)), 0)
        for one, other in pairs:
            yield from _in_line(old[one], new[other], names)
        for some, others in gaps(pairs, left, right):
            lines = old[some.start : some.stop], new[others.start : others.stop]
            if lines[0] == lines[1]:
                continue
            if any(map(str.strip, lines[0] + lines[1])):
                yield _of_lines(*lines, _joins(new, others), names)
            else:
                yield _of_blank_lines(len(some), len(others), some.start == 0 or some.stop == len(old))


def shortened(sample: Sample) -> Sample:
    removed, added = (
        text if len(text) <= _SHOWN else text[:_SHOWN] + "…" for text in (sample.removed, sample.added)
    )
    return Sample(sample.before, removed, added, sample.after)
