"""What keeps gettext or Sphinx from using an entry as it was meant."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.lint.catalog_page import CatalogPage, Translation
from builder.lint.catalog_sources import only_alt_texts, untitled_lines
from builder.lint.entry_formats import PYTHON_FORMATS, format_fault, may_spell_number_out
from builder.lint.entry_marks import differs, is_extra, lacks
from builder.lint.rule import Problem, entry_rule
from builder.markup.catalog import Catalog, Entry
from builder.markup.catalog_syntax import BROKEN_RULE, Field
from builder.markup.document import Kind, Markup, Span
from builder.markup.passages import Syntax, is_one_paragraph, opening_block
from builder.markup.replacements import insert
from builder.markup.scan import normalise_label

_PLURALS = re.compile(r"nplurals\s*=\s*(\d{1,3})")
_PERCENT = r"%(?:\([\w.]++\)|\d\$)?[-+#0]?\d{0,3}(?:\.\d{1,3})?[sdifrxgeu]"
# In prose a percent sign is seldom a placeholder, so there one must stand apart from any word.
_PLACEHOLDER = re.compile(
    rf"%%|(?<![0-9%]){_PERCENT}(?![A-Za-z0-9])|(?<!\{{)\$?\{{[^\W\d][\w.]*+\}}(?![}}`])|\{{\d?\}}"
)
_IN_MESSAGE = re.compile(rf"%%|{_PERCENT}|\{{\{{|\}}\}}|\{{[\w.]*+(?:[!:][^{{}}]{{1,20}}+)?\}}")
_ENUMERATOR = re.compile(r"\(?\w{1,9}(?=[.)](?:\s|\Z))")
_ENDS_SENTENCE = re.compile(r"[.:!?]\Z")


def _refusal(catalog: Catalog, field: Field, said: Message, severity: Severity) -> Finding:
    return Finding(catalog.source.path, *field.locate(0, len(field.text)), BROKEN_RULE, severity, said)


def _faults_of(entry: Entry, plurals: int | None) -> Iterator[tuple[Field, Message]]:
    for text, field in zip(entry.msgstrs, entry.msgstr_fields, strict=True):
        ends = [(each.startswith("\n"), each.endswith("\n")) for each in (text, entry.msgid)]
        if text and ends[0] != ends[1]:
            said = Message("Source and translation must both start or end with `\\n`, or neither.")
            yield field, said
    if (
        entry.plural
        and any(entry.msgstrs)
        and (not all(entry.msgstrs) or len(entry.msgstrs) < (plurals or 0))
    ):
        said = Message("This entry lacks one of the language's plural forms.")
        yield entry.msgstr_fields[0], said


def refused_fields(catalog: Catalog) -> Iterator[tuple[Entry, Field, Message, Severity]]:
    """Of the entries in use."""
    declared = _PLURALS.search(catalog.headers.get("plural-forms", ""))
    plurals = int(declared[1]) if declared else None
    in_use = [entry for entry in catalog.entries if not entry.fuzzy]
    for entry in in_use:
        yield from ((entry, *each, Severity.ERROR) for each in _faults_of(entry, plurals))
    # A build shows the catalog's pages in spite of these.
    for entry in (each for each in in_use if each.plural and each.msgstr):
        if plurals is None:
            said = Message("`msgfmt -c` refuses plural forms unless the header has `Plural-Forms`. Add it.")
            yield entry, entry.msgstr_fields[0], said, Severity.WARNING
            break
        if len(entry.msgstrs) > plurals:
            said = Message("This entry has more plural forms than the header's `Plural-Forms` allows.")
            yield entry, entry.msgstr_fields[plurals], said, Severity.WARNING


def _has_placeholder(prose: str) -> bool:
    return any(each != "%%" for each in _PLACEHOLDER.findall(prose))


def refusal_of(entry: Entry) -> Message | None:
    """Why `msgfmt -c` refuses an entry of one form. Prose that is flagged for its “50% of” is let through."""
    if not entry.translated or entry.plural:
        return None
    flags = sorted(entry.flags & PYTHON_FORMATS) if _has_placeholder(entry.msgid) else []
    faults = [format_fault(flag, entry.msgid, entry.msgstr, may_omit_names=False) for flag in flags]
    return next(filter(None, [*(said for _, said in _faults_of(entry, None)), *faults]), None)


def refusals(catalog: Catalog) -> Iterator[Finding]:
    """What `msgfmt -c` refuses in a catalog that Sphinx can read."""
    yield from (
        _refusal(catalog, field, said, severity) for _, field, said, severity in refused_fields(catalog)
    )
    for entry in catalog.obsolete:
        if catalog.find(entry.msgid, entry.context):
            said = Message(
                "This obsolete entry repeats one that is in use, which `msgfmt` refuses. Remove it."
            )
            yield _refusal(catalog, entry.msgid_field, said, Severity.WARNING)


@entry_rule(Severity.ERROR)
def catalog_syntax(page: CatalogPage) -> Iterator[Problem]:
    """gettext's msgfmt refuses this catalog, or Sphinx misreads it. Nothing else is checked in one that
    cannot be read.
    """
    return iter(())  # these lie outside any translation, so `lint_catalog` makes them


def _untitled_lines(page: CatalogPage) -> set[str]:
    return untitled_lines(page.input, page.ask)


def _dropped(page: CatalogPage, translation: Translation) -> Problem | None:
    passage, text, is_rst = translation.passage, translation.run.text, page.document.is_rst
    msgid = passage.entry.msgid

    def may_be_title() -> bool:
        """RST reads a title's translation as a title, whatever it starts with. MyST does not."""
        return is_rst and not _ENDS_SENTENCE.search(msgid) and msgid not in page.derived(_untitled_lines)

    if (
        passage.written.startswith((" ", "\t") if is_rst else ("    ", "\t"))
        and not passage.source[0].isspace()
    ):
        said = Message("This translation starts with a space, so Sphinx takes it for an indented block.")
        margin = translation.within(0, len(text) - len(text.lstrip()))
        return Problem(margin, said, "", Severity.WARNING if may_be_title() else None)
    if text[0].isspace() or opening_block(text, page.syntax) is Kind.PARAGRAPH:
        if "\n\n" in passage.written.strip() and "\n\n" not in passage.entry.msgid:
            said = Message("Sphinx shows a translation only up to its first blank line.")
            return Problem(translation.span, said)
        if not is_one_paragraph(passage.written, page.syntax) and is_one_paragraph(msgid, page.syntax):
            said = Message("A line break here starts another block, which Sphinx drops. Join the lines.")
            return Problem(translation.span, said)
        return None
    number = _ENUMERATOR.match(text)
    if opening_block(passage.source, page.syntax) is not Kind.PARAGRAPH and (is_rst or not number):
        return None  # only a title can start so
    said = Message("Sphinx takes this translation for a list or another block, and shows the source instead.")
    at = number.end() if number else 0
    fix = [insert(translation.run.start + at, "\\")]
    severity = Severity.HINT if may_be_title() else None
    return Problem(
        translation.within(0, at + 1), said, fix, severity, certain=bool(number) and not may_be_title()
    )


def _repeated_link_text(translation: Translation) -> Problem | None:
    """A link's text is a name, and docutils puts its remark on a repeated one in the paragraph's place."""
    run, seen = translation.run, set()
    for link in (each for each in run.inlines if each.kind is Markup.LINK):
        span = Span(link.start, link.end)
        if not link.words or not run.read(span).endswith(">`_"):
            continue
        if (name := normalise_label(run.read(link.words))) in seen:
            said = Message(
                "Two links have this text, so Sphinx shows the source instead. End this one with “__”."
            )
            # Older versions of docutils let it pass in a link to a name.
            severity = Severity.WARNING if run.read(span).endswith("_>`_") else None
            return Problem(span, said, [insert(link.end, "_")], severity, certain=False, restores=True)
        seen.add(name)
    return None


def _only_alt_texts(page: CatalogPage) -> set[str]:
    return only_alt_texts(page.input, page.ask)


@entry_rule(Severity.ERROR)
def entry_not_shown(page: CatalogPage) -> Iterator[Problem]:
    """Sphinx silently drops a translation that does not parse as one paragraph, such as one that starts with
    a space or with “1. ”. Put a backslash before the mark.
    """
    for translation in page.changed_translations() if page.syntax is not Syntax.PLAIN else ():
        problem = _dropped(page, translation) or _repeated_link_text(translation)
        if problem and translation.passage.entry.msgid not in page.derived(_only_alt_texts):
            yield problem


def _is_missing(placeholder: str, wanted: int, text: str) -> bool:
    """One with a name may be used any number of times, and one that has moved into code is still there."""
    is_named = placeholder.startswith(("%(", "{", "${")) and placeholder != "{}"
    return text.count(placeholder) < (1 if is_named else wanted)


def _placeholders(translation: Translation, is_message: bool, is_format: bool) -> Iterator[Problem]:
    source, text, plural = translation.source.text, translation.run.text, translation.passage.entry.plural
    if is_message and is_format:
        found = _IN_MESSAGE.finditer(source), _IN_MESSAGE.finditer(text)
    else:
        found = _PLACEHOLDER.finditer(translation.source_prose), _PLACEHOLDER.finditer(translation.prose)
    theirs, ours = ([each for each in side if each[0] not in ("%%", "{{", "}}")] for side in found)
    if not theirs and not is_format:
        return
    severity = None if is_format else Severity.WARNING
    wanted, given = Counter(each[0] for each in theirs), Counter(each[0] for each in ours)
    lost = [each for each in wanted if _is_missing(each, wanted[each], text)]
    extra = {each for each in given if _is_missing(each, given[each], source) and each not in (plural or "")}
    added = list({each[0]: each for each in ours if each[0] in extra}.values())
    if len(lost) == len(added) == 1:
        span = translation.within(*added[0].span())
        yield Problem(span, differs(lost[0], added[0][0]), lost[0], severity, certain=False)
        return
    for each in [] if plural else lost:  # a plural form may spell its number out
        yield Problem(translation.span, lacks(each), severity=severity)
    for match in added:
        yield Problem(translation.within(*match.span()), is_extra(match[0]), severity=severity)


def _refused_format(page: CatalogPage, translation: Translation, flag: str) -> Problem | None:
    entry, form, source, text = translation.passage
    may_omit_names = may_spell_number_out(page.catalog, entry, form)
    if not (said := format_fault(flag, entry.plural or source, text, may_omit_names)):
        return None
    # Babel and xgettext flag prose too, for the “% o” of “50% of”. Sphinx formats no passage of a page.
    if page.syntax is Syntax.PLAIN or entry.plural or _has_placeholder(translation.source_prose):
        return Problem(translation.span, said)
    said = Message(
        "`msgfmt -c` refuses this as a format string. If it is none, change the flag to `no-{flag}`.",
        flag=flag,
    )
    return Problem(translation.span, said, severity=Severity.WARNING)


@entry_rule(Severity.ERROR)
def entry_placeholder(page: CatalogPage) -> Iterator[Problem]:
    """A translation must have its source's placeholders, such as %(name)s or {name}. This is an error where
    the entry is a format string and msgfmt -c refuses it.
    """
    for translation in page.translations:
        entry = translation.passage.entry
        if translation.run.text == translation.source.text and not entry.plural:
            continue
        flags = entry.flags
        is_format = any(flag.endswith("-format") and not flag.startswith("no-") for flag in flags)
        problems = list(_placeholders(translation, page.syntax is Syntax.PLAIN, is_format))
        if known := sorted(flags & PYTHON_FORMATS):
            refused = next(filter(None, (_refused_format(page, translation, each) for each in known)), None)
            severity = refused.severity if refused else Severity.WARNING
            problems = [replace(each, severity=severity) for each in problems or filter(None, [refused])]
        yield from problems


RULES = [catalog_syntax, entry_not_shown, entry_placeholder]
