"""Stars and underscores in a translation that are shown as they are, where its source has emphasis."""

import re
from collections import Counter
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.catalog_page import CatalogPage, Translation
from builder.lint.rule import Problem, entry_rule
from builder.markup.document import Markup, Span
from builder.markup.markdown_inline import flanks
from builder.markup.passages import Syntax
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_inline import may_follow, may_precede

_STARRED = re.compile(r"(?<![*\\])\*(?![\s*])[^*\x00-\x02]{1,200}+(?<![\s\\])\*(?!\*)")
_PADDED = re.compile(r"(?<![*\\])(\*\*?)( ++)[^*\x00-\x02]{1,200}?( ++)\1(?!\*)")
_BOLD_STARS = re.compile(r"(?<!\\)\*\*")
_IN_A_WORD = re.compile(r"(?<=[a-zà-ž])\*[a-zà-ž]")
_UNDERSCORED = re.compile(r"(?<![A-Za-z0-9_\\])(__?)[^\s_][^_\n]{0,200}+(?<![\s\\])\1(?![A-Za-z0-9_])")


def _with_stars(translation: Translation) -> str:
    """Its prose, with the stars put back that were masked as markup that never closes."""
    run, prose = translation.run, list(translation.prose)
    for flaw in run.flaws:
        if flaw.kind == "unclosed" and run.read(flaw.span) == "*":
            prose[flaw.span.start - run.start] = "*"
    return "".join(prose)


def _glued_underscores(each: Translation) -> Iterator[Problem]:
    if not _UNDERSCORED.search(each.source_prose):
        return
    for found in _UNDERSCORED.finditer(each.prose):
        (start, end), size = found.span(), len(found[1])
        is_glued = each.prose[start - 1 : start].isalnum() or each.prose[end : end + 1].isalnum()
        if is_glued and found[0] not in each.source.text:  # if it is there, it may be a name
            said = Message("Underscores that touch a word are shown as they are. Use stars for emphasis.")
            fix = [Replacement(each.within(at, at + size), "*" * size) for at in (start, end - size)]
            yield Problem(each.within(start, end), said, fix, certain=False)


def _glued_markdown_stars(each: Translation) -> Iterator[Problem]:
    """Between a letter and punctuation, as in `を*「x」*と`, a star neither opens nor closes."""
    if "*" in each.source_prose or all(inline.kind is not Markup.EMPHASIS for inline in each.source.inlines):
        return
    text = each.run.text
    for start, end in (found.span() for found in _STARRED.finditer(each.prose)):
        gaps = [start] * (not flanks(text[start - 1 : start], text[start + 1]))
        gaps += [end] * (not flanks(text[end : end + 1], text[end - 2]))
        if gaps:
            said = Message(
                "A star between a letter and punctuation is shown as it is. Put a space outside it."
            )
            fix = [insert(each.run.start + gap, " ") for gap in gaps]
            yield Problem(each.within(start, end), said, fix, reach=each.span, certain=False)


def _padded_stars(each: Translation) -> Iterator[Problem]:
    """Machine translation often puts spaces inside them. Where no emphasis is lost, they multiply."""
    if "*" not in each.source.text or "*" in each.source_prose:
        return
    theirs, ours = (Counter(inline.kind for inline in run.inlines) for run in (each.source, each.run))
    for found in _PADDED.finditer(each.prose):
        if (Markup.STRONG if found[1] == "**" else Markup.EMPHASIS) in theirs - ours:
            said = Message("Stars with spaces inside them are shown as they are. Remove the spaces.")
            fix = [Replacement(each.within(*found.span(group)), "") for group in (2, 3)]
            yield Problem(each.within(*found.span()), said, fix, reach=each.span, certain=False)


def _unpaired_markdown_stars(each: Translation) -> Iterator[Problem]:
    has_bold = any(inline.kind is Markup.STRONG for inline in each.source.inlines)
    is_lone = each.run.text.count("**") % 2 and "*" not in each.source_prose and not each.run.flaws
    if has_bold and is_lone and (found := _BOLD_STARS.search(each.prose)):
        said = Message("These stars have no partner, so they are shown as they are.")
        yield Problem(each.within(*found.span()), said, reach=each.span)


def _stars_within_words(each: Translation) -> Iterator[Problem]:
    """Two words such as German's Nutzer*innen make the text between their stars emphasis."""
    if "*" in each.source.text or _UNDERSCORED.search(each.source_prose):
        return
    for inline in each.run.inlines:
        stars = inline.start - each.run.start, inline.end - 1 - each.run.start
        if inline.kind is Markup.EMPHASIS and all(_IN_A_WORD.match(each.run.text, at) for at in stars):
            said = Message("The text between these stars becomes italic, and they vanish. Write each as \\*.")
            fix = [insert(each.run.start + at, "\\") for at in stars]
            yield Problem(
                Span(inline.start, inline.end), said, fix, Severity.WARNING, certain=False, restores=True
            )


@entry_rule(
    Severity.ERROR, covers=("unclosed-markup", "entry-emphasis"), explains="Inline emphasis start-string"
)
def glued_emphasis(page: CatalogPage) -> Iterator[Problem]:
    """These stars touch the text beside them, so they are shown as they are, where the source has emphasis.
    RST needs a space or an escaped space on each side. In Markdown, the same goes for underscores.
    """
    for each in page.changed_translations():
        yield from _padded_stars(each) if page.syntax is not Syntax.PLAIN else ()
        if not page.document.is_rst:
            if page.syntax is Syntax.MARKDOWN:
                yield from (*_glued_underscores(each), *_glued_markdown_stars(each))
                yield from (*_unpaired_markdown_stars(each), *_stars_within_words(each))
            continue
        text = each.run.text
        if "*" not in text or "*" not in each.source.text or "*" in each.source_prose:
            continue
        for found in _STARRED.finditer(_with_stars(each)):
            start, end = found.span()
            gaps = [start] * (not may_precede(text[start - 1 : start]))
            gaps += [end] * (not may_follow(text[end : end + 1]))
            if gaps:
                fix = [insert(each.run.start + gap, "\\ ") for gap in gaps]
                is_clear = text.count("*") % 2 == 0 and all(
                    each.run.read(flaw.span) == "*" for flaw in each.run.flaws
                )
                yield Problem(
                    each.within(start, end), fix=fix, reach=each.span, certain=is_clear, restores=True
                )
