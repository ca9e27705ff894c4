"""The part of a catalog that one page's lint needs. A site may have a single catalog of megabytes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from builder.core.pages import PageInput
from builder.core.text import Source
from builder.lint.catalogs import FEWEST_FOR_A_HABIT, spaced_sentences
from builder.lint.rules.entry_form import refused_fields
from builder.markup.catalog import Catalog, Entry
from builder.markup.catalog_syntax import saved_lines
from builder.site.translations import reading_of_source


def _bearing_on_every_page(catalog: Catalog) -> Iterator[Entry | None]:
    yield catalog.header
    yield from islice(filter(spaced_sentences, catalog.entries), FEWEST_FOR_A_HABIT)
    yield from (entry for entry, *_ in refused_fields(catalog))
    for obsolete in catalog.obsolete:
        if in_use := catalog.find(obsolete.msgid, obsolete.context):
            yield from (obsolete, in_use)


def excerpted(page: PageInput) -> PageInput:
    """It has the same findings. Other entries become blank lines, so that the rest keep their numbers."""
    if page.original is None or page.msgids is None:
        return page
    catalog = reading_of_source(page.source).catalog
    if not isinstance(catalog, Catalog):
        return page
    wanted, lines = set(page.msgids), saved_lines(page.source)
    own = [each for each in catalog.entries if each.msgid in wanted]
    kept = [""] * len(lines)
    for entry in filter(None, (*own, *_bearing_on_every_page(catalog))):
        kept[entry.first_line - 1 : entry.last_line] = lines[entry.first_line - 1 : entry.last_line]
    excerpt = Source(page.source.path, "\n".join(kept).rstrip("\n"))
    return replace(page, source=excerpt, msgids=tuple(each.msgid for each in own))
