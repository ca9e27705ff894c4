"""Full-text search of a site, as of any snapshot."""

from builder.search.built_pages import BuiltPage
from builder.search.searching import LONGEST_QUERY, Hit, search

__all__ = ["LONGEST_QUERY", "BuiltPage", "Hit", "search"]
