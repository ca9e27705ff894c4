"""Readers of RST, Markdown and notebooks that keep lines and columns."""

from builder.markup.catalog import Catalog, Entry, is_catalog, read_catalog
from builder.markup.catalog_editing import with_translation
from builder.markup.document import Span
from builder.markup.guessing import described_api
from builder.markup.replacements import Replacement, apply_fixes, replaced, with_edits
from builder.markup.rst_tables import width
from builder.markup.scan import PICTURE_SUFFIXES

__all__ = [
    "PICTURE_SUFFIXES",
    "Catalog",
    "Entry",
    "Replacement",
    "Span",
    "apply_fixes",
    "described_api",
    "is_catalog",
    "read_catalog",
    "replaced",
    "width",
    "with_edits",
    "with_translation",
]
