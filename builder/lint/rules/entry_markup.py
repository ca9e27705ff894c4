"""A catalog's translation against its source: references, links, literals and other inline markup."""

import re
from collections import Counter
from collections.abc import Container, Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.catalog_page import CatalogPage, Translation
from builder.lint.entry_marks import (
    Difference,
    Mark,
    Sort,
    differences,
    differs,
    is_extra,
    lacks,
    likeness,
    marks_in,
    raw_links,
)
from builder.lint.entry_rewording import (
    is_latin,
    is_localised,
    is_same_code,
    is_same_page,
    may_be_reworded,
    may_be_told_in_prose,
)
from builder.lint.rule import Problem, entry_rule
from builder.lint.rules.entry_stars import glued_emphasis
from builder.markup.document import Markup, Run, Span
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_names import LINK_ROLES
from builder.markup.scan import normalise_label

_SLIP = 0.75  # how alike two names are when one is the other mistyped
_BROKEN_LINK = re.compile(r"[\[【]([^\[\]【】]{1,300}+)[\]】]\s*+[(（]\s*+([^\s()（）]{1,2000}+)\s*+[)）]")
_BEFORE_AN_ADDRESS = re.compile(r"(?:[\]】]\s{0,3}[(（]|\)\[)\s{0,3}\Z")
_FIGURES_NUMBER = re.compile(r"%s|\{(?:number|name)\}")
_SAMPLE_ADDRESS = re.compile(r"example\.|localhost")
_EMPHASIS_TAG = re.compile(r"</?(?:b|em|i|strong|u)")
_SPACER = re.compile(r"(?:\||\{\{)(?:n?nbsp|zwsp|thinsp|space|br)(?:\||\}\})")


def _of(page: CatalogPage, sort: Sort) -> list[Difference]:
    return page.derived(differences)[sort]


def _lost(difference: Difference, mark: Mark, severity: Severity = Severity.WARNING) -> Problem:
    return Problem(difference.translation.span, lacks(mark.written), severity=severity)


def _added(mark: Mark, severity: Severity = Severity.WARNING) -> Problem:
    return Problem(mark.span, is_extra(mark.written), severity=severity)


def _changed(old: Mark, new: Mark, severity: Severity) -> Problem:
    """Its fix is only suggested, since the translator may have mended the source's mistake."""
    return Problem(
        new.target_span, differs(old.target, new.target), old.target, severity, certain=False, restores=True
    )


def _changed_role(page: CatalogPage, old: Mark, new: Mark) -> Problem | None:
    if old.role != new.role:
        start = new.span.start + new.written.lower().find(new.role)
        fix = [Replacement(Span(start, start + len(new.role)), old.role)]
        severity = Severity.WARNING if new.role.isascii() else None
        is_unlinked = old.target.startswith("!") and new.target.startswith("!")
        if is_unlinked and old.role.removeprefix("c:") == new.role.removeprefix("c:"):
            severity = Severity.HINT  # the domain says only where to look, and nothing is looked up
        return Problem(
            new.span, differs(old.written, new.written), fix, severity, certain=False, restores=True
        )
    is_titled = new.written.endswith(">`")
    if new.role == "term":
        # A glossary's terms are translated too, and a reference may name one in either language.
        if is_titled and new.key.isascii():
            return _changed(old, new, Severity.HINT if is_latin(page) else Severity.WARNING)
        return None
    if new.target.startswith("!") and likeness(old, new) < _SLIP:  # an example's name, which links nowhere
        return _changed(old, new, Severity.HINT)
    if not is_titled and not new.key.isascii() and old.key.isascii():
        said = Message(
            "This names the target, which is not translated. Write “{own} <{source}>”.",
            own=shown(new.target),
            source=shown(old.target.lstrip("~")),
        )
        fix = [insert(new.target_span.end, f" <{old.target.lstrip('~')}>")]
        return Problem(
            new.target_span, said, fix, _severity_of_target(page, new), certain=False, restores=True
        )
    return _changed(old, new, _severity_of_target(page, new))


def _severity_of_target(page: CatalogPage, mark: Mark) -> Severity:
    """An error where the reference is surely dead. A translator may point to another label that exists."""
    if (
        mark.role not in LINK_ROLES
        or mark.target.startswith("!")
        or mark.key in page.derived(_source_targets)
    ):
        return Severity.WARNING
    if mark.role == "ref" and ":" not in mark.target and page.input.has_repository:
        fault = page.label_faults.get(normalise_label(mark.target))
        return Severity.ERROR if fault and not fault.defined else Severity.WARNING
    return Severity.ERROR if not mark.key.isascii() else Severity.WARNING


def _source_targets(page: CatalogPage) -> set[str]:
    return {normalise_label(link.target) for link in page.sources.document.links}


def _roles(page: CatalogPage, difference: Difference) -> Iterator[Problem]:
    yield from filter(None, (_changed_role(page, old, new) for old, new in difference.changed))
    for mark in difference.lost:
        # A term is often linked once where the source links it twice, and “!” makes no link at all.
        is_minor = mark.role == "term" or mark.target.startswith("!")
        yield _lost(difference, mark, Severity.HINT if is_minor else Severity.WARNING)
    for mark in difference.added:
        is_minor = mark.role == "term" or mark.target.startswith("!")
        yield _added(mark, Severity.HINT if is_minor else _severity_of_target(page, mark))


def _notes(page: CatalogPage, difference: Difference) -> Iterator[Problem]:
    translation = difference.translation
    for old, new in difference.changed:
        if old.key[0] == new.key[0]:
            yield _changed(old, new, Severity.ERROR)
        else:
            yield from (_lost(difference, old), _added(new))
    for mark in difference.lost:
        # If it is there, it touches a word, and `glued-markup` says so.
        if translation.run.text.count(mark.written) < translation.source.text.count(mark.written):
            yield _lost(difference, mark, Severity.HINT if _SPACER.fullmatch(mark.key) else Severity.WARNING)
    yield from map(_added, difference.added)


def _raw_links(page: CatalogPage) -> Iterator[Problem]:
    for translation in page.changed_translations():
        for link, source in raw_links(page, translation):
            address = page.address_of(source.label)
            inline = f"[{link.words}]({address or '…'})"
            said = Message(
                "A translation cannot use its page's link definitions, so this is shown raw. Write “{link}”.",
                link=shown(inline),
            )
            yield Problem(link.span, said, inline if address else None, certain=False, restores=True)


def _unnumbered(page: CatalogPage) -> Iterator[Problem]:
    for run in (each.run for each in page.changed_translations() if "numref" in each.run.text):
        for mark in marks_in(run, page.document.is_rst):
            is_titled = mark.role == "numref" and mark.written.endswith(">`")
            if is_titled and not _FIGURES_NUMBER.search(mark.written):
                said = Message("The text of a numref needs `%s` where the number goes, or it makes no link.")
                yield Problem(mark.span, said)


def _runs_with_new_addresses(page: CatalogPage) -> set[Run]:
    return {each.translation.run for each in _of(page, Sort.ADDRESS) if each.added}


def _names(page: CatalogPage, difference: Difference) -> Iterator[Problem]:
    """Sphinx gives a translated name the target of the one that is left over."""
    if len(difference.changed) > 1:
        for _, new in difference.changed:
            said = Message(
                "Several links of this passage have translated names, so Sphinx may swap their targets. "
                "Write each as `text <name_>`_."
            )
            yield Problem(new.span, said, severity=Severity.WARNING)
    inline = difference.translation.run in page.derived(_runs_with_new_addresses)  # in place of a name
    yield from (
        _lost(difference, mark, Severity.HINT if inline else Severity.WARNING) for mark in difference.lost
    )
    yield from map(_added, difference.added)


@entry_rule(
    Severity.ERROR,
    explains=r"inconsistent .{0,20}references|(?:undefined label|unknown document): '(?P<name>[^']+)'"
    r'|Undefined substitution referenced: "(?P<name2>[^"]+)"|Unknown target name: "(?P<name3>[^"]+)"'
    r"|invalid numfig_format",
)
def entry_reference(page: CatalogPage) -> Iterator[Problem]:
    """A translation must keep its source's roles, references, footnotes and substitutions, with their targets
    as they are. This is an error where the reference is surely dead. If the difference is meant, end the
    translation with #noqa, as Sphinx asks.
    """
    for sort, check in ((Sort.ROLE, _roles), (Sort.NOTE, _notes), (Sort.NAME, _names)):
        for difference in _of(page, sort):
            if not difference.translation.passage.is_noqa:
                yield from check(page, difference)
    yield from _raw_links(page)
    yield from _unnumbered(page)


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
            if _BEFORE_AN_ADDRESS.search(run.text, max(at - 8, 0), at):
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
    differing = {id(each.translation): each for each in _of(page, Sort.ADDRESS)}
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
                yield _changed(old, new, Severity.HINT if is_minor else Severity.WARNING)
        for mark in (each for each in difference.lost if each.target not in broken):
            is_reworded = mark.key.startswith("mailto:") and "@" in translation.run.text
            yield _lost(difference, mark, Severity.HINT if is_reworded else Severity.WARNING)
        yield from (_added(mark, Severity.HINT) for mark in difference.added)


@entry_rule(Severity.WARNING)
def entry_literal(page: CatalogPage) -> Iterator[Problem]:
    """A translation must keep its source's code and formulas. Where they may have been translated on purpose,
    or have only lost their code font, this is a hint.
    """
    for difference in _of(page, Sort.LITERAL):
        translation = difference.translation
        for old, new in difference.changed:
            if "".join(old.key.split()) == "".join(new.key.split()):
                continue
            is_kept = (
                len(old.key) > 3 and old.key in translation.run.text and new.key in translation.source.text
            )
            is_meant = (
                is_kept
                or is_same_code(translation, old.key, new.key)
                or may_be_reworded(page, translation, old.key, new.key)
            )
            yield _changed(old, new, Severity.HINT if is_meant else Severity.WARNING)
        for mark in difference.lost:
            is_kept = may_be_told_in_prose(translation, mark.key)
            yield _lost(difference, mark, Severity.HINT if is_kept else Severity.WARNING)
        for mark in difference.added:
            if mark.key.lower() not in translation.source.text.lower():
                yield _added(mark, Severity.HINT)


@entry_rule(Severity.HINT)
def entry_emphasis(page: CatalogPage) -> Iterator[Problem]:
    """A translation should keep its source's emphasis and bold text, and roles such as :guilabel:."""
    for difference in (*_of(page, Sort.EMPHASIS), *_of(page, Sort.TEXT_ROLE)):
        if lost := [*difference.lost, *(old for old, _ in difference.changed)]:
            yield _lost(difference, lost[0])


@entry_rule(Severity.WARNING)
def entry_tag(page: CatalogPage) -> Iterator[Problem]:
    """A translation must have the HTML tags of its source, with the same attributes and addresses, and no
    others.
    """
    for difference in _of(page, Sort.TAG):
        yield from (_changed(old, new, Severity.WARNING) for old, new in difference.changed)
        lost = Counter(mark.key for mark in difference.lost)
        for mark in (each for each in difference.lost if not each.key.startswith("<br")):
            name = mark.key.lstrip("</")
            # With both its tags gone, it is lost emphasis and no more.
            is_minor = _EMPHASIS_TAG.fullmatch(mark.key) and lost[f"<{name}"] == lost[f"</{name}"]
            yield _lost(difference, mark, Severity.HINT if is_minor else Severity.WARNING)
        yield from (_added(mark) for mark in difference.added if not mark.key.startswith("<br"))


RULES = [entry_reference, entry_link, entry_literal, glued_emphasis, entry_emphasis, entry_tag]
