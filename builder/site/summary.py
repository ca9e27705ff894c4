"""What was found in a repository, in a form that can be stored and shown."""

from collections import Counter
from dataclasses import dataclass

from builder.core.messages import Message, clauses, per_language
from builder.languages import Language
from builder.site.detection import Edition
from builder.site.site import Site


@dataclass(frozen=True)
class LayoutSummary:
    root: str
    editions: tuple[Edition, ...]  # the source language's first
    pages: dict[str, int]  # by language code
    homes: dict[str, str]  # by language code, the home page's path if there is such a file

    @property
    def languages(self) -> tuple[Language, ...]:
        return tuple(each.language for each in self.editions)

    @property
    def has_pages(self) -> bool:
        return any(self.pages.values())

    def _describe(self, edition: Edition) -> Message:
        language, count = edition.language, self.pages[edition.language.code]
        home, pages = (
            self.homes.get(language.code),
            Message("{count} page", plural="{count} pages", count=count),
        )
        if edition.catalogs:
            return Message(
                "{language} ({code}): catalogs for {pages} in {folder}",
                language=per_language(language.name_in),
                code=language.code,
                pages=pages,
                folder=edition.catalogs.folders[0] or "./",
            )
        return Message(
            "{language} ({code}): {pages} in {folder}, {home}",
            language=per_language(language.name_in),
            code=language.code,
            pages=pages,
            folder=edition.folder + edition.prefix or "./",
            home=Message("home page {path}", path=home) if home else Message("no home page"),
        )

    def describe(self) -> Message:
        if not self.has_pages:
            return Message(
                "Found no pages. Galley looks for .rst, .md and .ipynb files in docs/ or doc/, or beside a "
                "conf.py. If they are elsewhere, name their folder as `roots` in a profile."
            )
        source, *translations = map(self._describe, self.editions)
        if not translations:
            return Message("Found one language. {source}.", source=source)
        return Message(
            "Found {count} languages. Source: {source}. Translated: {translations}.",
            count=len(self.editions),
            source=source,
            translations=clauses(translations),
        )


def summarise(site: Site) -> LayoutSummary:
    """It reads no page, so it needs no index."""
    layout = site.layout
    counts = Counter(layout.language(path) for path in site.snapshot.files if layout.is_page(path))
    catalogs = filter(layout.is_catalog, site.snapshot.files)
    translated = {
        (layout.language(path), name) for path in catalogs for name in layout.catalog_docnames(path)
    }
    counts.update(language for language, _ in translated)
    homes = {code: path for code in layout.written_codes if (path := layout.path(layout.home(code), code))}
    return LayoutSummary(
        layout.root, layout.arrangement.editions, {code: counts[code] for code in layout.codes}, homes
    )
