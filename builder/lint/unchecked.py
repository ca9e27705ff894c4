"""A name that the project's unrun `conf.py` may define is "not checked": a hint, and never an error."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from builder.core.findings import Severity, SphinxWarning
from builder.core.messages import Message, comma_list, or_list
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, Rule
from builder.markup.scan import normalise_label
from builder.site.extensions import IMPORTING, NameKind
from builder.site.site import Site
from builder.site.unrun_conf import may_be_name, unrun_conf

Found = list[tuple[Rule, Problem]]

_MOST_APART = 3  # names of one kind that get a hint each
_MOST_LISTED = 8
# Sphinx's warnings, each with the name that it misses as its group.
_LACKS = [
    (re.compile(pattern), kind)
    for pattern, kind in [
        (r"""Unknown directive type:? ["']([^"']+)""", NameKind.DIRECTIVE),
        (r"unknown directive name: (\S+)", NameKind.DIRECTIVE),
        (r"""(?:Unknown interpreted text role "|unknown role name: )([^"\s]+)""", NameKind.ROLE),
        (r'Error in "([^"]+)" directive:\s+unknown option', NameKind.OPTION),
        (r"'([^'\s]+)': Unknown option key", NameKind.OPTION),
        (r"Pygments lexer name '([^']+)", NameKind.LEXER),
        (r'Undefined substitution referenced: "([^"]+)', NameKind.SUBSTITUTION),
        (r'Unknown target name: "([^"]+)', NameKind.TARGET),
        (r'refers to target "([^"]+)", which does not exist', NameKind.TARGET),
        (
            r"""(?:undefined label|term not in glossary|unknown (?:keyword|option)): ['"](.+)['"]""",
            NameKind.LABEL,
        ),
        (r"cross-reference target not found: '([^']+)", NameKind.LINK),
        (r"(?:reference target|citation|equation) not found: (\S+)", NameKind.LABEL),
        (r"No matches for '(?:[^':]*+:){3}([^']+)", NameKind.LABEL),  # of `inv:`
        (r"(?:unknown document|nonexisting document|Unknown source document):? '([^']+)", NameKind.PAGE),
        (r"toctree glob pattern '([^']+)", NameKind.PAGE),
        (r"(?:image|download) file not readable: (.+)", NameKind.FILE),
        (r"""(?:[Ii]nclude file|"include": file not found:) '([^']+)""", NameKind.FILE),
        (r"There is no file (.+?): '", NameKind.FILE),
        (r"(numfig) is disabled", NameKind.SETTING),
    ]
]
_OF_ANOTHER_DOMAIN = re.compile("could not parse arglist")
_ANCHOR = re.compile(r"local id not found in doc '[^']*': '([^']+)")
_AMBIGUOUS = re.compile(r'as a unique reference: "(.+)"\.|refers to target "(.+)", which is a duplicate')
_DEPRECATED = re.compile(r"\b(?:is|are) deprecated\b")
_UNUSED_NOTE = re.compile(r"(?:Footnote|Citation) (\[.+?\]) is not referenced")
# The source of a block that was left out may define or use these.
_OF_THE_PAGE = (NameKind.SUBSTITUTION, NameKind.TARGET)


def conf_may_define(site: Site, language: str, path: str, names: list[tuple[NameKind, str]]) -> list[int]:
    conf = unrun_conf(site, language)
    return [index for index, (kind, name) in enumerate(names) if conf.may_define(kind, name, path)]


def conf_leaves_out(site: Site, language: str, path: str) -> bool:
    return unrun_conf(site, language).leaves_out(path)


def conf_suppresses(site: Site, language: str, categories: list[str]) -> list[str]:
    return list(filter(unrun_conf(site, language).suppresses, categories))


def _is_conf_unrun(page: Page) -> bool:
    return not page.profile.complete and page.input.vocabulary is None


def is_left_out(page: Page) -> bool:
    """By the project's `conf.py`. Such a file is a template, a part of another page, or not for Sphinx."""
    given = page.input
    return not page.profile.complete and given.placed and page.ask(conf_leaves_out, given.language, page.path)


def heeded_warnings(page: Page, warnings: list[SphinxWarning]) -> list[SphinxWarning]:
    """Without those that the project's own build would not give."""
    if not warnings or not _is_conf_unrun(page):
        return warnings
    if page.derived(is_left_out):
        return []
    categories = sorted({each.category for each in warnings if each.category})
    suppressed = page.ask(conf_suppresses, page.input.language, categories) if categories else []
    return [each for each in warnings if each.category not in suppressed]


def _from_the_page(page: Page, path: str) -> str:
    path = path.replace("(outside the repository)", "..")
    return posixpath.relpath(f"/top/{path}", f"/top/{posixpath.dirname(page.path)}")


def lacked_name(page: Page, warning: SphinxWarning) -> tuple[NameKind, str] | None:
    """An address is given as the page would write it."""
    text = warning.text
    if _OF_ANOTHER_DOMAIN.search(text):
        return NameKind.SETTING, "primary_domain"
    if note := _UNUSED_NOTE.search(text):
        return NameKind.TARGET, note[1]
    if anchor := _ANCHOR.search(text):
        is_object = "." in anchor[1] or anchor[1].startswith("module-")
        return (NameKind.LABEL, anchor[1]) if is_object else (NameKind.SETTING, "myst_heading_slug_func")
    for pattern, kind in _LACKS:
        if not (found := pattern.search(text)):
            continue
        name = found[1]
        if kind is NameKind.LINK and f"(#{name})" in page.text:
            return NameKind.LABEL, name
        if kind is NameKind.PAGE and "{external" in page.text and f"{name}>`" in page.text:
            return NameKind.ROLE, "external:doc"
        if "nonexisting document" in text or "Unknown source document" in text or "image file" in text:
            return kind, f"/{name}"
        return kind, _from_the_page(page, name) if kind is NameKind.FILE else name
    return None


def depends_on_versions(page: Page, warning: SphinxWarning) -> bool:
    """Whether Galley's Sphinx may give it where the project's, which is often older, does not."""
    if not _is_conf_unrun(page):
        return False
    if ambiguous := _AMBIGUOUS.search(warning.text):
        # Since docutils 0.22, a link that has a section's title as its text clashes with that section.
        name = normalise_label(ambiguous[1] or ambiguous[2])
        return f"`{name} <{name}_>`_" in page.derived(_normalised_text)
    return bool(_DEPRECATED.search(warning.text))


def _normalised_text(page: Page) -> str:
    return normalise_label(page.text)


def _may_be_defined_anywhere(kind: NameKind, name: str) -> bool:
    if kind is NameKind.LINK:
        return may_be_name(name)
    return ":" in name if kind is NameKind.PAGE else kind not in (NameKind.FILE, NameKind.TARGET)


def _definable(page: Page, names: list[tuple[NameKind, str]]) -> set[tuple[NameKind, str]]:
    given = page.input
    if given.has_repository or page.profile.complete:
        found = {names[index] for index in page.ask(conf_may_define, given.language, page.path, names)}
    else:  # a lone file, of whose project nothing is known
        found = {each for each in names if _may_be_defined_anywhere(*each)}
    if any(kind is NameKind.DIRECTIVE for kind, _ in found):
        found |= {each for each in names if each[0] in _OF_THE_PAGE}
    return found


def _not_checked(kind: NameKind, names: Sequence[str]) -> Message:
    listed = comma_list(f"“{shown(name)}”" for name in names[:_MOST_LISTED])
    if (more := len(names) - _MOST_LISTED) > 0:
        listed = Message("{names} and {count} more", names=listed, count=more)
    match kind:
        case NameKind.DIRECTIVE:
            said = Message("Not checked: conf.py is not run, and may define the directive {names}.")
        case NameKind.ROLE:
            said = Message("Not checked: conf.py is not run, and may define the role {names}.")
        case NameKind.OPTION:
            said = Message("Not checked: conf.py is not run, and may add options to {names}.")
        case NameKind.SETTING:
            said = Message("Not checked: conf.py is not run, and this depends on its {names}.")
        case NameKind.PAGE | NameKind.FILE:
            said = Message("Not checked: conf.py is not run, and its build may provide {names}.")
        case _:
            said = Message("Not checked: conf.py is not run, and may define {names}.")
    return said.with_values(names=listed)


def _hints(kind: NameKind, firsts: dict[str, tuple[Rule, Problem]]) -> Iterator[tuple[Rule, Problem]]:
    """A hint for each name where it is first used, or one for them all if they are many."""
    groups = [[name] for name in firsts] if len(firsts) <= _MOST_APART else [list(firsts)]
    for names in groups:
        rule, problem = firsts[names[0]]
        said = _not_checked(kind, names)
        if len(names) == 1 and problem.near:
            said = Message("{problem} Did you mean {names}?", problem=said, names=or_list(problem.near))
        fix = problem.fix if len(names) == 1 else None
        yield rule, replace(problem, message=said, severity=Severity.HINT, fix=fix, certain=False)


def knows_every_name(page: Page) -> bool:
    imports = any(each.startswith(IMPORTING) for each in page.profile.sphinx.get("extensions", ()))
    return page.input.vocabulary is not None or (page.profile.complete and not imports)


def is_in_submodule(site: Site, language: str, path: str, target: str) -> bool:
    return site.layout.resolve(path, target).startswith(unrun_conf(site, language).submodules)


def _unless_in_submodule(page: Page, problem: Problem) -> Problem:
    """A trusted project's build lacks them too."""
    kind, target = problem.lacks or (None, "")
    is_file = page.input.vocabulary is not None and kind in (NameKind.FILE, NameKind.PAGE, NameKind.LINK)
    if not (is_file and page.ask(is_in_submodule, page.input.language, page.path, target)):
        return problem
    said = Message("Not checked: “{name}” is in a submodule, which is not checked out.", name=shown(target))
    return replace(problem, message=said, severity=Severity.HINT, fix=None)


def with_unchecked_as_hints(page: Page, found: Found) -> Found:
    """`found` is in the page's order, and so is the result."""
    if knows_every_name(page):
        return [(rule, _unless_in_submodule(page, problem)) for rule, problem in found]
    if any(rule.guesses for rule, _ in found) and page.derived(is_left_out):
        found = [(rule, problem) for rule, problem in found if not rule.guesses]
    names = list(dict.fromkeys(problem.lacks for _, problem in found if problem.lacks))
    definable = _definable(page, names) if names else set()
    kept: Found = []
    firsts: dict[tuple[NameKind, bool], dict[str, tuple[Rule, Problem]]] = defaultdict(dict)
    for rule, problem in found:
        if problem.lacks and problem.lacks in definable:
            # Likely slips are grouped apart, so that they do not drown among the rest.
            kind, name = problem.lacks
            firsts[kind, bool(problem.near)].setdefault(name, (rule, problem))
        else:
            kept.append((rule, problem))
    hints = [hint for (kind, _), group in firsts.items() for hint in _hints(kind, group)]
    return sorted(kept + hints, key=lambda pair: (pair[1].span, pair[0].name))
