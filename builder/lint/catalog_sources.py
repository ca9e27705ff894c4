"""What a catalog's source pages tell of its entries, where lint has them."""

import re
from contextlib import suppress

from builder.core.errors import InputError
from builder.core.pages import PageInput
from builder.core.text import Format, Source
from builder.lint.includes import included_documents
from builder.markup.catalog_links import link_definitions
from builder.markup.parse import parse
from builder.markup.passages import lines_of_code
from builder.profiles import Profile
from builder.site.conf_settings import page_settings
from builder.site.questions import Ask
from builder.site.site import Site

_MOST_CHARACTERS = 2_000_000  # one catalog may translate a whole site, and lint has a time limit
_MOST_ALT_TEXTS = 1000  # each is looked for in all of that
# The first line of what may be a code block.
_OPENS_BLOCK = re.compile(
    r"(?:::|```|~~~|\n(?=\n(?: {4}|\t)))[^\n]{0,80}\n(?=(?:[ \t]*:.*\n){0,9}\s{0,200}(.*\S))"
)
_INCLUDES = re.compile(r"include(?:::|\})")
_PLAIN_LINE = re.compile(
    r"^[ \t]*+(?:[-*+] |[#\d]{1,3}\. )?(.*\S)[ \t]*+(?=\n[ \t]*+(.?)(\2?)|\Z)", re.MULTILINE
)
_ALT = re.compile(r":alt:[ \t]++(.*)|!\[([^][\n]{1,500})\][(\[]")


def pages_of_catalog(site: Site, path: str) -> dict[str, str]:
    """Their texts by path. Empty if they are too long together."""
    texts, size = {}, 0
    for docname in site.layout.catalog_docnames(path):
        with suppress(InputError):
            page = site.source(site.layout.path(docname, site.layout.language(path)) or "")
            texts[page.path] = page.text
            size += len(page.text)
        if size > _MOST_CHARACTERS:
            return {}
    return texts


def _source_pages(page: PageInput, ask: Ask) -> list[Source]:
    if page.original:
        return [page.original]
    texts = ask(pages_of_catalog, page.source.path) if page.has_repository else {}
    return [Source(*each) for each in texts.items()]


def code_entries(page: PageInput, msgids: set[str], profile: Profile, ask: Ask) -> set[str]:
    """Those that the pages, with their includes, show as code. Few pages need to be parsed for that."""
    documents, settings = [], page_settings(page, profile, ask)
    for source in _source_pages(page, ask):
        if msgids.isdisjoint(_OPENS_BLOCK.findall(source.text)) and not _INCLUDES.search(source.text):
            continue
        document = parse(source.text, source.format is Format.RST)
        documents += [document, *included_documents(document, source.path, settings, ask)]
    return lines_of_code(documents)


def only_alt_texts(page: PageInput, ask: Ask) -> set[str]:
    """Sphinx takes their translations as they are, unless a caption or another passage has the same text."""
    text = "\n".join(source.text for source in _source_pages(page, ask))
    others = " ".join(_ALT.sub("", text).split())
    alt_texts = {"".join(found).strip() for found in _ALT.findall(text)[:_MOST_ALT_TEXTS]}
    return {each for each in alt_texts if each not in others}


def untitled_lines(page: PageInput, ask: Ask) -> set[str]:
    """The lines of the pages, without list markers, that are nowhere underlined."""
    lines = [found for source in _source_pages(page, ask) for found in _PLAIN_LINE.findall(source.text)]
    titles = {text for text, mark, again in lines if again and not mark.isalnum()}
    return {text for text, _, _ in lines} - titles


def link_addresses(page: PageInput, ask: Ask) -> dict[str, str] | None:
    """By Markdown label, or None without the pages. An address is empty where two pages disagree."""
    sources = [each for each in _source_pages(page, ask) if each.format is not Format.RST]
    addresses: dict[str, str] = {}
    for source in sources:
        for label, address in link_definitions(source.text).items():
            addresses[label] = address if addresses.get(label, address) == address else ""
    return addresses if sources else None
