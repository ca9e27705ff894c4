"""Labels, links and pictures, checked against the whole tree."""

from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message, or_list
from builder.core.text import shown
from builder.lint.lookups import is_excluded, labels_defined_elsewhere
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.lint.unchecked import is_left_out
from builder.markup.document import Link, Markup, Span
from builder.markup.mentions import find_mentions, name_key
from builder.markup.scan import normalise_label
from builder.site.conf_settings import page_settings
from builder.site.extensions import NameKind
from builder.site.plain_settings import SECTION_LABELS

_NOT_CHECKED = Message("References were not checked, because the repository has not been fetched yet.")


def _perhaps(said: Message, names: tuple[str, ...]) -> Message:
    if not names:
        return said
    return Message("{problem} Did you mean {names}?", problem=said, names=or_list(names))


def _possible_labels(page: Page) -> set[str]:
    """The keys of those that a paste may define. For a page of the site, the index knows."""
    if page.input.placed and page.input.has_repository:
        return set()
    found = find_mentions(page.text, markdown=not page.document.is_rst)
    labelled = SECTION_LABELS in page_settings(page.input, page.profile, page.ask)["extensions"]
    return found.names | (found.sections if labelled else set())


@rule(
    Severity.ERROR,
    explains=r"undefined label: '(?P<name>[^']+)'|A title or caption not found: '(?P<name2>[^']+)'",
    guesses=True,
)
def unknown_label(page: Page) -> Iterator[Problem]:
    """No page defines this label, so the reference is shown as plain text."""
    own = {label.target for label in page.document.labels}
    wanted = [(normalise_label(link.target), link) for link in page.document.links if link.kind == "ref"]
    possible = _possible_labels(page) if wanted else set()
    wanted = [(name, link) for name, link in wanted if name_key(name) not in possible]
    if not page.input.has_repository:
        if outward := [link for name, link in wanted if name not in own]:
            yield Problem(outward[0].span, _NOT_CHECKED, severity=Severity.HINT)
        return
    for name, link in wanted:
        fault = page.label_faults.get(name)
        written = shown(link.target)
        if fault and not fault.defined and name not in own:
            said = Message("No page defines the label “{written}”.", written=written)
            lacks = NameKind.LABEL, link.target
            yield Problem(link.span, _perhaps(said, fault.near), lacks=lacks, near=fault.near)
        elif fault and fault.defined and not link.titled:
            said = Message(
                "The label “{written}” stands before no title, so this reference needs a text of its own.",
                written=written,
            )
            yield Problem(link.span, said)


@rule(
    Severity.WARNING,
    explains=r'duplicate label (?P<name>[^,]+),|Duplicate explicit target name: "(?P<name2>[^"]+)"',
    guesses=True,
)
def duplicate_label(page: Page) -> Iterator[Problem]:
    """This label is defined twice, so references to it may lead to the wrong page."""
    labels, given = page.document.labels, page.input
    elsewhere: dict[str, str] = {}
    if labels and given.placed and given.has_repository:
        names = sorted({label.target for label in labels})
        elsewhere = page.ask(labels_defined_elsewhere, given.language, page.path, names)
    seen = set()
    for _, name, span, _ in labels:
        if name in seen:
            yield Problem(
                span,
                Message("This page already defines the label “{name}”.", name=shown(name)),
            )
        elif other := elsewhere.get(name):
            yield Problem(
                span,
                Message(
                    "Another page defines the label “{name}” too. It is {other}.",
                    name=shown(name),
                    other=other,
                ),
            )
        seen.add(name)


def _is_excluded(page: Page, path: str) -> bool:
    return page.ask(is_excluded, page.input.language, path)


def _lacked(page: Page, link: Link) -> tuple[NameKind, str]:
    if link.kind == "link":
        return NameKind.PAGE if page.document.is_rst else NameKind.LINK, link.target.partition("#")[0]
    return NameKind.PAGE if link.kind == "doc" else NameKind.FILE, link.target


def _dead(page: Page, *kinds: str) -> Iterator[tuple[Link, str, tuple[str, ...]]]:
    for kind, link, near in page.dead_links:
        if kind in kinds:
            yield link, shown(link.target), (near,) if near else ()


@rule(
    Severity.ERROR,
    explains=r"(?:(?:unknown|nonexisting|Unknown source) document|cross-reference target not found)"
    r":? '(?P<name>[^'#]+)|download file not readable: (?P<name2>\S+)"
    r"|[Ii]nclude file .*?(?P<name3>[^/']+)' not found",
    guesses=True,
)
def dead_link(page: Page) -> Iterator[Problem]:
    """This relative link leads to no page or file in the repository."""
    for link, target, near in _dead(page, "link", "doc", "file"):
        said = Message("“{target}” leads to no page or file.", target=target)
        if near and link.kind != "file" and _is_excluded(page, near[0]):
            said = Message(
                "“{target}” leads to no page of the published site, which excludes {nearest}.",
                target=target,
                nearest=near[0],
            )
            near = ()
        yield Problem(link.span, _perhaps(said, near), lacks=_lacked(page, link))


@rule(Severity.HINT)
def excluded_page(page: Page) -> Iterator[Problem]:
    """The site's exclude_patterns leave this page out. It is previewed here, but will not be published."""
    if page.input.placed and (_is_excluded(page, page.path) or page.derived(is_left_out)):
        yield Problem(page.positions.file_line(1))


@rule(Severity.WARNING, on=Scope.MARKDOWN, explains="cross-reference target not found: ''")
def empty_link(page: Page) -> Iterator[Problem]:
    """This link has no address."""
    for run in page.document.runs:
        for inline in run.inlines:
            if inline.kind is Markup.LINK and inline.target and run.read(inline.target) in ("", "#"):
                yield Problem(Span(inline.start, inline.end))


@rule(Severity.WARNING)
def dead_site_link(page: Page) -> Iterator[Problem]:
    """This link to the live site matches no page in this version of the documentation."""
    for link, _, near in _dead(page, "live"):
        name = shown(link.target.partition("#")[0].rpartition("/")[2])
        yield Problem(
            link.span,
            _perhaps(
                Message("The live site has no page {name} at this address.", name=name),
                near,
            ),
        )


@rule(
    Severity.ERROR,
    explains=r'image file not readable: (?P<name>.+)|Could not get size from "(?P<name2>[^"]+)'
    "|Could not obtain image size",
    guesses=True,
)
def missing_picture(page: Page) -> Iterator[Problem]:
    """This picture is not in the repository."""
    for link, target, near in _dead(page, "picture"):
        said = _perhaps(Message("There is no picture “{target}”.", target=target), near)
        yield Problem(link.span, said, lacks=_lacked(page, link))


RULES = [
    unknown_label,
    duplicate_label,
    dead_link,
    excluded_page,
    empty_link,
    dead_site_link,
    missing_picture,
]
