"""Formulas, examples and sections that differ between the two languages, or that one of them lacks."""

import re
from collections.abc import Iterator, Sequence

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page, has_han
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_facts import Passage, code_of, is_code
from builder.lint.rules.drift_pair import Described, Pair, listed, pair_of
from builder.markup.document import Document, Formula, Kind, Span
from builder.site.expanders import macro_examples

_SECTIONS = {"returns": Message("what is returned"), "shape": Message("the shapes")}
_NOTHING = re.compile(r"\W*+(?:(?:none|no\b|nothing|无|空).{0,40})?\W*+", re.IGNORECASE | re.DOTALL)
_TEX_NUMBER = re.compile(r"(?<![A-Za-z\d.])\d++(?:\.\d++)?")
_TEX_FUNCTION = re.compile(r"(?<![a-z])(sqrt|sum|prod|log|ln|max|min|sinh?|cosh?|tanh?)(?![a-z])")
_CALL = re.compile(r"(?<![\w.])[A-Za-z_][\w.]*+(?=\()", re.ASCII)


def _page_start(page: Page) -> Span:
    titles = page.document.of_kind(Kind.TITLE)
    return (titles[0].argument or titles[0].head) if titles else page.document.whole_line(0)


@rule(Severity.HINT)
def drift_unchecked(page: Page) -> Iterator[Problem]:
    """The page was not checked against the English, because there is none to read. The finding says why."""
    pair = pair_of(page)
    if reason := pair.unchecked:
        message = Message(
            "Not checked against the {language}: signature, parameters, formulas and examples. {reason}",
            language=pair.language_name,
            reason=reason,
        )
        yield Problem(page.api.signature.name_span if page.api else _page_start(page), message)


def _span(formula: Formula) -> Span:
    text = formula.tex.strip().partition("\n")[0]
    start = formula.start + len(formula.tex) - len(formula.tex.lstrip())
    return Span(start, start + len(text))


def _substance(formulas: Sequence[Formula]) -> set[str]:
    """The constants and functions in formulas: what stays when variables are renamed or TeX is restyled."""
    tex = " ".join(formula.tex for formula in formulas).lower()
    numbers = {f"{float(number):g}" for number in _TEX_NUMBER.findall(tex)} - {"0", "1", "2"}
    return numbers | {"log" if name == "ln" else name for name in _TEX_FUNCTION.findall(tex)}


def _is_statement(formula: Formula) -> bool:
    """As opposed to a symbol or a shape in running text."""
    return (
        formula.display
        or "=" in formula.tex
        or "\\frac" in formula.tex
        or bool(_TEX_FUNCTION.search(formula.tex))
    )


def _formula_problems(
    pair: Pair, anchor: Span, chinese: Sequence[Formula], english: Sequence[Formula]
) -> Iterator[Problem]:
    ours, theirs = ([each for each in side if each.display] for side in (chinese, english))
    if theirs and not any(map(_is_statement, chinese)):
        tex = shown(theirs[0].tex)
        yield Problem(
            anchor,
            pair.says(
                Message("Only the {language} has a formula: {tex}.", language=pair.language_name, tex=tex)
            ),
        )
    elif ours and not any(map(_is_statement, english)):
        yield Problem(
            _span(ours[0]),
            pair.says(Message("The {language} lacks this formula.", language=pair.language_name)),
        )
    elif ours and theirs:
        here = sorted(_substance(ours) - _substance(english))
        there = sorted(_substance(theirs) - _substance(chinese))
        if message := pair.differs(Message("The formulas differ"), here, there):
            place = next((each for each in ours if _substance([each]).intersection(here)), ours[0])
            yield Problem(_span(place), message)


@rule(Severity.HINT)
def drift_formula(page: Page) -> Iterator[Problem]:
    """Give the same formulas in both languages. Constants and functions are compared, not the names of
    variables or the style of the TeX.
    """
    pair = pair_of(page)
    if pair.guide:
        yield from _formula_problems(pair, _page_start(page), page.document.formulas, pair.guide.formulas)
    for each in pair.described:
        if each.english.text and not each.is_brief and "$" not in each.english.text:  # TeX, left undrawn
            yield from _formula_problems(pair, each.anchor, each.chinese.formulas, each.english.formulas)


def _calls(examples: Sequence[Passage]) -> set[str]:
    """What the code calls. Comments may be translated, and printed output left out."""
    calls: set[str] = set()
    for example in examples:
        lines = [line.strip() for line in example.text.split("\n")]
        if any(line.startswith(">>>") for line in lines):
            lines = [line[3:] for line in lines if line.startswith((">>>", "..."))]
        code = "\n".join(line.partition("#")[0] for line in lines)
        calls.update(name.rpartition(".")[2] for name in _CALL.findall(code) if "." in name)
    return calls


def _code_blocks(document: Document) -> list[Passage]:
    return [code_of(document, block) for block in document.blocks if is_code(block)]


def _differing_code(pair: Pair, ours: Sequence[Passage], theirs: Sequence[Passage]) -> Iterator[Problem]:
    here, there = _calls(ours), _calls(theirs)
    said = Message("The examples call different functions")
    if message := pair.differs(said, sorted(here - there), sorted(there - here)):
        yield Problem(next((each for each in ours if _calls([each]) - there), ours[0]).span, message)


def counted(pair: Pair, difference: Message, ours: int, theirs: int) -> Message:
    counts = (
        Message("{difference}: {ours} here, {theirs} in English.")
        if pair.is_chinese
        else Message("{difference}: {ours} here, {theirs} in {language}.")
    )
    said = counts.with_values(difference=difference, ours=ours, theirs=theirs, language=pair.language_name)
    return pair.says(said)


@rule(Severity.HINT)
def drift_example(page: Page) -> Iterator[Problem]:
    """Show the same examples in both languages. They are counted, and compared by the functions that they
    call, so comments may be translated.
    """
    pair = pair_of(page)
    if pair.guide and not macro_examples(page.profile, page.text):
        ours, theirs = _code_blocks(page.document), _code_blocks(pair.guide)
        if len(ours) != len(theirs):
            message = counted(pair, Message("The number of code blocks differs"), len(ours), len(theirs))
            yield Problem(_page_start(page), message)
        elif ours:
            yield from _differing_code(pair, ours, theirs)
    for each in pair.described:
        chinese, english = each.chinese, each.english
        copied = chinese.copied_examples
        count = copied + len(chinese.examples)
        heading = chinese.sections.get("examples")
        in_words = has_han(heading.text) if heading else "示例" in chinese.text
        points_elsewhere = each.is_brief or (in_words and not count)
        if count < len(english.examples) and not points_elsewhere:
            message = counted(pair, Message("Examples are missing"), count, len(english.examples))
            yield Problem(heading.span if heading else each.anchor, message)
        elif chinese.examples and english.examples and not copied:
            yield from _differing_code(pair, chinese.examples, english.examples)


def _missing_sections(each: Described) -> list[str]:
    chinese, english = each.chinese, each.english
    if each.is_brief or (each.is_member and chinese.parameters is None):  # an attribute is what it returns
        return []
    missing = [
        name
        for name in _SECTIONS
        if name in english.sections
        and name not in chinese.sections
        and not _NOTHING.fullmatch(english.sections[name].text)
        and not (name == "returns" and (each.is_class or (each.is_member and "返回" in chinese.text)))
    ]
    # Either of the two sections is often used to say what the other would.
    stands_in = any(name in chinese.sections and name not in english.sections for name in _SECTIONS)
    return [] if stands_in else missing


@rule(Severity.HINT)
def drift_section(page: Page) -> Iterator[Problem]:
    """Give both languages the same sections. An API page is checked for what is returned, shapes and
    methods; any other page by the number of its headings.
    """
    pair = pair_of(page)
    if pair.guide:
        ours, theirs = (len(each.of_kind(Kind.TITLE)) for each in (page.document, pair.guide))
        if ours != theirs:
            yield Problem(
                _page_start(page),
                counted(pair, Message("The number of sections differs"), ours, theirs),
            )
    for each in pair.described:
        for name in _missing_sections(each):
            subject = _SECTIONS[name]
            message = Message("Only the English has a section on {subject}.", subject=subject)
            yield Problem(each.anchor, pair.says(message))
    unnamed = [name for name in pair.english_only if name not in page.text]
    if unnamed:
        message = Message("Only the English describes {names}.", names=listed(unnamed))
        yield Problem(page.api.signature.name_span if page.api else _page_start(page), pair.says(message))
    for signature in pair.chinese_only:
        name = shown(signature.name)
        yield Problem(signature.name_span, pair.says(Message("The English has no {name}.", name=name)))


RULES = [drift_unchecked, drift_formula, drift_example, drift_section]
