"""Inline markup that fails, loudly or silently."""

import re
from collections import Counter
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import HAN, Page, has_han
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Document, Flaw, Inline, Kind, Markup, Run, Span
from builder.markup.markdown_inline import flanks, is_punctuation
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_inline import URL, may_follow, may_precede
from builder.markup.rst_names import PYTHON_ROLES, ROLES
from builder.markup.scan import normalise_label
from builder.site.extensions import NameKind

_UNCLOSED = r"start-string without end-string|Mismatch: both interpreted text role"
_BARE_URL = re.compile(rf"(?<![<\s])\s*+({URL})\Z")
_BRACKETED_URL = re.compile(r"<(?:https?|ftp)://[^\s<>]++>\Z")
_ROLE_WITHOUT_BACKTICKS = re.compile(r":(?:{}):(?=[\w\[\\~])[!-~]*".format("|".join(sorted(ROLES))), re.ASCII)
_MISTYPED_TARGET = re.compile(r"^\.\. _(\w++)：", re.MULTILINE)
_OTHER_NAME = re.compile(r":name: (.+)|_`([^`]{1,500}+)`")
# From the first character inside: masked names as in 张**、李**, powers, and TeX's quotation marks.
_LOOKALIKES = {
    Markup.STRONG: re.compile(r"[、，,]|[和与及].\*|\d[^*]*+\*\*\d"),
    Markup.CODE: re.compile(r"[^'=]++''"),
}
_GLUED_REFERENCE = re.compile(r"\|(?=([^|\s][^|\n]{0,80}+\|))|\[(?=([^\[\]\s]{1,80}+\]_))")
# An underscore that touches Chinese text, unless a file name or an identifier goes on after it.
_GLUED_UNDERSCORE = re.compile(rf"_(?=[{HAN}（])(?!\w{{0,40}}+[./][A-Za-z0-9])")
_IN_IDENTIFIER = re.compile(r"[A-Za-z0-9_./-]").match
_LONGEST_LINK_NAME = 40
_OPERAND = re.compile(r"[A-Za-z0-9]").match
_WITHIN_A_WORD = re.compile(r"(?<=[A-Za-zÀ-ž])`[a-zà-ž]")
_STARRED_NAME = re.compile(r"(?:args|kwargs|configs|inputs|tensors)\b|[\],)]", re.ASCII)
_ENGLISH_ENDING = re.compile(r"(?:e?s|e?d|ing|ers?|th)\b")
_PLURAL_S = re.compile(r"s\b")  # in other languages, “es” or “ed” may be a word
# These join endings or particles to a name, or have no spaces between words.
_JOINING_WORDS = frozenset("ar az et eu fa fi he hu ja km ko lo my th tr zh".split())  # noqa: SIM905
_UNEVEN = Message("The backticks on the two sides differ in number, or are too many.")


def _is_clear(run: Run) -> bool:
    """Where a delimiter is missing or doubled, the rest may be paired wrongly."""
    return not any(flaw.kind in ("unclosed", "uneven") for flaw in run.flaws)


def _names_defined(document: Document) -> Counter[str]:
    """In RST a link's title is a name too, which no other target may have."""
    names = Counter(block.name for block in document.of_kind(Kind.TARGET))
    names.update(
        normalise_label(run.read(inline.words))
        for run in document.runs
        for inline in run.inlines
        if inline.kind is Markup.LINK and inline.words
    )
    return names


def _target_names(page: Page) -> set[str]:
    return {name for document in (page.document, *page.included) for name in _names_defined(document)}


def _mendable(page: Page, kind: str) -> Iterator[tuple[Run, Flaw, Inline, bool]]:
    """Each flaw of a kind, and whether the rest of its paragraph is sound enough for a fix."""
    names = None
    for run in page.document.runs:
        flaws = [flaw for flaw in run.flaws if flaw.kind == kind]
        if not flaws:
            continue
        names = _names_defined(page.document) if names is None else names
        titles = (each.words for each in run.inlines if each.kind is Markup.LINK and each.words)
        clash = page.document.is_rst and any(names[normalise_label(run.read(each))] > 1 for each in titles)
        clear = _is_clear(run) and not clash
        for flaw in flaws:
            assert isinstance(flaw.subject, Inline)
            yield run, flaw, flaw.subject, clear


def _is_mistake(page: Page, inline: Inline) -> bool:
    """Whether failed markup cannot be text that only looks like it, such as a power or an apostrophe."""
    span = Span(inline.start, inline.end)
    if page.is_east_asian(span):
        lookalike = _LOOKALIKES.get(inline.kind)
        return not (lookalike and lookalike.match(page.text, inline.inner.start, inline.end + 1))
    # In English, only where docutils complains: of markup that opens and does not close.
    opens = (
        may_precede(page.text[inline.start - 1 : inline.start])
        and not page.text[inline.inner.start].isspace()
    )
    return page.document.is_rst and bool(opens) and inline.kind not in (Markup.STRONG, Markup.DEFAULT_ROLE)


def _parts_words(page: Page, inline: Inline) -> bool:
    """Whether a word that touches this markup is more likely a word of its own than an ending."""
    span = Span(inline.start, inline.end)
    return page.language.base not in _JOINING_WORDS and not page.is_east_asian(span)


def _gap(page: Page, inline: Inline, inside: str, outside: str) -> str:
    """A space where the language wants one, else the escaped space that shows nothing."""
    if not page.languages.isdisjoint(("ja", "ko")):
        return "\\ "
    if _parts_words(page, inline) and (outside.isalpha() or outside in ".,;:!?"):
        return " "
    if inline.words and has_han(inside):
        return "\\ " if has_han(outside) or outside in "（）" else " "
    return " " if has_han(outside) or outside in "(（" else "\\ "


def _rst_gaps(page: Page, run: Run, inline: Inline) -> list[Replacement]:
    before = run.read(Span(max(inline.start - 1, run.start), inline.start))
    after = run.read(Span(inline.end, inline.end + 1))
    words = run.read(inline.words or inline.inner)
    gaps = [] if may_precede(before) else [insert(inline.start, _gap(page, inline, words[:1], before))]
    if may_follow(after):
        return gaps
    ending = _ENGLISH_ENDING if page.language.base == "en" else _PLURAL_S
    is_ending = ending.match(page.text, inline.end) and _parts_words(page, inline)
    return [*gaps, insert(inline.end, "\\ " if is_ending else _gap(page, inline, words[-1:], after))]


def _may_mislead(page: Page, inline: Inline, gaps: list[Replacement]) -> bool:
    """A space may part an ending from its word, and an underscore was meant to make a link."""
    parts_letters = any(
        new == " " and page.text[at - (at == inline.start)].isalpha() for (at, _), new in gaps
    )
    return page.text.startswith("_", inline.end) or (parts_letters and _parts_words(page, inline))


def _markdown_gaps(run: Run, inline: Inline) -> list[Replacement]:
    before = run.read(Span(max(inline.start - 1, run.start), inline.start))
    words, after = run.read(inline.inner), run.read(Span(inline.end, inline.end + 1))
    gaps = [] if flanks(before, words[0]) else [insert(inline.start, " ")]
    if flanks(after, words[-1]):
        return gaps
    if words[-1] in "：。，；！？" and len(words) > 1 and not is_punctuation(words[-2]) and words[-2].strip():
        stars = run.read(Span(inline.inner.end, inline.end))
        return [*gaps, Replacement(Span(inline.inner.end - 1, inline.end), stars + words[-1])]
    return [*gaps, insert(inline.end, " ")]


def _glued_references(page: Page) -> Iterator[Problem]:
    """Bars and brackets are common as text, so these count only where the page defines the name."""
    document, prose = page.document, page.prose
    for run in document.runs if document.is_rst else ():
        done = 0
        for found in _GLUED_REFERENCE.finditer(run.text) if "|" in run.text or "]_" in run.text else ():
            start, end = run.start + found.start(), run.start + found.end(found.lastindex or 0)
            is_text = start >= done and prose[start + 1 : end - 1] == page.text[start + 1 : end - 1]
            if is_text and normalise_label(page.text[start:end]) in page.defined_references:
                done, span = end, Span(start, end)
                before, after = run.read(Span(max(start - 1, run.start), start)), run.read(Span(end, end + 1))
                gaps = [insert(start, "\\ ")] * (not may_precede(before)) + [insert(end, "\\ ")] * (
                    not may_follow(after)
                )
                if gaps:
                    yield Problem(span, fix=gaps, certain=not (_OPERAND(before) or _OPERAND(after)))


def _glued_link_names(page: Page) -> Iterator[Problem]:
    """`name_` before Chinese text, where the page gives that name an address."""
    document, prose = page.document, page.prose
    names = {block.name for block in document.of_kind(Kind.TARGET) if block.name}
    names -= {label.target for label in document.labels}
    lengths = sorted({len(name) for name in names if len(name) <= _LONGEST_LINK_NAME}, reverse=True)
    for found in _GLUED_UNDERSCORE.finditer(prose) if lengths and document.is_rst else ():
        end = found.start()
        starts = (end - length for length in lengths if length <= end)
        start = next((each for each in starts if prose[each:end].lower() in names), None)
        if start is not None and not _IN_IDENTIFIER(prose[start - 1 : start]):
            yield Problem(Span(start, found.end()))


@rule(
    Severity.ERROR,
    explains=rf"{_UNCLOSED}|(?:Footnote|Citation) (?P<name>\[.+?\]) is not referenced",
    covers=("unclosed-markup",),
)
def glued_markup(page: Page) -> Iterator[Problem]:
    """This markup touches the text beside it, so it is shown raw or swallows what follows. In RST it needs
    a space or an escaped space on each side; in Markdown, bold text may not end in punctuation if a word
    follows.
    """
    for run, flaw, inline, clear in _mendable(page, "glued"):
        if any(each.kind == "unclosed" and run.read(each.span).endswith("`") for each in run.flaws[:50]):
            continue  # that is the mistake, and this its echo
        gaps = _rst_gaps(page, run, inline) if page.document.is_rst else _markdown_gaps(run, inline)
        is_sure = not (page.document.is_rst and _may_mislead(page, inline, gaps))
        # Between operands, stars are as likely a power and backticks an apostrophe.
        among_words = inline.kind in (Markup.STRONG, Markup.EMPHASIS, Markup.DEFAULT_ROLE) and _OPERAND(
            page.text[inline.start - 1 : inline.start]
        )
        certain = _is_mistake(page, inline) and not among_words and is_sure
        yield Problem(flaw.span, fix=gaps if clear else None, certain=certain)
    yield from _glued_references(page)
    yield from _glued_link_names(page)


@rule(Severity.ERROR, explains=_UNCLOSED)
def padded_markup(page: Page) -> Iterator[Problem]:
    """A space just inside this markup's delimiters keeps it from working."""
    for run, flaw, inline, clear in _mendable(page, "padded"):
        inner = run.read(inline.inner)
        mends = clear and bool(inner.strip()) and "\n" not in inner and not has_han(inner)
        # Around several words, the delimiters may belong to two different things.
        certain = _is_mistake(page, inline) and (inline.kind is Markup.MATH or len(inner.split()) == 1)
        fix = [Replacement(inline.inner, inner.strip())] if mends else None
        yield Problem(flaw.span, fix=fix, certain=certain)


def _stray_backticks(page: Page, run: Run) -> Iterator[Problem]:
    """Backticks may stand at a literal's edge. They are suspect if they do not pair, or make a fence."""
    for inline in run.inlines if page.document.is_rst and "```" in run.text else ():
        inner, span = run.read(inline.inner), Span(inline.start, inline.end)
        if inline.kind is not Markup.CODE or not inner.strip("`") or "`" not in (inner[0], inner[-1]):
            continue
        fenced = inner[0] == inner[-1] and "`" not in inner[1:-1]
        if page.is_east_asian(span) and (fenced or inner.count("`") % 2):
            yield Problem(span, _UNEVEN)
        elif inner.count("`") % 2:
            yield Problem(span, _UNEVEN, severity=Severity.HINT)


def _is_apostrophe(page: Page, run: Run, mark: Span) -> bool:
    """As in Turkish, Python`un. It is shown as it was typed."""
    is_in_a_word = run.read(mark) == "`" and bool(_WITHIN_A_WORD.match(page.text, mark.start))
    return is_in_a_word and run.text.count("`") == 1


@rule(Severity.ERROR, explains=_UNCLOSED)
def unclosed_markup(page: Page) -> Iterator[Problem]:
    """This opens inline markup that is never closed. Close it, or put a backslash before it if it is text."""
    for run in page.document.runs:
        yield from _stray_backticks(page, run)
        seen = set()
        for flaw in run.flaws:
            mark = run.read(flaw.span)
            if flaw.kind == "uneven":
                yield Problem(flaw.span, _UNEVEN)
            elif flaw.kind == "unclosed" and not (mark.endswith("`") and "`" in seen):
                is_text = set(mark) == {"*"} and _STARRED_NAME.match(page.text, flaw.span.end)
                severity = Severity.HINT if _is_apostrophe(page, run, flaw.span) else None
                yield Problem(flaw.span, fix="\\*" * len(mark) if is_text else None, severity=severity)
            if flaw.kind in ("uneven", "unclosed"):
                seen.add(mark[-1])


@rule(Severity.ERROR, on=Scope.RST, explains=_UNCLOSED, covers=("prose", "glued-markup", "unclosed-markup"))
def mistyped_role(page: Page) -> Iterator[Problem]:
    """A role is written :name:`text`, with two ASCII colons, no space and single backticks."""
    for run, flaw, inline, clear in _mendable(page, "mistyped-role"):
        start, end = flaw.span
        before = "" if may_precede(run.read(Span(max(start - 1, run.start), start))) else " "
        after = "" if may_follow(run.read(Span(end, end + 1))) else " "
        fix = [
            Replacement(Span(start, inline.inner.start), f"{before}:{inline.role}:`"),
            Replacement(Span(inline.inner.end, end), f"`{after}"),
        ]
        # Most roles are named by common words, which a colon may simply follow.
        is_role = inline.role in ("math", "ref") or run.read(flaw.span).startswith(f":{inline.role}:")
        yield Problem(
            flaw.span, fix=fix if clear else None, certain=is_role and page.is_east_asian(flaw.span)
        )
    for found in _ROLE_WITHOUT_BACKTICKS.finditer(page.prose):
        yield Problem(
            Span(*found.span()),
            Message("This role has no backticks around its text."),
        )
    for run in page.document.runs:
        for inline in run.inlines:
            inner = run.read(inline.inner) if inline.kind is Markup.DEFAULT_ROLE else ""
            goes_on = not may_follow(run.read(Span(inline.end, inline.end + 1)))  # else it names the role
            if inner.endswith(":") and inner.strip(":") in ROLES and goes_on:
                yield Problem(
                    Span(inline.start, inline.end),
                    Message("A backtick stands in front of this role."),
                    reach=Span(inline.start, run.end),
                )


@rule(Severity.HINT, on=Scope.RST)
def needless_role_text(page: Page) -> Iterator[Problem]:
    """Sphinx adds the brackets after a function's name itself, and “~” does nothing after “!”."""
    for run in page.document.runs:
        for inline in run.inlines:
            if inline.role in PYTHON_ROLES:
                inner = run.read(inline.inner)
                if inner.startswith(("!~", "~!")) or (
                    inline.role in ("func", "meth") and inner.endswith("()")
                ):
                    yield Problem(inline.inner)


@rule(Severity.WARNING, on=Scope.RST)
def nested_markup(page: Page) -> Iterator[Problem]:
    """RST cannot nest inline markup: inside bold text, the backticks are shown as they are."""
    for flaw in page.document.flawed("nested"):
        yield Problem(flaw.span)


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains=r"Unknown target name|Anonymous hyperlink mismatch",
    covers=("unknown-target",),
)
def malformed_link(page: Page) -> Iterator[Problem]:
    """A link is written `text <address>`_, with a space, angle brackets and a closing underscore."""
    may_have_links = "://" in page.text or page.document.flawed("link-space")
    names = _names_defined(page.document) if may_have_links else Counter()
    for run, flaw, inline, clear in _mendable(page, "link-space"):
        assert inline.words
        if names[normalise_label(run.read(inline.inner))]:
            continue  # all of it is a name, such as vector<int>
        said = Message("This link needs a space before “<”.")
        fix = [insert(inline.words.end, " "), *_rst_gaps(page, run, inline)]
        has_address = inline.target is not None and bool(set(run.read(inline.target)) & set("./#"))
        yield Problem(flaw.span, said, fix if clear else None, certain=has_address)
    for run in page.document.runs if "://" in page.text else ():
        clear = _is_clear(run)
        for inline in run.inlines:
            span, inner = Span(inline.start, inline.end), run.read(inline.inner)[-2000:]
            if inline.kind is Markup.NAME and "://" in inner and (url := _BARE_URL.search(inner)):
                if normalise_label(inner) in page.derived(_target_names):
                    continue  # the address is its target's name too
                start = inline.inner.end - len(inner)
                fix = [
                    Replacement(Span(start + url.start(), start + url.start(1)), " <"),
                    insert(inline.inner.end, ">"),
                ]
                named = names[normalise_label(inner[: url.start()])]
                said = Message("This link's address needs angle brackets.")
                yield Problem(span, said, None if named or not clear else fix)
            elif inline.kind is Markup.DEFAULT_ROLE and (url := _BRACKETED_URL.search(inner)):
                title = inner[: url.start()]
                sound = title.endswith(" ") and not names[normalise_label(title)]
                said = Message("This link lacks its closing underscore.")
                closed = [insert(inline.end, "_")] if sound and clear else None
                yield Problem(span, said, closed, certain=page.is_east_asian(span))


def _link_targets(document: Document) -> set[str]:
    named = [*document.of_kind(Kind.TITLE), *document.of_kind(Kind.OTHER)]
    names = [document.read(block.argument) for block in named if block.argument]
    names += [option or inline for option, inline in _OTHER_NAME.findall(document.text)]
    return {*map(normalise_label, names), *_names_defined(document)}


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains=r'Unknown target name: "(?P<name>[^"]+)"|Undefined substitution referenced: "(?P<name2>[^"]+)"',
    guesses=True,
)
def unknown_target(page: Page) -> Iterator[Problem]:
    """A word that ends in an underscore is a link, and text between bars is a substitution. This page
    defines none with this name. If it is only text, put it in double backticks or escape the mark.
    """
    document = page.document
    wanted = [(run, each) for run in document.runs for each in run.inlines if each.kind is Markup.NAME]
    if not wanted or any(block.name == "include" for block in document.of_kind(Kind.DIRECTIVE)):
        return
    known = {"release", "version", "today"}.union(*map(_link_targets, (document, *page.included)))
    known |= {normalise_label(name) for name in _MISTYPED_TARGET.findall(page.text)}  # reported there
    for run, inline in wanted:
        name = normalise_label(run.read(inline.inner).replace("\\", ""))
        written = run.read(Span(inline.start, inline.end))
        plain = (inline.target or inline.role == "|") and not written.endswith("__")
        if plain and name not in known and f"|{name}|" not in page.defined_references:
            said = Message(
                "“{written}” refers to a name that this page does not define.", written=shown(written)
            )
            kind = NameKind.SUBSTITUTION if inline.role == "|" else NameKind.TARGET
            yield Problem(Span(inline.start, inline.end), said, lacks=(kind, name))


RULES = [
    glued_markup,
    padded_markup,
    unclosed_markup,
    mistyped_role,
    needless_role_text,
    nested_markup,
    malformed_link,
    unknown_target,
]
