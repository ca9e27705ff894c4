"""Drift and missing translations across a whole site."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from builder.core.errors import InputError
from builder.core.findings import Finding
from builder.core.messages import Message, per_language
from builder.core.pages import PageInput
from builder.lint.page import has_han
from builder.lint.rules.drift_pair import origin_note
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import Pipeline
from builder.profiles import LANGUAGES
from builder.site.site import Site

_RULE_PREFIX = "drift-"
_UNCHECKED = "drift-unchecked"


class Status(StrEnum):
    IN_STEP = "in-step"
    DRIFTED = "drifted"
    NO_ENGLISH = "no-english"
    NO_CHINESE = "no-chinese"
    NOT_CHECKED = "not-checked"


@dataclass(frozen=True)
class PageDrift:
    path: str  # the Chinese page of a pair, or a page that stands alone
    status: Status
    address: str  # under `/documentation/docs/`
    counterpart_address: str | None = None
    api_name: str = ""  # where the English is generated from a docstring
    findings: tuple[Finding, ...] = ()
    reason: Message | None = None  # why it was not checked, or why an API page has no English
    origin: Message | None = None  # of the English: said once, and left out of each finding


def _without(finding: Finding, note: Message) -> Finding:
    said = finding.message
    return replace(finding, message=per_language(lambda each: said.say(each).removesuffix(note.say(each))))


def _compared(
    site: Site, checker: Checker, path: str, address: str, english: str, api_name: str
) -> PageDrift:
    def row(status: Status, findings: tuple[Finding, ...] = (), reason: Message | None = None) -> PageDrift:
        return PageDrift(path, status, address, english, api_name, findings, reason)

    try:
        found = checker.lint_page(site, PageInput(site.source(path), "zh", site.layout.folder("zh")))
    except InputError as error:
        return row(Status.NOT_CHECKED, reason=error.failure.message)
    findings = tuple(each for each in found if each.rule.startswith(_RULE_PREFIX))
    if unchecked := next((each for each in findings if each.rule == _UNCHECKED), None):
        return row(Status.NOT_CHECKED, reason=unchecked.message)
    if not findings:
        return row(Status.IN_STEP)
    note = origin_note(site.layout.twin(path) or site.api.origin)
    return replace(row(Status.DRIFTED, tuple(_without(each, note) for each in findings)), origin=note)


def _alone(site: Site, path: str, address: str) -> PageDrift:
    """A page whose path names no language belongs to both sites, so its text decides."""
    languages = [each for each in LANGUAGES if site.layout.docname(path, each) is not None]
    try:
        is_chinese = languages == ["zh"] or (len(languages) > 1 and has_han(site.source(path).text))
    except InputError as error:
        return PageDrift(path, Status.NOT_CHECKED, address, reason=error.failure.message)
    return PageDrift(path, Status.NO_ENGLISH if is_chinese else Status.NO_CHINESE, address)


def site_drift(
    site: Site, pipeline: Pipeline, progress: Callable[[int, int], None] = lambda done, total: None
) -> list[PageDrift]:
    """One row for each pair and each page that has no other language, by path.

    Pairs are linted in a confined child and cached as usual, so a second run pays only for what changed.
    """
    layout = site.layout
    generated = {
        page.chinese_path: (docname, page.api_name) for docname, page in site.index("en").generated.items()
    }
    pages = {path for language in LANGUAGES for path in site.index(language).documents.values()}
    paths = sorted(path for path in pages if layout.language(path) == "zh" or not layout.twin(path))
    rows = []
    with pipeline.batch("site drift") as checker:
        for done, path in enumerate(paths):
            progress(done, len(paths))
            address = layout.address(path) or ""
            if twin := layout.twin(path):
                rows.append(_compared(site, checker, path, address, layout.address(twin) or "", ""))
            elif path in generated:
                docname, name = generated[path]
                if site.api.unavailable or site.api.find_for_page(name):
                    rows.append(_compared(site, checker, path, address, f"en/{docname}.html", name))
                else:
                    reason = site.api.why_absent(name)
                    rows.append(PageDrift(path, Status.NO_ENGLISH, address, api_name=name, reason=reason))
            else:
                rows.append(_alone(site, path, address))
    return rows
