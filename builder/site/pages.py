"""A site's files and generated documents, as the pages that engines and rules are given."""

from dataclasses import replace

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.site.pairing import generated_text
from builder.site.site import Site
from builder.site.translations import reading_of


def page_of(site: Site, language: str, docname: str) -> PageInput:
    """A document of one language's site, committed or generated. Raises InputError if it has no text."""
    index, folder = site.index(language), site.layout.folder(language)
    docname = site.layout.stored_docname(docname, language)
    if generated := index.generated.get(docname):
        return generated_page_of(site, generated.api_name, generated.path)
    if docname not in index.documents:
        raise InputError("no-such-page", Message("There is no page {docname}.", docname=docname))
    if site.layout.has_catalogs(language):
        return _translated_page(site, site.layout.catalog(docname, language), docname)
    return PageInput(site.source(index.documents[docname]), language, folder)


def catalog_source(site: Site, path: str) -> Source:
    """A page that has no catalog yet has an empty one."""
    read = reading_of(site, path).source  # it is empty too if the file is no text, which raises below
    return read if read.raw or path not in site.snapshot.files else site.source(path)


def _translated_page(site: Site, path: str, docname: str) -> PageInput:
    layout, language = site.layout, site.layout.language(path)
    if docname not in layout.catalog_docnames(path):
        raise InputError("no-such-page", Message("There is no page {docname}.", docname=docname))
    original = site.source(layout.path(docname, language) or "")
    return PageInput(catalog_source(site, path), language, layout.folder(language), original=original)


def page_for_sphinx(site: Site, language: str, docname: str) -> PageInput:
    """Like `page_of(...).as_sphinx_reads_it`, but it reads no catalog, so a faulty one cannot stop it."""
    if not site.layout.has_catalogs(language):
        return page_of(site, language, docname)
    return replace(page_of(site, site.layout.source.code, docname), language=language, is_translated=True)


def generated_page_of(site: Site, api_name: str, path: str) -> PageInput:
    generated = generated_text(site, api_name)
    if generated.rst is None:
        assert generated.reason
        raise InputError("no-english", generated.reason)
    return PageInput(Source(path, generated.rst), "en", site.layout.folder("en"))


def page_at(site: Site, path: str, docname: str = "") -> PageInput:
    """A file of the snapshot, placed in the site of the language it is written in.

    For a catalog, `docname` chooses among its pages. Without one it is the first.
    """
    if docnames := site.layout.catalog_docnames(path):
        return _translated_page(site, path, docname or docnames[0])
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return PageInput(site.source(path), language, folder)
