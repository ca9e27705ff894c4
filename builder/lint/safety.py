"""Withholds a fix that would alter code, math or a target, or leave the page parsing worse."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from builder.core.findings import Edit
from builder.lint.named_text import NamedText
from builder.lint.page import Page
from builder.markup.document import Block, Document, Inline, Kind, Markup, Run
from builder.markup.markdown_inline import PRICES, scan_markdown
from builder.markup.realign import aligned_table, growth, lengthened, realigned, spare_columns
from builder.markup.replacements import Replacement, compatible, replaced
from builder.markup.rst_inline import scan_rst
from builder.markup.rst_names import QUIET_ROLES
from builder.markup.rst_strict import Reading, strict_reading
from builder.markup.scan import normalise_label

Fix = Sequence[Replacement]

_MARKUP = re.compile(r"[`*_|\\$<>\[\]&@/\"\x00-\x02]")
_NAME_END = re.compile(r"[\w.+:-]{0,100}?_(?!\w)")
_SPACED_NAME_END = re.compile(
    r"_(?<=[^\W_]_)_?[\s\\]"
)  # one more space, before the word, would make it a link
_OPENS_BLOCK = re.compile(r"[^\w`*]|\*[\s*]*$|\*\s|\w{1,9}[.)](?:\s|$)|_|$")
# Characters that may be parsed again to try fixes one by one: a constant, and a multiple of the page.
# Past that, the rest are tried together, which keeps the work linear.
_ALLOWANCE = 20_000
_ALLOWANCE_PER_CHARACTER = 2
# Characters of paragraphs, titles and tables that may be read again. Past it, their fixes are withheld.
_MOST_INLINE_ALLOWANCE = 600_000
# docutils takes quadratic time over markup that is never closed.
_LONGEST_BROKEN_RUN = 3000


def _kept(text: str, base: int, inlines: Iterable[Inline]) -> Counter[tuple[str, str]]:
    """What a fix must leave as it is."""
    kept: Counter[tuple[str, str]] = Counter()
    for inline in inlines:
        if inline.role == PRICES:
            continue
        if span := inline.target or (inline.kind in (Markup.CODE, Markup.MATH, Markup.ROLE) and inline.inner):
            kind = "target" if inline.target else inline.kind
            kept[kind, " ".join(text[span.start - base : span.end - base].split())] += 1
    return kept


def _kept_in(document: Document) -> Counter[tuple[str, str]]:
    kept = Counter(("label", label.target) for label in document.labels)
    kept.update(("target", " ".join(link.target.split())) for link in document.links)
    for run in document.runs:
        if run.inlines:
            kept.update(
                {
                    key: count
                    for key, count in _kept(run.text, run.start, run.inlines).items()
                    if key[0] != "target"
                }
            )
    for block in document.blocks:
        if lines := [line for line in block.verbatim if line.start != line.end]:
            margin = min(line.column for line in lines)
            kept[
                "block", "\n".join(" " * (line.column - margin) + document.read(line) for line in lines)
            ] += 1
    return kept


def _hazards(document: Document) -> Counter[tuple[str, str]]:
    """What Sphinx warns of, or might: flaws, and whatever it has to look up."""
    hazards = Counter((flaw.kind, str(flaw.subject and flaw.subject.kind)) for flaw in document.flaws)
    hazards.update((link.kind, link.target) for link in document.links if "://" not in link.target)
    nested = (block for block in document.of_kind(Kind.OTHER) if block.parent)
    hazards.update(("nested", block.name) for block in nested if block.name == "transition")
    inlines = (each for run in document.runs for each in run.inlines)
    looked_up = (each for each in inlines if each.kind in (Markup.ROLE, Markup.NAME))
    hazards.update(("role", each.role) for each in looked_up if each.role not in QUIET_ROLES)
    return hazards


def _run_texts(document: Document) -> set[tuple[str, bool]]:
    """Each with whether its markup is broken."""
    return {(" ".join(run.text.split()), bool(run.flaws)) for run in document.runs}


def _reading(runs: set[tuple[str, bool]]) -> Reading:
    whole = Reading(Counter(), Counter(), set())
    for text, _ in runs:
        reading = strict_reading(text)
        whole.complaints.update(reading.complaints)
        whole.verbatim.update(reading.verbatim)
        whole.lookups.update(reading.lookups)
    return whole


class _Judge:
    def __init__(self, page: Page, fixes: Sequence[Fix]) -> None:
        self.page = page
        self.document = page.document
        self.text = page.text
        self.allowance = _ALLOWANCE + _ALLOWANCE_PER_CHARACTER * len(self.text)
        self.inline_allowance = min(10 * self.allowance, _MOST_INLINE_ALLOWANCE)
        self.readings: dict[Run, Reading] = {}
        self.title_growth: Counter[Block] = Counter()
        titles = []
        for fix in fixes:
            if fix and (run := self.run_of(fix)) and run.block.kind is Kind.TITLE:
                self.title_growth[run.block] += max(growth(self.text, fix), 0)
                titles.append(run)
        self.named = NamedText(page, list(dict.fromkeys(titles)))

    @cached_property
    def kept(self) -> Counter[tuple[str, str]]:
        return _kept_in(self.document)

    @cached_property
    def hazards(self) -> Counter[tuple[str, str]]:
        return _hazards(self.document)

    def run_of(self, fix: Fix) -> Run | None:
        """The run that holds a whole fix, if it neither adds nor removes a line."""
        found = self.document.run_at(fix[0].span.start)
        for (start, end), new in fix:
            place = self.document.run_at(start)
            if not found or not place or place[0] is not found[0] or end > place[1].end or "\n" in new:
                return None
        return found[0] if found else None

    def is_trailing_space(self, fix: Fix) -> bool:
        (start, end), new = fix[0]
        at_line_end = self.text[end : end + 1] in ("", "\n") and self.text[start:end].strip(" \t") == ""
        return len(fix) == 1 and not new and at_line_end and not self.document.is_verbatim(start)

    def is_far_from_markup(self, fix: Fix) -> bool:
        prose = self.page.prose
        return not any(
            _MARKUP.search(prose[max(start - 1, 0) : end + 1].rstrip("\0") + new)
            or _NAME_END.match(prose, end)
            for (start, end), new in fix
        )

    def moves_line_edge(self, fix: Fix) -> bool:
        """Whether a line might become, or stop being, something other than text."""
        for (start, end), new in fix:
            place = self.document.run_at(start)
            assert place
            line = place[1]
            if start - line.start < 4:
                opening = self.text[line.start : start] + new + self.text[end : min(end + 12, line.end)]
                if _OPENS_BLOCK.match(opening) or _OPENS_BLOCK.match(self.text, line.start, line.end):
                    return True
            if end == line.end and (":" in self.text[start - 1 : end] or new.endswith(":")):
                return self.text.endswith("::", 0, end) or (self.text[start - 1] + new).endswith("::")
        return False

    def accidents(self, text: str, base: int, inlines: Iterable[Inline]) -> int:
        """Markup that a stray space can bring to life. A reference to something defined is meant."""
        return sum(
            each.kind is Markup.EMPHASIS
            or (each.kind is Markup.NAME and not self.is_defined(text[each.start - base : each.end - base]))
            for each in inlines
        )

    def is_defined(self, reference: str) -> bool:
        is_candidate = self.document.is_rst and reference.startswith(("|", "["))
        return is_candidate and normalise_label(reference) in self.page.defined_references

    def run_survives(self, run: Run, fix: Fix) -> bool:
        self.inline_allowance -= len(run.text)
        if self.inline_allowance < 0:
            return False
        text = replaced(run.text, fix, run.start)
        if self.document.is_rst:
            if len(_SPACED_NAME_END.findall(text)) > len(_SPACED_NAME_END.findall(run.text)):
                return False
            inlines, flaws = scan_rst(text, 0)
        else:
            inlines, flaws = scan_markdown(text, 0, run.block.kind is Kind.HTML, self.document.link_names)
        return (
            len(flaws) <= len(run.flaws)
            and self.accidents(text, 0, inlines) <= self.accidents(run.text, run.start, run.inlines)
            and _kept(run.text, run.start, run.inlines) <= _kept(text, 0, inlines)
            and not (self.document.is_rst and run.flaws and self.docutils_objects(run, text))
        )

    def docutils_objects(self, run: Run, text: str) -> bool:
        """Broken markup swallows or hides other markup, so only docutils can say what a fix does there."""
        if len(text) > _LONGEST_BROKEN_RUN:
            return True
        self.inline_allowance -= 4 * len(text)
        if run not in self.readings:
            self.readings[run] = strict_reading(run.text)
        # With the run's other fixes, everything that the author meant may come to life.
        meant = {(each.role, run.read(each.inner)) for each in run.inlines if each.kind is Markup.ROLE}
        before, after = self.readings[run], strict_reading(text)
        return not self.reads_no_worse(before, replace(after, lookups=after.lookups | meant))

    def reads_no_worse(self, before: Reading, after: Reading) -> bool:
        return (
            after.complaints <= before.complaints
            and before.verbatim <= after.verbatim
            and all(self.resolves(*each) for each in after.lookups - before.lookups)
        )

    def resolves(self, role: str, text: str) -> bool:
        if role == "name":
            return (
                self.is_defined(f"|{text}|")
                or self.is_defined(f"[{text}]_")
                or self.is_defined(f"[#{text}]_")
            )
        if role != "ref":
            return role in QUIET_ROLES
        title, _, target = text.removesuffix(">").rpartition("<")
        fault = self.page.label_faults.get(normalise_label(target))
        return "`" not in text and (not fault or (fault.defined and bool(title)))

    def page_survives(self, fix: Fix) -> bool:
        self.allowance -= len(self.text)
        after = self.page.parse(replaced(self.text, fix))
        if not (_hazards(after) <= self.hazards and self.kept <= _kept_in(after)):
            return False
        # Where broken markup is parted from its paragraph or joined to another, it may break differently.
        was, now = _run_texts(self.document), _run_texts(after)
        if not after.is_rst:
            return True
        joins = len(now - was) < len(was - now)  # its other fixes were judged with the paragraphs apart
        if joins or any(len(text) > _LONGEST_BROKEN_RUN for text, _ in was ^ now):
            return not any(broken for _, broken in was ^ now)
        return self.reads_no_worse(_reading(was - now), _reading(now - was))

    def prepare(self, fix: Fix) -> tuple[Fix | None, bool]:
        """The fix with any re-alignment, or None; and whether only a parse of the page can clear it."""
        if self.is_trailing_space(fix):
            return fix, False
        run = self.run_of(fix)
        if run is None:
            return fix, True
        if (run.flaws or not self.is_far_from_markup(fix)) and not self.run_survives(run, fix):
            return None, False
        doubtful = self.moves_line_edge(fix)
        if run.block.kind is Kind.TITLE:
            self.inline_allowance -= run.block.end - run.block.start
            if self.inline_allowance < 0:
                return None, False
        if self.named.is_broken_by(run, fix):
            return None, False
        if not self.document.is_rst:
            return fix, doubtful
        if table := aligned_table(run.block):
            self.inline_allowance -= table.end - table.start
            return realigned(self.document, table, fix) if self.inline_allowance > 0 else None, True
        if run.block.kind is Kind.TITLE and self.title_growth[run.block] > spare_columns(
            self.document, run.block
        ):
            return [*fix, *lengthened(self.document, run.block, growth(self.text, fix))], doubtful
        return fix, doubtful

    def clear(self, doubtful: list[Fix]) -> list[bool]:
        """Which of these fixes the page survives. A group that fails is halved while the allowance lasts."""
        if len(doubtful) > 1 and len(doubtful) * len(self.text) <= self.allowance:
            return [self.page_survives(fix) for fix in doubtful]
        together = compatible(doubtful)
        if self.page_survives(together):
            tried = set(together)
            return [tried.issuperset(fix) for fix in doubtful]
        if len(doubtful) == 1 or self.allowance < -10 * len(self.text):
            return [False] * len(doubtful)
        half = len(doubtful) // 2
        return self.clear(doubtful[:half]) + self.clear(doubtful[half:])


def safe_fixes(page: Page, fixes: Sequence[Fix]) -> list[tuple[Edit, ...] | None]:
    """Each fix as edits of the author's file, or None where it is withheld."""
    judge = _Judge(page, fixes)
    prepared = [judge.prepare(fix) if fix else (None, False) for fix in fixes]
    doubtful = [fix for fix, in_doubt in prepared if fix and in_doubt]
    verdicts = iter(judge.clear(doubtful) if doubtful else ())
    return [
        as_edits(page, fix) if fix and (not in_doubt or next(verdicts)) else None
        for fix, in_doubt in prepared
    ]


def as_edits(page: Page, fix: Fix) -> tuple[Edit, ...] | None:
    """None if any part of it cannot be written into the author's file."""
    edits = [edit for each in sorted(fix) if (edit := page.positions.edit(*each))]
    return tuple(edits) if fix and len(edits) == len(fix) else None
