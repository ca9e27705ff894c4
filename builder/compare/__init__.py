"""Two languages side by side, two versions of a page, and comments carried between versions."""

from builder.compare.alignment import align, align_translation
from builder.compare.anchoring import LineAnchor, LinePlacement, carry
from builder.compare.changed_words import text_diff
from builder.compare.entry_anchoring import carry_in_catalog
from builder.compare.page_diff import diff
from builder.compare.quotes import HIDDEN, find_quote, follow_quote
from builder.compare.renames import most_alike, other_name

__all__ = [
    "HIDDEN",
    "LineAnchor",
    "LinePlacement",
    "align",
    "align_translation",
    "carry",
    "carry_in_catalog",
    "diff",
    "find_quote",
    "follow_quote",
    "most_alike",
    "other_name",
    "text_diff",
]
