"""The drift page's rows: their states, their order, and each language's totals."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlencode

from django.utils.text import slugify

from builder.core.findings import Severity
from builder.core.messages import Message, per_language
from builder.languages import ENGLISH, Language
from builder.pipeline import DriftStatus, PageDrift
from webapp.previews.models import Project

TRANSLATED, PARTIAL, FUZZY, STALE = "translated", "partial", "fuzzy", "stale"
_ADDRESS = re.compile(r"https?://[^/]++([^?#]*)")
_UNFINISHED = {
    STALE: Message("Stale"),
    FUZZY: Message("Fuzzy"),
    PARTIAL: Message("Partly translated"),
}
_COLUMNS = {TRANSLATED: Message("Translated"), **_UNFINISHED, DriftStatus.MISSING: Message("Missing")}


def _lacking(language: Language) -> str:
    """As the address has it, such as `no-japanese`."""
    return slugify(f"no {language.name_in(ENGLISH.code)}")


def _stage(row: PageDrift) -> str:
    """The one column that a page is counted in."""
    if row.status is DriftStatus.MISSING:
        return DriftStatus.MISSING
    if row.docname and row.reason:  # its catalog is broken
        return PARTIAL
    return FUZZY if row.fuzzy else STALE if row.stale else PARTIAL if row.untranslated else TRANSLATED


def _badness(row: PageDrift, state: str) -> tuple[int, ...]:
    severities = Counter(finding.severity for finding in row.findings)
    disagreement = severities[Severity.ERROR], severities[Severity.WARNING], severities[Severity.HINT]
    return (*disagreement, row.words) if state == DriftStatus.DRIFTED else (row.words, *disagreement)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("。", ".")


def _has_all(row: PageDrift, words: list[str]) -> bool:
    names = row.path, row.to_edit, row.docname, row.api_name, row.address, row.counterpart_address or ""
    text = _folded(" ".join(names + row.titles)) if words else ""
    return all(word in text for word in words)


def _is_at(row: PageDrift, address: str) -> bool:
    names = filter(None, (row.path, row.to_edit, row.address, row.counterpart_address))
    return any(address.endswith(f"/{name}") for name in names)


@dataclass(frozen=True)
class Progress:
    columns: list[Message]
    languages: list[tuple[Language, list[tuple[str, int]]]]  # each with its count of pages by state
    source: Language | None  # listed only for the pages that it lacks


class DriftReport:
    """A page may be in two states: its languages may differ, and its translation be stale as well."""

    def __init__(self, project: Project, rows: list[PageDrift]) -> None:
        self._project, self._rows = project, rows
        codes = dict.fromkeys([*(each.code for each in project.languages), *(row.language for row in rows)])
        self._languages = {code: project.language(code) for code in codes}
        self._lacking = {code: _lacking(language) for code, language in self._languages.items()}
        missing = {
            self._lacking[code]: Message("No {language} page", language=per_language(language.name_in))
            for code, language in reversed(self._languages.items())
        }
        self._names: dict[str, Message] = {
            DriftStatus.DRIFTED: Message("The languages differ"),
            **_UNFINISHED,
            **missing,
            DriftStatus.NOT_CHECKED: Message("Not checked"),
            DriftStatus.IN_STEP: Message("In step"),
            TRANSLATED: _COLUMNS[TRANSLATED],
        }

    def _states(self, row: PageDrift) -> list[str]:
        """The most telling first."""
        if (stage := _stage(row)) == DriftStatus.MISSING:
            return [self._lacking[row.language]]
        if stage == TRANSLATED:
            return [row.status, stage]
        return [stage] if row.status is DriftStatus.IN_STEP else [stage, row.status]

    def _of(self, language: str) -> Iterator[PageDrift]:
        return (row for row in self._rows if language in ("", row.translation))

    def choices(self, language: str, chosen: str = "") -> list[tuple[str, Message, int]]:
        """The states for the menu, with their counts. Some are there only if a page is in them."""
        counts = Counter(state for row in self._of(language) for state in self._states(row))
        unused = {TRANSLATED, *(state for state in _UNFINISHED if not counts[state])}
        if language:
            unused |= {state for code, state in self._lacking.items() if code != language}
        return [
            (state, name, counts[state])
            for state, name in self._names.items()
            if state not in unused - {chosen}
        ]

    def first_state(self, language: str) -> str:
        return next((state for state, _, count in self.choices(language) if count), DriftStatus.DRIFTED)

    def rules(self, language: str) -> list[tuple[str, int]]:
        names = (name for row in self._of(language) for name in {each.rule for each in row.findings})
        return sorted(Counter(names).items())

    def rows(self, state: str, language: str, rule: str, words: str) -> list[PageDrift]:
        """An API of that very name first, and then the worst. An empty argument matches all."""
        wanted = _folded(words).replace("()", "").split()
        listed = [
            row
            for row in self._of(language)
            if (not state or state in self._states(row))
            and (not rule or any(finding.rule == rule for finding in row.findings))
        ]
        found = [row for row in listed if _has_all(row, wanted)]
        if not found and (address := _ADDRESS.match(words)):  # on the published site or on GitHub
            found = [row for row in listed if _is_at(row, unquote(address[1]))]
        if not found and len(wanted) == 1:  # a method is on its class's page
            owner = wanted[0].rpartition(".")[0]
            found = [row for row in listed if owner and _folded(row.api_name) == owner]
        found.sort(key=lambda row: ([_folded(row.api_name)] == wanted, _badness(row, state)), reverse=True)
        return found

    def label(self, row: PageDrift) -> Message:
        return self._names[self._states(row)[0]]

    def link(self, row: PageDrift, state: str, rule: str) -> str:
        """The query and fragment that open a row's pair of pages at what the row is listed for."""
        query = {"path": row.path}
        if row.docname:
            query["docname"] = row.docname
        elif len(self._project.languages) > 2:
            query["pair"] = row.language
        findings = [each for each in row.findings if rule in ("", each.rule)]
        if findings and (rule or state == DriftStatus.DRIFTED or not row.stale):
            fragment = f"#finding-{findings[0].rule}-{findings[0].line}"
        elif row.docname:
            fragment = "#fuzzy" if row.fuzzy else "#untranslated" if row.stale or row.untranslated else ""
        else:
            fragment = "#stale" if row.stale else ""
        return f"?{urlencode(query, safe='/')}{fragment}"

    def progress(self) -> Progress:
        """The language with the smallest share of translated pages comes first."""
        counts: dict[str, Counter[str]] = {}
        for row in self._rows:
            counts.setdefault(row.translation, Counter())[_stage(row)] += 1
        has_catalogs = any(row.docname for row in self._rows)
        stages = [stage for stage in _COLUMNS if has_catalogs or stage not in (FUZZY, PARTIAL)]
        source = self._project.languages[0].code
        ordered = sorted(
            counts, key=lambda code: (code == source, counts[code][TRANSLATED] / counts[code].total())
        )

        def cells(code: str) -> list[tuple[str, int]]:
            return [
                (self._lacking[code] if each == DriftStatus.MISSING else each, counts[code][each])
                for each in stages
            ]

        only_lacks = set(counts.get(source, ())) == {DriftStatus.MISSING}
        languages = [(self._languages[code], cells(code)) for code in ordered]
        return Progress(
            [_COLUMNS[each] for each in stages], languages, self._languages[source] if only_lacks else None
        )
