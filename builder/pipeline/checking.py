"""Render and lint pages of a site, and tell which findings a change introduced."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from builder import lint
from builder.core.errors import Failure, InputError
from builder.core.findings import Finding, Severity
from builder.core.pages import PageInput
from builder.core.text import Source, format_of
from builder.engines.builtin.engine import BuiltinEngine
from builder.engines.builtin.protocol import Outcome, Work
from builder.engines.builtin.renderer import Batch, Renderer, run_or_raise
from builder.engines.entries import in_catalog
from builder.engines.project.bodies import reads_alike
from builder.engines.seam import PASSING_FAILURES, Engine, Inventory, Rendered, Session, Warm
from builder.markup.catalog import Catalog, is_catalog
from builder.pipeline.catalog_changes import affected_translations, generated_translations
from builder.site.pages import catalog_source, page_at, page_of
from builder.site.site import Site
from builder.site.translations import reading_of
from builder.sources.changes import Change, ChangeKind
from builder.sources.snapshot import blob_id

_MOST_FIX_PASSES = 50
_MOST_ENTRIES_GUESSED = 300


def failure_finding(path: str, failure: Failure) -> Finding:
    line = failure.place[1] if failure.place and failure.place[0] == path else 1
    return Finding(path, line, 1, line, 1, failure.code, Severity.ERROR, failure.message)


def mark_new(
    findings: Sequence[Finding], after: Source, old: Sequence[Finding], before: Source
) -> list[Finding]:
    """With `new` false on those that `old` has too. In other files than the page, their wording decides."""
    own = [each for each in findings if each.path == after.path]
    own_old = [each for each in old if each.path == before.path]
    if is_catalog(after.path):
        marked = lint.mark_new_in_catalog(own, after, own_old, before)
    else:
        marked = lint.mark_new(own, after.text, own_old, before.text)
    elsewhere = Counter((each.path, each.message.en) for each in old if each.path != before.path)
    for each in findings:
        if each.path != after.path:
            elsewhere[each.path, each.message.en] -= 1
            marked.append(replace(each, new=elsewhere[each.path, each.message.en] < 0))
    return marked


def _holding(site: Site, page: PageInput) -> Site:
    """The site with this text as the page's. A generated page has neither a file nor a text."""
    data, stored = page.source.raw.encode(), site.snapshot.files.get(page.source.path)
    is_there = stored == blob_id(data) if stored else not data
    return site if is_there else site.overlaid({page.source.path: data})


def _msgids(rendered: Rendered) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.msgid for each in rendered.passages))


def _is_plain_page(site: Site, path: str) -> bool:
    return path in site.snapshot.files and format_of(path) is not None


def _engines_page(site: Site, path: str, language: str) -> PageInput:
    source = site.source(path) if path in site.snapshot.files else Source(path, "")
    page = PageInput(source, language, site.layout.folder(language))
    if site.layout.has_catalogs(language):
        catalog = catalog_source(site, site.layout.catalog(page.docname, language))
        return replace(page, source=catalog, original=source)
    return page


@dataclass(frozen=True)
class Checker:
    """Every step on a page, with either engine. A `Pipeline` hands these out."""

    runner: Renderer | Batch  # lints, and renders too if there is no `engine`
    engine: Engine | None = None

    def warm(self, site: Site) -> Warm:
        if self.engine is None:
            return BuiltinEngine(self.runner)
        if site.base is None:
            raise ValueError(
                "this engine runs a repository's code, so it needs a site that is `based_on` one"
            )
        return self.engine.open(site.base)

    def session(self, site: Site) -> AbstractContextManager[Session]:
        return self.warm(site).fork(site)

    def inventory(self, site: Site, language: str) -> Inventory:
        with self.session(site) as session:
            return session.inventory(language)

    def left_out(self, site: Site) -> Sequence[str]:
        """The changed files that the project's own engine did not use, since they are code."""
        if self.engine is None:
            return ()
        with self.session(site) as session:
            return session.left_out

    def affected_pages(self, site: Site, base: Site, changes: Sequence[Change]) -> list[Change]:
        """Those that read differently though the change does not edit them."""
        paths: Sequence[str] = ()
        if not all(site.layout.is_catalog(each.path) for each in changes):
            with self.session(site) as session:
                paths = session.affected(base, changes)

        def differs(language: str, docname: str) -> bool:
            try:
                after, before = (
                    self.render(each, self.page_of(each, language, docname).as_sphinx_reads_it).html
                    for each in (site, base)
                )
            except InputError:
                return False
            return not reads_alike(after, before)

        translated = affected_translations(site, base, changes, differs)
        if self.engine:
            translated += generated_translations(
                site, base, changes, lambda language: self.inventory(site, language).documents, differs
            )
        return [Change(path, ChangeKind.AFFECTED, path) for path in paths] + translated

    def page_of(self, site: Site, language: str, docname: str) -> PageInput:
        """A document of one language's site, committed or generated. Raises InputError if there is none."""
        found = self.engine and self.inventory(site, language).documents.get(docname)
        if found and not _is_plain_page(site, found.path):
            return _engines_page(site, found.path, language)
        return page_of(site, language, docname)

    def is_engines_own(self, site: Site, path: str) -> bool:
        """Whether only the project's Sphinx knows this page: it is generated, or has an unusual suffix."""
        if self.engine is None or _is_plain_page(site, path) or site.layout.is_catalog(path):
            return False
        documents = self.inventory(site, site.layout.language(path)).documents
        return any(each.path == path for each in documents.values())

    def page_at(self, site: Site, path: str, docname: str = "") -> PageInput:
        """Like the function of this name, but it also knows the pages that the engine generates."""
        layout = site.layout
        if self.engine and docname and layout.is_among_catalogs(path):
            language = layout.language(path)
            if layout.path(docname, language) is None and path in layout.catalog_paths(docname, language):
                return self.page_of(site, language, docname)
        if self.is_engines_own(site, path):
            return _engines_page(site, path, site.layout.language(path))
        return page_at(site, path, docname)

    def page_before(self, base: Site, change: Change) -> PageInput:
        """A catalog may have moved with its page, which then had another docname."""
        path = change.base_path or change.path
        is_same = change.docname in base.layout.catalog_docnames(path)
        return self.page_at(base, path, change.docname if is_same or path == change.path else "")

    def _render_translated(self, site: Site, page: PageInput) -> Rendered:
        site, read = _holding(site, page), page.as_sphinx_reads_it
        rendered = self.render(site, read)
        untranslated = replace(read, language=site.layout.source.code, is_translated=False)
        inherited = self.render(site, untranslated).warnings if rendered.warnings else ()
        return in_catalog(rendered, site, page, {each.text for each in inherited})

    def render(self, site: Site, page: PageInput) -> Rendered:
        if page.original:
            return self._render_translated(site, page)
        with self.session(_holding(site, page) if self.engine else site) as session:
            return session.render(page)

    def _run(self, site: Site, work: Work, page: PageInput) -> Outcome:
        if is_catalog(page.source.path) and not page.original:  # there is no page to render
            return run_or_raise(self.runner, site, Work.FIX if work is Work.FIX else Work.LINT, page)
        if self.engine is None and not page.original:  # one child does both, which spares a round trip
            return run_or_raise(self.runner, site, work, page)
        # Only a render tells which of a catalog's entries are this page's.
        renders = work in (Work.RENDER, Work.CHECK) or (
            work is Work.LINT and page.original and page.msgids is None
        )
        if self.engine and work.lints:
            with self.session(site) as session:
                page = replace(page, vocabulary=session.vocabulary(page.language))
        with ThreadPoolExecutor(1) as beside:
            # Most pages draw no warning from Sphinx, and then the findings of a lint without any stand.
            is_early = work is Work.CHECK and not page.original
            early = beside.submit(run_or_raise, self.runner, site, Work.LINT, page) if is_early else None
            rendered = self.render(site, page) if renders else Rendered()
        outcome = Outcome(rendered.html, rendered.title, rendered.warnings, rendered.failure)
        outcome = replace(outcome, notice=rendered.notice, passages=rendered.passages)
        if outcome.failure or not work.lints:
            return outcome
        if page.original and renders:
            page = replace(page, msgids=_msgids(rendered))
        work, page = (Work.FIX, page) if work is Work.FIX else (Work.LINT, lint.excerpted(page))
        if early and not outcome.warnings:
            linted = early.result()
        else:
            linted = run_or_raise(self.runner, site, work, page, outcome.warnings)
        return replace(outcome, findings=linted.findings, fixed=linted.fixed, failure=linted.failure)

    def check_page(self, site: Site, page: PageInput, work: Work = Work.CHECK) -> Outcome:
        """The page's failure is among the findings too. Galley's own is raised as `RendererFailed`."""
        return _with_failure_as_finding(page.source.path, self._run(site, work, page))

    def check(self, site: Site, path: str, work: Work = Work.CHECK, docname: str = "") -> Outcome:
        try:
            page = self.page_at(site, path, docname)
        except InputError as error:
            return _with_failure_as_finding(path, Outcome(failure=error.failure))
        return self.check_page(site, page, work)

    def check_change(self, site: Site, base: Site, change: Change) -> Outcome:
        """Like `check`, with `new` false on the findings that the base has too."""
        outcome = self.check(site, change.path, docname=change.docname)
        if not outcome.findings or change.base_path is None:
            return outcome
        if outcome.failure:
            new = not self._fails_alike(base, change.base_path, outcome.failure)
            return replace(outcome, findings=tuple(replace(each, new=new) for each in outcome.findings))
        try:
            before = self.page_before(base, change)
        except InputError:
            return outcome
        after = self.page_at(site, change.path, change.docname)
        has_guesses = self.engine and any(lint.is_guess(each, site.profile) for each in outcome.findings)
        work = Work.CHECK if has_guesses or any(map(lint.needs_sphinx, outcome.findings)) else Work.LINT
        if after.original and after.original == before.original and not outcome.warnings:
            # The same passages, and no finding is Sphinx's, so the base needs no render.
            work, before = Work.LINT, replace(before, msgids=_msgids(outcome))
        if work is Work.LINT and not is_catalog(before.source.path):
            before = replace(before, wanted_rules=tuple(sorted({each.rule for each in outcome.findings})))
        found, old = outcome.findings, self._findings_before(base, work, before)
        if lint.is_capped(found) or lint.is_capped(old):  # the new finding may be the last of thousands
            whole = self._run(site, work, replace(after, uncapped=True))
            whole_old = self._findings_before(base, work, replace(before, uncapped=True, wanted_rules=()))
            if not whole.failure and len(whole_old) >= len(old):
                marked = mark_new(whole.findings, after.source, whole_old, before.source)
                return replace(outcome, findings=tuple(lint.capped(marked)))
        return replace(outcome, findings=tuple(mark_new(found, after.source, old, before.source)))

    def lint_ahead(self, site: Site, page: PageInput) -> None:
        """Of a translated page, into the cache, on the guess that all of a short catalog is its own."""
        catalog = reading_of(site, page.source.path).catalog
        if isinstance(catalog, Catalog) and len(catalog.entries) <= _MOST_ENTRIES_GUESSED:
            self._run(site, Work.LINT, replace(page, msgids=tuple(each.msgid for each in catalog.entries)))

    def lint_page(self, site: Site, page: PageInput) -> tuple[Finding, ...]:
        """Without a render, and so without Sphinx's warnings. Raises InputError if the page fails."""
        return _succeeded(self._run(site, Work.LINT, page)).findings

    def lint_change(self, site: Site, base: Site, changes: Sequence[Change]) -> list[Finding]:
        """The findings about a change as a whole."""
        return lint.lint_change(site, base, changes, guess=self.engine is None)

    def fix_all(self, site: Site, page: PageInput) -> str:
        """The page's raw text with every certain fix applied. Raises InputError if the page fails."""
        return _succeeded(self._run(site, Work.FIX, page)).fixed or ""

    def fix_new(self, site: Site, page: PageInput, findings: Sequence[Finding]) -> str:
        """The page's raw text with the certain fixes of those of its findings that are new.

        Fixes that touch each other go in one at a time, so the page is linted again after each pass.
        """
        original = page.source
        old = [each for each in findings if not each.new]
        to_fix = [each for each in findings if each.new and each.fix]
        rules = {each.rule for each in to_fix}
        for _ in range(_MOST_FIX_PASSES):
            if (fixed := lint.apply_fixes(page.source, to_fix)) == page.source.raw:
                break
            page = replace(page, source=Source(original.path, fixed))
            left = self._run(site, Work.LINT, page).findings
            if lint.is_capped(left):  # older findings may have come into view, which `old` lacks
                break
            to_fix = [
                each for each in mark_new(left, page.source, old, original) if each.new and each.rule in rules
            ]
        return page.source.raw

    def _findings_before(self, base: Site, work: Work, page: PageInput) -> tuple[Finding, ...]:
        """A change that mends a page which Sphinx could not build has not brought in its other faults."""
        outcome = self._run(base, work, page)
        if outcome.failure and work is Work.CHECK:
            outcome = self._run(base, Work.LINT, page)
        return outcome.findings

    def _fails_alike(self, base: Site, path: str, failure: Failure) -> bool:
        """A page that ran into a limit is not built a second time to find out."""
        before = None if failure.code in PASSING_FAILURES else self.check(base, path).failure
        return before is not None and before.code == failure.code


def _succeeded(outcome: Outcome) -> Outcome:
    if outcome.failure:
        raise InputError(outcome.failure.code, outcome.failure.message)
    return outcome


def _with_failure_as_finding(path: str, outcome: Outcome) -> Outcome:
    if outcome.failure is None:
        return outcome
    return replace(outcome, findings=(failure_finding(path, outcome.failure), *outcome.findings))
