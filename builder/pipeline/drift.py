"""Drift and missing translations across a whole site."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from builder.compare.passages import word_count
from builder.core.errors import InputError
from builder.core.findings import Finding, Severity
from builder.core.messages import Message, per_language
from builder.core.pages import PageInput
from builder.languages import ENGLISH, guess_language
from builder.lint.rules.drift_pair import origin_note, original_twin
from builder.pipeline.catalog_progress import CatalogProgress, PageProgress
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import Pipeline
from builder.pipeline.stale_pages import Stale, StalePages, file_pairs
from builder.site.navigation import plain_title
from builder.site.pairing import Place, why_not_generated
from builder.site.site import Site
from builder.site.translations import translated_title

_RULE_PREFIX = "drift-"
# A free translation draws these rules' hints too. They help whoever reads the page, but it is still in step.
_ABOUT_WORDING = ("drift-type", "drift-number", "drift-note", "drift-item", "drift-name")
_UNCHECKED = "drift-unchecked"
_NO_ENGLISH_SIDE = Message("Both languages have this page. Its content is compared only with English.")


class DriftStatus(StrEnum):
    IN_STEP = "in-step"
    DRIFTED = "drifted"
    MISSING = "missing"
    NOT_CHECKED = "not-checked"


@dataclass(frozen=True)
class PageDrift:
    path: str  # the page of a pair that its findings are on, or a page that stands alone
    status: DriftStatus
    language: str  # the one that it is compared with, or that lacks it
    address: str  # under `/documentation/docs/`
    counterpart_address: str | None = None
    api_name: str = ""  # where the English is generated from a docstring
    findings: tuple[Finding, ...] = ()
    reason: Message | None = None  # why it was not checked, or why an API page has no English
    origin: Message | None = None  # of the English: said once, and left out of each finding
    translation: str = ""  # the language whose progress it counts towards
    to_edit: str = ""  # the file that a draft starts from; none where the text comes from a docstring
    stale: int = 0  # passages
    stale_since: str = ""  # the date of the oldest change that the translation lacks
    docname: str = ""  # only in a language with catalogs, one of which may translate several pages
    passages: int = 0  # of a catalog's page, and how many of them are not ready
    fuzzy: int = 0
    untranslated: int = 0
    words: int = 0  # of the source that are still to be translated
    titles: tuple[str, ...] = ()  # of its pages, for the search


def _titles(site: Site, path: str) -> tuple[str, ...]:
    title = site.scans[path].title if path in site.scans else None
    return (plain_title(title, path),) if title else ()


def _without(finding: Finding, note: Message) -> Finding:
    said = finding.message
    return replace(finding, message=per_language(lambda each: said.say(each).removesuffix(note.say(each))))


def _compared(site: Site, checker: Checker, row: PageDrift) -> PageDrift:
    """`row` is a pair that is in step unless the rules find otherwise."""
    other = site.layout.named(row.language)
    if other.base != ENGLISH.base and original_twin(site, row.path).language != other:
        return replace(row, status=DriftStatus.NOT_CHECKED, reason=_NO_ENGLISH_SIDE)
    language = site.layout.language(row.path)
    try:
        found = checker.lint_page(
            site, PageInput(site.source(row.path), language, site.layout.folder(language))
        )
    except InputError as error:
        return replace(row, status=DriftStatus.NOT_CHECKED, reason=error.failure.message)
    findings = [each for each in found if each.rule.startswith(_RULE_PREFIX)]
    findings = [
        each for each in findings if each.severity is not Severity.HINT or each.rule not in _ABOUT_WORDING
    ]
    if unchecked := next((each for each in findings if each.rule == _UNCHECKED), None):
        return replace(row, status=DriftStatus.NOT_CHECKED, reason=unchecked.message)
    if not findings:
        return row
    note = origin_note(site.layout.twin(row.path, row.language) or site.api.origin, other)
    return replace(
        row,
        status=DriftStatus.DRIFTED,
        findings=tuple(_without(each, note) for each in findings),
        origin=note,
    )


def _alone(site: Site, row: PageDrift) -> PageDrift:
    """A page whose path names no language is in the sites of both, so its text decides which lacks it."""
    layout, own = site.layout, site.layout.language(row.path)
    if layout.docname(row.path, row.language) is None:
        return row
    try:
        text = site.source(row.path).text
    except InputError as error:
        return replace(row, status=DriftStatus.NOT_CHECKED, reason=error.failure.message)
    written = guess_language(text, [layout.named(own), layout.named(row.language)]) or ENGLISH
    return replace(row, language=own) if written.code == row.language else row


def _missing(site: Site, row: PageDrift) -> PageDrift:
    row = _alone(site, replace(row, status=DriftStatus.MISSING))
    if row.status is not DriftStatus.MISSING:
        return row
    with suppress(InputError):
        row = replace(row, words=word_count(site.source(row.path).text))
    can_start = site.layout.twin_docname(row.path, row.language) is not None
    return replace(row, translation=row.language, to_edit=row.path if can_start else "")


def _pair(site: Site, row: PageDrift, twin: str, stale: Mapping[str, Sequence[Stale]]) -> PageDrift:
    layout = site.layout
    path = row.path if row.language == layout.source.code else twin
    found = stale.get(path, ())
    return replace(
        row,
        counterpart_address=layout.address(twin),
        translation=layout.language(path),
        to_edit=path if found else row.path,
        titles=row.titles + _titles(site, twin),
        stale=len(found),
        stale_since=min((each.commit.date for each in found), default=""),
        words=sum(each.passage.words for each in found),
    )


def _holds_findings(site: Site, own: str, other: str) -> bool:
    """A pair is listed under its page that is not English or, if neither is, under the translation."""
    is_english = [site.layout.named(code).base == ENGLISH.base for code in (own, other)]
    return is_english[1] if is_english[0] != is_english[1] else other == site.layout.source.code


def _rows(
    site: Site,
    checker: Checker,
    path: str,
    generated: dict[str, tuple[Place, str]],
    stale: Mapping[str, Sequence[Stale]],
) -> Iterator[PageDrift]:
    layout, own = site.layout, site.layout.language(path)
    for other in layout.twin_languages(own):
        row = PageDrift(path, DriftStatus.IN_STEP, other, layout.address(path) or "", translation=other)
        row = replace(row, titles=_titles(site, path))
        place, name = generated.get(path, (None, ""))
        if twin := layout.twin(path, other):
            if _holds_findings(site, own, other):
                yield _compared(site, checker, _pair(site, row, twin, stale))
        elif place is None or place.language != other:
            yield _missing(site, row)
        elif site.api.unavailable or not (reason := why_not_generated(site, name)):
            yield _compared(
                site, checker, replace(row, counterpart_address=place.address, api_name=name, to_edit=path)
            )
        else:
            yield replace(row, status=DriftStatus.MISSING, api_name=name, reason=reason)


def _catalog_row(site: Site, language: str, page: PageProgress) -> PageDrift:
    layout, is_begun = site.layout, page.translated or page.fuzzy
    source = layout.path(page.docname, layout.source.code) or ""
    entries = page.translated + page.fuzzy + page.untranslated
    # A page of nothing but directives has nothing to translate.
    is_missing = not is_begun and (page.words or page.catalog not in site.snapshot.files)
    return PageDrift(
        page.catalog,
        DriftStatus.NOT_CHECKED
        if page.problem
        else DriftStatus.MISSING
        if is_missing
        else DriftStatus.IN_STEP,
        language,
        Place(language, page.docname).address,
        layout.address(source),
        reason=page.problem,
        translation=language,
        to_edit=page.catalog,
        docname=page.docname,
        passages=entries,
        fuzzy=page.fuzzy,
        untranslated=page.untranslated if is_begun else 0,
        stale=page.absent if is_begun else 0,
        words=page.words,
        titles=(*_titles(site, source), translated_title(site, language, page.docname)),
    )


def site_drift(
    site: Site,
    pipeline: Pipeline,
    progress: Callable[[int, int], None] = lambda done, total: None,
    history: StalePages | None = None,
) -> list[PageDrift]:
    """By path, a row for each translation beside its source, and for each language that lacks a page.
    The pages of languages with catalogs follow.

    Pairs are linted in a confined child and cached as usual, so a second run pays only for what changed.
    With no `history`, no page is found stale.
    """
    indexes = {code: site.index(code) for code in site.layout.written_codes}
    generated = {
        page.described_in: (Place(code, docname), page.api_name)
        for code, index in indexes.items()
        for docname, page in index.generated.items()
    }
    paths = sorted({path for index in indexes.values() for path in index.documents.values()})
    pairs = file_pairs(site)
    in_catalogs = [code for code in site.layout.codes if site.layout.has_catalogs(code)]
    pages = len(site.index(site.layout.source.code).documents)
    stale, steps = {}, len(pairs) + len(paths) + len(in_catalogs) * pages
    for done, found in enumerate(history.find(pairs) if history else ()):
        progress(done, steps)
        stale[pairs[done][1]] = found
    rows: list[PageDrift] = []
    with pipeline.batch("site drift") as checker:
        for done, path in enumerate(paths, len(pairs)):
            progress(done, steps)
            rows += _rows(site, checker, path, generated, stale)
    catalogs = CatalogProgress(site)
    counted = (_catalog_row(site, code, page) for code in in_catalogs for page in catalogs.of(code))
    for done, row in enumerate(counted, len(pairs) + len(paths)):
        progress(done, steps)
        rows.append(row)
    return rows
