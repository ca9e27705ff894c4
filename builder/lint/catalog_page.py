"""What a rule is given of a gettext catalog: its translations as a page, each beside its source."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from builder.core.pages import PageInput
from builder.languages import ENGLISH, Language, guess_language, language_named
from builder.lint.catalog_sources import link_addresses
from builder.lint.page import Page
from builder.lint.settings import Scope, Settings
from builder.markup.catalog import Catalog
from builder.markup.document import Document, Markup, Run, Span
from builder.markup.passages import Passage, PassagePositions, Syntax, parse_passages
from builder.markup.scan import normalise_label
from builder.profiles import Profile
from builder.site.questions import Ask


@dataclass(frozen=True)
class Translation:
    passage: Passage
    run: Run
    source: Run  # in the document of the sources, which has offsets of its own
    prose: str
    source_prose: str

    @property
    def span(self) -> Span:
        return Span(self.run.start, self.run.end)

    def within(self, start: int, end: int) -> Span:
        """The place in the page of a part of `run.text`."""
        return Span(self.run.start + start, self.run.start + end)


class CatalogPage(Page):
    """The passages of a catalog that are in one syntax."""

    positions: PassagePositions

    def __init__(
        self,
        given: PageInput,
        profile: Profile,
        settings: Settings,
        ask: Ask,
        rule_names: Collection[str],
        catalog: Catalog,
        passages: Sequence[Passage],
        syntax: Syntax,
    ) -> None:
        self.catalog = catalog
        self.passages = passages
        self.syntax = syntax
        self._is_placed = given.placed
        positions = PassagePositions(given.source, passages, syntax)
        # A catalog's path says nothing of where its pages are, or whether `conf.py` leaves them out.
        super().__init__(replace(given, placed=False), profile, settings, ask, rule_names, positions)

    def parse(self, text: str) -> Document:
        return parse_passages(text, self.syntax)

    @cached_property
    def sources(self) -> "CatalogPage":
        """The same passages in the source language. Its positions in the file mean nothing."""
        passages = [each._replace(text=each.source) for each in self.passages]
        given = self.input, self.profile, self.settings, self.ask, self.rule_names
        sources = CatalogPage(*given, self.catalog, passages, self.syntax)
        sources.language = self.language  # so that a rule judges the same markup alike on both sides
        return sources

    @cached_property
    def translations(self) -> list[Translation]:
        sources = self.sources
        return [
            Translation(
                passage,
                run,
                source,
                self.prose[run.start : run.end],
                sources.prose[source.start : source.end],
            )
            for passage, run, source in zip(
                self.passages, self.document.runs, sources.document.runs, strict=True
            )
        ]

    def changed_translations(self) -> Iterator[Translation]:
        """Sphinx leaves a passage alone whose translation is its source."""
        return (each for each in self.translations if each.run.text != each.source.text)

    @cached_property
    def language(self) -> Language:
        """A catalog that is no site's tells its language by its folder, its header or its text."""
        if self.input.original or (self._is_placed and "/LC_MESSAGES/" not in f"/{self.path}"):
            return self.profile.language(self.input.language)
        folder, found, _ = f"/{self.path}".rpartition("/LC_MESSAGES/")
        names = folder.rpartition("/")[2] if found else "", self.catalog.headers.get("language", "")
        named = (language_named(name.partition("@")[0]) for name in names)
        return next(filter(None, named), None) or guess_language(self.prose) or ENGLISH

    @cached_property
    def languages(self) -> frozenset[str]:
        return frozenset([self.language.base])

    @cached_property
    def scopes(self) -> set[Scope]:
        own = {Syntax.RST: [Scope.RST], Syntax.MARKDOWN: [Scope.MARKDOWN]}.get(self.syntax, [])
        return {Scope.ANY, Scope.CATALOG, *own}

    @cached_property
    def link_addresses(self) -> dict[str, str] | None:
        return link_addresses(self.input, self.ask)

    def address_of(self, label: str) -> str:
        """Of a Markdown link's definition. Empty if it is not known."""
        return (self.link_addresses or {}).get(label, "")

    @cached_property
    def defined_references(self) -> set[str]:
        """Definitions are not translated, but whatever a source uses is defined."""
        return {
            normalise_label(run.read(Span(each.start, each.end)))
            for run in self.sources.document.runs
            for each in run.inlines
            if each.kind is Markup.NAME and not each.target
        }
