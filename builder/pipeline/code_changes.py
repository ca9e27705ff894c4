"""A code PR as a change of the documentation: two sites of one snapshot, whose API sources differ.

A generated page goes by the path of the committed page that describes its API, whether or not that exists.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from builder.compare.renames import most_alike
from builder.core.errors import InputError
from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.core.text import Source
from builder.pipeline.checking import Checker, mark_new
from builder.site.generated import GeneratedPage, GeneratedText, page_generator
from builder.site.pages import generated_page_of
from builder.site.pairing import generated_text
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind

_MOST_RENAMED = 100  # new files that are looked for among the deleted ones


@dataclass(frozen=True)
class ChangedApi:
    page: GeneratedPage
    kind: ChangeKind


def _generated(site: Site) -> list[GeneratedPage]:
    generator = page_generator(site.profile)
    is_shown = generator and generator.language in site.layout.codes
    return list(site.index(generator.language).generated.values()) if generator and is_shown else []


def generated_for(site: Site, path: str) -> GeneratedPage | None:
    return next((page for page in _generated(site) if page.described_in == path), None)


def changed_apis(site: Site, base: Site) -> list[ChangedApi]:
    if (generator := page_generator(site.profile)) is None:
        return []
    pages = _generated(site)
    described = {page.api_name for page in pages}
    kinds = generator.changed_apis(base.api, site.api, described)
    pages += filter(
        None, (generator.undescribed_page(site.layout, name) for name in kinds.keys() - described)
    )
    changed = (ChangedApi(page, kinds[page.api_name]) for page in pages if page.api_name in kinds)
    return sorted(changed, key=lambda each: each.page.path)


def code_source(site: Site, path: str) -> Source | None:
    """A file of the code repository."""
    data = site.api.file(path)
    return None if data is None else Source.decode(path, data)


def _with_renames(site: Site, base: Site) -> list[Change]:
    changes = {each.path: each for each in site.api.changed_files(base.api)}
    gone = {path for path, each in changes.items() if each.kind is ChangeKind.DELETED}
    earlier = cache(lambda path: code_source(base, path) or Source(path, ""))
    for path in [path for path, each in changes.items() if each.kind is ChangeKind.ADDED][:_MOST_RENAMED]:
        with suppress(InputError):
            source = code_source(site, path) if gone else None
            if source and (old := most_alike(path, source.text, earlier, gone)):
                gone.remove(old)
                del changes[old]
                changes[path] = Change(path, ChangeKind.RENAMED, old)
    return list(changes.values())


def changed_code(site: Site, base: Site) -> list[Change]:
    """A renamed file is one change, as on GitHub, which takes comments only on what differs in it."""
    return site.kept(("changed code", base.api.identity), lambda: _with_renames(site, base))


def earlier_code_path(site: Site, base: Site, path: str) -> str:
    return next((each.base_path for each in changed_code(site, base) if each.path == path), None) or path


def unreadable_code(site: Site, base: Site) -> Iterator[Finding]:
    """Only a warning, since the package may be written for a newer Python than Galley's."""
    for change in site.api.changed_files(base.api):
        if fault := site.api.fault_in(change.path):
            line, cause = fault
            said = Message(
                "This file cannot be parsed ({cause}), so its docstrings are not compared.", cause=cause
            )
            new = base.api.fault_in(change.path) is None
            yield Finding(change.path, line, 1, line, 1, "unreadable-code", Severity.WARNING, said, new)


def _in_the_code(site: Site, text: GeneratedText, finding: Finding) -> Finding:
    """Moved from the generated page to the docstring. Its edits were worked out for the page, so they go."""
    (path, line), (last_path, last) = text.place(finding.line), text.place(finding.end_line)
    last = max(line, last) if last_path == path else line
    start = end = 1
    with suppress(InputError, IndexError):
        marked = (text.rst or "").split("\n")[finding.line - 1][finding.column - 1 : finding.end_column - 1]
        source = site.kept(("code", path), lambda: code_source(site, path))
        written = source.text.split("\n")[line - 1] if source else ""
        if finding.line != finding.end_line or not marked.strip() or marked not in written:
            marked = written.strip() if last == line else ""
        start = written.find(marked) + 1
        end = start + len(marked)
    place = {"line": line, "column": start, "end_line": last, "end_column": end}
    return replace(finding, path=path, fix=None, suggestion=None, **place)  # type: ignore[arg-type]


def _in_docstrings(checker: Checker, site: Site, base: Site, page: GeneratedPage) -> list[Finding]:
    text = generated_text(site, page.api_name)
    if text.rst is None:
        return []
    after = generated_page_of(site, page.api_name, page.path)
    findings = list(checker.check_page(site, after).findings)
    if findings and generated_text(base, page.api_name).rst:
        before = generated_page_of(base, page.api_name, page.path)
        findings = mark_new(findings, after.source, checker.check_page(base, before).findings, before.source)
    return [_in_the_code(site, text, each) if each.path == page.path else each for each in findings]


def first_edit(was: GeneratedText, now: GeneratedText) -> tuple[str, int]:
    pairs = zip((was.rst or "").split("\n"), (now.rst or "").split("\n"), strict=False)
    return now.place(next((line for line, (old, new) in enumerate(pairs, 1) if old != new), len(now.lines)))


def _left_behind(site: Site, base: Site, page: GeneratedPage) -> Iterator[Finding]:
    """What the change leaves to be done in the documentation's own repository."""
    generator, name, path = page_generator(site.profile), page.api_name, page.described_in
    was, now = generated_text(base, name), generated_text(site, name)
    is_written = path in site.snapshot.files
    if now.rst is None:
        if is_written and was.rst:
            said = Message("This change removes {name}, which this page describes.", name=name)
            line = next((line for each, _, line in site.scans[path].objects if each == name), 1)
            yield Finding(path, line, 1, line, 1, "api-removed", Severity.WARNING, said)
        return
    file, line = first_edit(was, now)
    if not is_written and name not in site.index(site.layout.language(path)).objects:
        said = Message("{name} has no translation yet. It belongs in {path}.", name=name, path=path)
        yield Finding(file, line, 1, line, 1, "api-untranslated", Severity.HINT, said, new=was.rst is None)
    elif is_written and was.rst and generator and generator.needs_translating(base.api, site.api, name):
        said = Message(
            "The English of {name} changes here, which may leave {path} stale.", name=name, path=path
        )
        yield Finding(file, line, 1, line, 1, "translation-left-stale", Severity.HINT, said)


def check_api_change(checker: Checker, site: Site, base: Site, path: str) -> list[Finding]:
    """Those in the docstrings, on the code's lines, and what the change brings to the committed page."""
    if (page := generated_for(site, path)) is None:
        return []
    findings = [*_in_docstrings(checker, site, base, page), *_left_behind(site, base, page)]
    if path in site.snapshot.files:
        caused = checker.check_change(site, base, Change(path, ChangeKind.AFFECTED, path)).findings
        # The code PR's author can commit nothing to that page.
        findings += (replace(each, fix=None, suggestion=None) for each in caused if each.new)
    return findings
