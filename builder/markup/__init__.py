"""Readers of RST, Markdown and notebooks that keep lines and columns."""

from builder.markup.document import Span
from builder.markup.guessing import described_api
from builder.markup.replacements import Replacement, apply_fixes, replaced
from builder.markup.rst_tables import width
from builder.markup.scan import PICTURE_SUFFIXES

__all__ = ["PICTURE_SUFFIXES", "Replacement", "Span", "apply_fixes", "described_api", "replaced", "width"]
