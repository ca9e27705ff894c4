"""The kinds of page that Paddle's rules and terms are limited to."""

import posixpath

from builder.core.text import Format
from builder.lint.page import Page, PageKind, has_han
from builder.plugins.paddle.mapping_page import MappingPage, read_mapping_page
from builder.plugins.paddle.settings import house_style


def stem_of(page: Page) -> str:
    """The file's name without its suffixes. `Pad__upper` shares a folder with `pad` on any disk."""
    name = posixpath.splitext(posixpath.basename(page.path))[0]
    language = page.profile.languages.get(page.input.language)
    name = name.removesuffix((language and language.suffix) or "")
    return name.removesuffix("__upper").removesuffix("__lower")


def _is_chinese_api_page(page: Page) -> bool:
    if not house_style(page.profile).api_style or page.input.language != "zh" or not page.api:
        return False
    api = page.profile.api
    if page.input.placed and page.input.docname.startswith(f"{api.folder}/"):
        return True
    described = page.api.signature.name.startswith(f"{api.package}.") and bool(has_han(page.text))
    return described and (not page.input.placed or f"/{api.folder}" in page.path)


def as_mapping_page(page: Page) -> MappingPage | None:
    pattern = house_style(page.profile).mapping_pages
    if not pattern or page.input.source.format is not Format.MARKDOWN:
        return None
    if page.input.placed and not (pattern.search(page.path) and "." in stem_of(page)):
        return None
    mapping = read_mapping_page(page.document, page.profile.api.package)
    return mapping if page.input.placed or (mapping.category and mapping.theirs) else None


def _is_drawn_by_recommonmark(page: Page) -> bool:
    return page.input.source.format is Format.MARKDOWN and page.settings.live_markdown == "recommonmark"


API_PAGES = PageKind("api", _is_chinese_api_page)
MAPPING_PAGES = PageKind("mapping", lambda page: page.derived(as_mapping_page) is not None)
LIVE_MARKDOWN = PageKind("live_markdown", _is_drawn_by_recommonmark)
