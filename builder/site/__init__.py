"""A snapshot read as a documentation site: its layout, its index, and what pages may ask of it."""

from builder.site.api_source import (
    NO_API_SOURCE,
    ApiSource,
    fetch_code_pr,
    named_code_pr,
    open_api_source,
    open_code_pr,
    prepare_api_source,
)
from builder.site.dependants import pages_including, pages_showing
from builder.site.expanders import macro_keywords
from builder.site.generated import GeneratedPage, GeneratedText
from builder.site.navigation import Entry, plain_title
from builder.site.pages import generated_page_of, page_at
from builder.site.pairing import Place, counterpart, generated_text, has_text, place_of
from builder.site.scan_store import ScanStore
from builder.site.site import Site
from builder.site.summary import LayoutSummary, summarise
from builder.site.translations import catalog_at, find_translations, page_with_line, translated_title

__all__ = [
    "NO_API_SOURCE",
    "ApiSource",
    "Entry",
    "GeneratedPage",
    "GeneratedText",
    "LayoutSummary",
    "Place",
    "ScanStore",
    "Site",
    "catalog_at",
    "counterpart",
    "fetch_code_pr",
    "find_translations",
    "generated_page_of",
    "generated_text",
    "has_text",
    "macro_keywords",
    "named_code_pr",
    "open_api_source",
    "open_code_pr",
    "page_at",
    "page_with_line",
    "pages_including",
    "pages_showing",
    "place_of",
    "plain_title",
    "prepare_api_source",
    "summarise",
    "translated_title",
]
