"""Lints a gettext catalog: the rules about entries, and those rules of a page that a passage can break."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from builder.core.findings import Finding, Severity, SphinxWarning
from builder.core.pages import PageInput
from builder.core.text import Format
from builder.lint.cap import MOST_FINDINGS
from builder.lint.catalog_page import CatalogPage
from builder.lint.catalog_sources import code_entries
from builder.lint.rule import Problem, Rule
from builder.lint.rulebook import Rulebook
from builder.lint.rules.entry_form import refusals
from builder.lint.silencing import EVERY_RULE, silenced_in_entry
from builder.lint.sphinx_warnings import SPHINX, reworded, severity_of
from builder.markup.catalog import Catalog, Entry, read_catalog
from builder.markup.catalog_syntax import BROKEN_RULE, BrokenCatalog
from builder.markup.mentions import term_key
from builder.markup.passages import Passage, Syntax, passages_of, syntaxes
from builder.profiles import Profile
from builder.site.glossaries import terms_in_catalog
from builder.site.questions import Ask

LintParsed = Callable[[CatalogPage, Rulebook, Sequence[SphinxWarning]], list[Finding]]

_WORDING = ("prose", "terms", "spelling")
# After one of these, nothing can be said of how the rest of the passage's markup compares with its source's.
_SPOILING = ("unclosed-markup", "mistyped-role", "malformed-link", "markdown-in-rst", "rst-in-markdown")
_INLINE = (
    *_SPOILING,
    "glued-markup",
    "padded-markup",
    "nested-markup",
    "broken-formula",
    "accidental-formula",
)
_COMPARING = ("entry-reference", "entry-link", "entry-literal", "entry-emphasis", "entry-number")
_SENTENCE = re.compile(r"[.,;:!?。，；：！？]")
_SPACED_SENTENCES = re.compile(r"[。！？] \S")
FEWEST_FOR_A_HABIT = 3
_NAMED = re.compile(r"(?:term|ref|any)[:}]`(?:[^`<]*+<)?([^`<>]{1,200}+)")


def _only_in_translation(rule: Rule, page: CatalogPage) -> Iterator[Problem]:
    """What the source has too is not the translator's mistake, and is often no markup at all."""
    inherited: set[int] | None = None
    for problem in rule.check(page):
        if inherited is None:
            inherited = {
                page.sources.positions.index_at(each.span.start) for each in rule.check(page.sources)
            }
        index = page.positions.index_at(problem.span.start)
        if index not in inherited:
            yield replace(problem, reach=page.positions.span_of(index)) if rule.name in _SPOILING else problem


def _named(page: CatalogPage) -> set[str]:
    return {name.lower() for name in _NAMED.findall(page.text)}


def spaced_sentences(entry: Entry) -> int:
    return len(_SPACED_SENTENCES.findall(entry.msgstr))


def _spaces_sentences(page: CatalogPage) -> bool:
    """Some teams put a space between Chinese sentences, as the source does. Python's is one."""
    return sum(map(spaced_sentences, page.catalog.entries)) >= FEWEST_FOR_A_HABIT


def _is_house_style(rule: Rule, page: CatalogPage, problem: Problem) -> bool:
    if rule.name != "stray-space" or not _SPACED_SENTENCES.match(page.text, problem.span.start - 1):
        return False
    return page.derived(_spaces_sentences)


def _keeps_line_break(rule: Rule, page: CatalogPage, problem: Problem) -> bool:
    """A passage is read as one line, so a break that its source has too looks like a space."""
    if rule.name != "stray-space":
        return False
    index = page.positions.index_at(problem.span.start)
    passage, start = page.passages[index], page.positions.span_of(index).start
    written = passage.written[problem.span.start - start : problem.span.end - start]
    return "\n" in written and "\n" in passage.entry.msgid


def _terms(page: CatalogPage) -> set[str]:
    return set(page.ask(terms_in_catalog, page.path)) if page.input.has_repository else set()


def _is_term(page: CatalogPage, passage: Passage) -> bool:
    """Without the source pages, only a file's name tells of a glossary."""
    paths = (page.path, *(path for path, _ in passage.entry.locations))
    may_be = any("glossary" in path for path in paths) or term_key(passage.source) in page.derived(_terms)
    return may_be and not _SENTENCE.search(passage.source)


def _in_wording(rule: Rule, page: CatalogPage) -> Iterator[Problem]:
    """A glossary's term is a link's target in its translated wording, so a fix there is only suggested."""
    for problem in rule.check(page):
        passage = page.passages[page.positions.index_at(problem.span.start)]
        is_inherited = rule.topic == "spelling" and page.document.read(problem.span) in passage.source
        is_meant = _is_house_style(rule, page, problem) or _keeps_line_break(rule, page, problem)
        if passage.text != passage.source and not is_inherited and not is_meant:
            is_named = _is_term(page, passage) or passage.text.lower() in page.derived(_named)
            yield replace(problem, certain=False) if is_named else problem


def _for_passages(book: Rulebook) -> Rulebook:
    rules = {}
    for name, rule in book.rules.items():
        if rule.topic in _WORDING:
            rules[name] = replace(rule, check=partial(_in_wording, rule))
        elif name in _INLINE:
            covers = rule.covers + (_COMPARING if name in _SPOILING else ())
            # Broken markup also hides a reference from Sphinx, or makes one.
            explains = rule.explains and re.compile(
                f"{rule.explains.pattern}|inconsistent .{{0,20}}references"
            )
            check = partial(_only_in_translation, rule)
            rules[name] = replace(rule, check=check, covers=covers, explains=explains)
        elif rule.topic == "entries" or name == SPHINX:
            rules[name] = rule
    return replace(book, rules=rules)


def _passages(page: PageInput, catalog: Catalog, code: set[str]) -> dict[Syntax, list[Passage]]:
    grouped: dict[Syntax, list[Passage]] = {}
    wanted = None if page.msgids is None else set(page.msgids)
    for entry, syntax in zip(catalog.entries, syntaxes(catalog), strict=True):
        if page.original and wanted is not None:
            syntax = Syntax.RST if page.original.format is Format.RST else Syntax.MARKDOWN
        is_wanted = (wanted is None or entry.msgid in wanted) and entry.msgid not in code
        if is_wanted and (passages := passages_of(entry, syntax)):
            grouped.setdefault(syntax, []).extend(passages)
    return grouped


def _as_finding(path: str, rule: Rule, warning: SphinxWarning) -> Finding:
    line = max(warning.line, 1)
    severity = max(rule.severity, severity_of(warning), key=list(Severity).index)
    return Finding(path, line, 1, line, 1, rule.name, severity, reworded(warning.text)[0])


def _is_silenced(finding: Finding, catalog: Catalog, lines: list[str]) -> bool:
    def names(entry: Entry | None, extent: str) -> set[str]:
        comments = lines[entry.first_line - 1 : entry.msgid_line - 1] if entry else []
        return silenced_in_entry("\n".join(comments), extent)

    silent = names(catalog.header, "file") | names(catalog.entry_at(finding.line), "next-block")
    return not silent.isdisjoint((finding.rule, EVERY_RULE))


def lint_catalog(
    page: PageInput,
    profile: Profile,
    ask: Ask,
    warnings: Sequence[SphinxWarning],
    book: Rulebook,
    lint_parsed: LintParsed,
) -> list[Finding]:
    path, syntax_rule = page.source.path, book.rules.get(BROKEN_RULE)
    try:
        catalog = read_catalog(page.source)
    except BrokenCatalog as error:
        return [replace(error.finding, severity=syntax_rule.severity)] if syntax_rule else []
    findings = []
    if syntax_rule:
        refused = islice(refusals(catalog), None if page.uncapped else MOST_FINDINGS)
        findings += [
            replace(each, severity=max(each.severity, syntax_rule.severity, key=list(Severity).index))
            for each in refused
        ]
    book, left = _for_passages(book), list(dict.fromkeys(warnings))
    code = code_entries(page, {entry.msgid for entry in catalog.entries if entry.msgstr}, profile, ask)
    for syntax, passages in _passages(page, catalog, code).items():
        parsed = CatalogPage(page, profile, book.settings, ask, book.names, catalog, passages, syntax)
        own = [
            each
            for each in left
            if each.path in ("", path) and parsed.positions.index_on_line(each.line) is not None
        ]
        taken = set(own)
        left = [each for each in left if each not in taken]
        findings += lint_parsed(parsed, book, own)
    if SPHINX in book.rules:
        findings += [_as_finding(each.path or path, book.rules[SPHINX], each) for each in left]
    if "galley-disable" in page.source.raw or "ignore-" in page.source.raw:
        lines = page.source.text.split("\n")
        findings = [each for each in findings if not _is_silenced(each, catalog, lines)]
    return sorted(findings, key=lambda each: (each.path != path, each.line, each.column, each.rule))
