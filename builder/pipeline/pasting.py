"""Pasted text as a page of a site."""

from builder.core.pages import PageInput
from builder.core.text import Format, Source
from builder.markup.catalog import is_catalog
from builder.markup.guessing import guess_format
from builder.site.expanders import macro_keywords
from builder.site.pages import page_at
from builder.site.site import Site


def pasted_page(
    site: Site, text: str, path: str, kind: Format | None, docname: str = ""
) -> tuple[Site, PageInput]:
    """With a path, the text takes that file's place in the tree. With none, it stands at the root."""
    has_repository = bool(site.snapshot.files)
    if not path:
        language = site.layout.language_of_paste(text)
        folder = site.layout.folder(language)
        source = Source(f"{folder}paste{kind or guess_format(text, macro_keywords(site.profile))}", text)
        return site, PageInput(source, language, folder, placed=False, has_repository=has_repository)
    path = site.layout.stored_path(path)
    site = site.overlaid({path: text.encode()})
    if site.layout.is_catalog(path):
        return site, page_at(site, path, docname)
    if is_catalog(path):  # it translates no page here, and can only be linted
        return site, PageInput(Source(path, text), site.layout.source.code, "", False, has_repository=False)
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return site, PageInput(Source(path, text), language, folder, has_repository=has_repository)
