"""A catalog's translation against its source: references, literals and other inline markup."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.catalog_page import CatalogPage
from builder.lint.entry_marks import Difference, Mark, Sort, differs, likeness, marks_in, raw_links
from builder.lint.entry_problems import added_mark, changed_mark, differences_in, lost_mark
from builder.lint.entry_rewording import (
    is_latin,
    is_same_code,
    may_be_reworded,
    may_be_told_in_prose,
    splits_or_joins,
)
from builder.lint.rule import Problem, entry_rule
from builder.lint.rules.entry_links import entry_link
from builder.lint.rules.entry_stars import glued_emphasis
from builder.markup.document import Run, Span
from builder.markup.passages import Syntax, located_syntax
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_names import LINK_ROLES
from builder.markup.scan import normalise_label

_SLIP = 0.75  # how alike two names are when one is the other mistyped
_FIGURES_NUMBER = re.compile(r"%s|\{(?:number|name)\}")
_EMPHASIS_TAG = re.compile(r"</?(?:b|em|i|strong|u)")
_HTML = re.compile(r"&(?:amp|quot|apos|lt|gt|nbsp|#39|#160);|<(?:b|i|em|strong|code)>(?=[^<]{0,300}+</)")
_SPACER = re.compile(r"(?:\||\{\{)(?:n?nbsp|zwsp|thinsp|space|br)(?:\||\}\})")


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
            return changed_mark(old, new, Severity.HINT if is_latin(page) else Severity.WARNING)
        return None
    if new.target.startswith("!") and likeness(old, new) < _SLIP:  # an example's name, which links nowhere
        return changed_mark(old, new, Severity.HINT)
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
    return changed_mark(old, new, _severity_of_target(page, new))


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
        yield lost_mark(difference, mark, Severity.HINT if is_minor else Severity.WARNING)
    for mark in difference.added:
        is_minor = mark.role == "term" or mark.target.startswith("!")
        yield added_mark(mark, Severity.HINT if is_minor else _severity_of_target(page, mark))


def _notes(page: CatalogPage, difference: Difference) -> Iterator[Problem]:
    translation = difference.translation
    for old, new in difference.changed:
        if old.key[0] == new.key[0]:
            yield changed_mark(old, new, Severity.ERROR)
        else:
            yield from (lost_mark(difference, old), added_mark(new))
    for mark in difference.lost:
        # If it is there, it touches a word, and `glued-markup` says so.
        if translation.run.text.count(mark.written) < translation.source.text.count(mark.written):
            yield lost_mark(
                difference, mark, Severity.HINT if _SPACER.fullmatch(mark.key) else Severity.WARNING
            )
    yield from map(added_mark, difference.added)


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
    return {each.translation.run for each in differences_in(page, Sort.ADDRESS) if each.added}


def _is_anonymous(mark: Mark) -> bool:
    """Such a link takes its target by its place, whatever its text."""
    return mark.sort is Sort.NAME and mark.written.endswith("__") and not mark.written.endswith(">`__")


def _anonymous_in(run: Run) -> list[Mark]:
    return list(filter(_is_anonymous, marks_in(run, is_rst=True)))


def _reordered(page: CatalogPage) -> Iterator[Problem]:
    for each in page.changed_translations() if page.document.is_rst else ():
        if each.run.text.count("__") < 2:
            continue
        theirs, ours = _anonymous_in(each.source), _anonymous_in(each.run)
        # Two links may be translated alike, and with a word that the source has too.
        was, now = (Counter(mark.key for mark in side) for side in (theirs, ours))
        keys = {key for key in was if was[key] == now[key]}
        pairs = zip(theirs, ours, strict=False) if len(theirs) == len(ours) else ()
        if moved := next((new for old, new in pairs if new.key != old.key and new.key in keys), None):
            said = Message(
                "Links that end in “__” get their targets by their order. Keep the source's order."
            )
            yield Problem(moved.span, said)


def _names(page: CatalogPage, difference: Difference) -> Iterator[Problem]:
    """Sphinx gives a translated name the target of the one that is left over."""
    named = [new for _, new in difference.changed if not _is_anonymous(new)]
    if len(named) > 1:
        for new in named:
            said = Message(
                "Several links of this passage have translated names, so Sphinx may swap their targets. "
                "Write each as `text <name_>`_."
            )
            yield Problem(new.span, said, severity=Severity.WARNING)
    translation = difference.translation
    inline = translation.run in page.derived(_runs_with_new_addresses)  # in place of a name
    keeps_count = len(_anonymous_in(translation.run)) == len(_anonymous_in(translation.source))
    for mark in difference.lost:
        if not (keeps_count and _is_anonymous(mark)):
            yield lost_mark(difference, mark, Severity.HINT if inline else Severity.WARNING)
    yield from (added_mark(mark) for mark in difference.added if not (keeps_count and _is_anonymous(mark)))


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
        for difference in differences_in(page, sort):
            if not difference.translation.passage.is_noqa:
                yield from check(page, difference)
    yield from _raw_links(page)
    yield from _unnumbered(page)
    yield from _reordered(page)


@entry_rule(Severity.WARNING)
def entry_literal(page: CatalogPage) -> Iterator[Problem]:
    """A translation must keep its source's code and formulas. Where they may have been translated on purpose,
    or have only lost their code font, this is a hint.
    """
    for difference in differences_in(page, Sort.LITERAL):
        translation = difference.translation
        for old, new in difference.changed:
            if "".join(old.key.split()) == "".join(new.key.split()):
                if not old.written.startswith(("$", ":math:", "{math}")) and splits_or_joins(
                    old.key, new.key
                ):
                    yield changed_mark(old, new, Severity.WARNING)
                continue
            is_kept = (
                len(old.key) > 3 and old.key in translation.run.text and new.key in translation.source.text
            )
            is_meant = (
                is_kept
                or is_same_code(translation, old.key, new.key)
                or may_be_reworded(page, translation, old.key, new.key)
            )
            yield changed_mark(old, new, Severity.HINT if is_meant else Severity.WARNING)
        for mark in difference.lost:
            is_kept = may_be_told_in_prose(translation, mark.key)
            yield lost_mark(difference, mark, Severity.HINT if is_kept else Severity.WARNING)
        for mark in difference.added:
            if mark.key.lower() not in translation.source.text.lower():
                yield added_mark(mark, Severity.HINT)


@entry_rule(Severity.HINT)
def entry_emphasis(page: CatalogPage) -> Iterator[Problem]:
    """A translation should keep its source's emphasis and bold text, and roles such as :guilabel:."""
    for difference in (*differences_in(page, Sort.EMPHASIS), *differences_in(page, Sort.TEXT_ROLE)):
        if lost := [*difference.lost, *(old for old, _ in difference.changed)]:
            yield lost_mark(difference, lost[0])


def _html_in_rst(page: CatalogPage) -> Iterator[Problem]:
    """Machine translation and web editors leave it behind."""
    for each in page.changed_translations() if page.syntax is Syntax.RST else ():
        # With no page and no location, RST is only a guess.
        is_told = page.input.original or located_syntax(each.passage.entry)
        for found in _HTML.finditer(each.prose) if is_told else ():
            if found[0] not in each.source.text:
                said = Message("RST shows “{html}” as it is written.", html=found[0])
                meant = unescape(found[0]) if found[0][0] == "&" else None
                yield Problem(each.within(*found.span()), said, meant, certain=False)


@entry_rule(Severity.WARNING)
def entry_tag(page: CatalogPage) -> Iterator[Problem]:
    """A translation must have the HTML tags of its source, with the same attributes and addresses, and no
    others.
    """
    yield from _html_in_rst(page)
    for difference in differences_in(page, Sort.TAG):
        yield from (changed_mark(old, new, Severity.WARNING) for old, new in difference.changed)
        lost = Counter(mark.key for mark in difference.lost)
        for mark in (each for each in difference.lost if not each.key.startswith("<br")):
            name = mark.key.lstrip("</")
            # With both its tags gone, it is lost emphasis and no more.
            is_minor = _EMPHASIS_TAG.fullmatch(mark.key) and lost[f"<{name}"] == lost[f"</{name}"]
            yield lost_mark(difference, mark, Severity.HINT if is_minor else Severity.WARNING)
        yield from (added_mark(mark) for mark in difference.added if not mark.key.startswith("<br"))


RULES = [entry_reference, entry_link, entry_literal, glued_emphasis, entry_emphasis, entry_tag]
