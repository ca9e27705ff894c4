"""The addresses in a catalog's translation against its source's, and links that have lost their shape."""

import re
from collections.abc import Container, Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.catalog_page import CatalogPage, Translation
from builder.lint.entry_marks import Difference, Mark, Sort
from builder.lint.entry_problems import added_mark, changed_mark, differences_in, lost_mark
from builder.lint.entry_rewording import is_localised, is_same_page
from builder.lint.rule import Problem, entry_rule
from builder.markup.document import Markup, Span
from builder.markup.replacements import Replacement, insert

_BROKEN_LINK = re.compile(r"[\[【]([^\[\]【】]{1,300}+)[\]】]\s*+[(（]\s*+([^\s()（）]{1,2000}+)\s*+[)）]")
_BEFORE_AN_ADDRESS = re.compile(r"(?:[\]】]\s{0,3}[(（]|\)\[|\[[^\[\]()]{1,200}\()\s{0,3}\Z|\]\Z")
_LONGEST_OPENING = 205  # that the pattern above matches
_SAMPLE_ADDRESS = re.compile(r"example\.|localhost")


def _runs_into_text(old: Mark, new: Mark) -> bool:
    """A bare address with the next words joined to it, as happens in a language without spaces."""
    rest = new.target.removeprefix(old.target)
    return new.written == new.target != rest and not rest[:1].isascii()


def _broken_links(translation: Translation, lost: list[Mark]) -> Iterator[tuple[str, Problem]]:
    addresses = {mark.target for mark in lost}
    for found in _BROKEN_LINK.finditer(translation.run.text):
        right = f"[{found[1]}]({found[2]})"
        if found[0] != right and (found[2] in addresses or f"]({found[2]})" in translation.source.text):
            said = Message(
                "A link is written [text](address), with ASCII brackets and no space between them."
            )
            start = found.start()
            fix = [
                Replacement(translation.within(start, start + 1), "["),
                Replacement(translation.within(found.end(1), found.start(2)), "]("),
                Replacement(translation.within(found.end(2), found.end()), ")"),
            ]
            if not re.fullmatch(r"\[.*\]\( *\S+ *\)", found[0]):  # spaces inside the brackets do no harm
                yield found[2], Problem(translation.within(*found.span()), said, fix)


def _misshapen_links(translation: Translation, reported: Container[str]) -> Iterator[Problem]:
    """Those that keep a source's address, but are no longer the link or picture that it was."""
    run, source = translation.run, translation.source
    theirs = {
        (source.read(each.target), each.kind): source.read(each.inner).strip()
        for each in source.inlines
        if each.target and each.kind in (Markup.LINK, Markup.PICTURE)
    }
    for own in run.inlines:
        if not own.target or (address := run.read(own.target)) in reported:
            continue
        span, at = Span(own.start, own.end), own.start - run.start
        words, is_picture = theirs.get((address, Markup.LINK)), (address, Markup.PICTURE) in theirs
        if own.kind is Markup.URL and (words is not None or is_picture):
            if _BEFORE_AN_ADDRESS.search(run.text, max(at - _LONGEST_OPENING, 0), at):
                yield Problem(span, Message('This link is shown raw. Write [text](address "title").'))
        elif own.kind is Markup.LINK and is_picture and words is None:
            mark = Span(own.start - run.text.endswith("！", 0, at), own.start)
            said = Message("The source shows a picture here. Without “!” before it, this is only a link.")
            yield Problem(span, said, [Replacement(mark, "!")], certain=False, restores=True)
        elif own.kind is Markup.LINK and words and not run.read(own.inner).strip():
            is_titled_by_myst = not address.startswith("http")
            if not is_titled_by_myst and run.read(span) not in source.text:
                yield Problem(span, Message("This link has no text, so nobody can see it."))


@entry_rule(Severity.ERROR, explains=r"cross-reference target not found: '(?P<name>[^']+)'")
def entry_link(page: CatalogPage) -> Iterator[Problem]:
    """A translation must keep its source's links. One that leads to another site, or to the same page in the
    reader's language, gets only a hint.
    """
    differing = {id(each.translation): each for each in differences_in(page, Sort.ADDRESS)}
    for translation in page.changed_translations():
        difference = differing.get(id(translation), Difference(translation, [], [], []))
        has_links = not page.document.is_rst and "](" in translation.source.text
        broken = dict(_broken_links(translation, difference.lost)) if has_links else {}
        yield from broken.values()
        yield from _misshapen_links(translation, broken) if has_links else ()
        for old, new in difference.changed:
            if not old.key and old.written.endswith("]"):
                continue  # only the page has a labelled link's address
            if _runs_into_text(old, new):
                said = Message("This address runs into the text after it, so its link breaks. Add a space.")
                fix = [insert(new.span.start + len(old.target), " ")]
                yield Problem(new.span, said, fix, Severity.WARNING, certain=False)
            elif old.target not in broken:
                is_meant = is_localised(page, old.key, new.key) or _SAMPLE_ADDRESS.search(old.key)
                is_minor = is_meant or is_same_page(old.key, new.key)
                yield changed_mark(old, new, Severity.HINT if is_minor else Severity.WARNING)
        for mark in (each for each in difference.lost if each.target not in broken):
            is_reworded = mark.key.startswith("mailto:") and "@" in translation.run.text
            yield lost_mark(difference, mark, Severity.HINT if is_reworded else Severity.WARNING)
        yield from (added_mark(mark, Severity.HINT) for mark in difference.added)
