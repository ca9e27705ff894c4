"""Full-text search of a site, as of any snapshot."""

from builder.search.built_pages import BuiltPage
from builder.search.searching import LONGEST_QUERY, Hit, search
from builder.search.texts import text_key

__all__ = ["LONGEST_QUERY", "BuiltPage", "Hit", "search", "text_key"]
