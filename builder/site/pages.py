"""A site's files and generated documents, as the pages that engines and rules are given."""

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.site.pairing import generated_text
from builder.site.site import Site


def page_of(site: Site, language: str, docname: str) -> PageInput:
    """A document of one language's site, committed or generated. Raises InputError if it has no text."""
    index, folder = site.index(language), site.layout.folder(language)
    docname = site.layout.stored_docname(docname, language)
    if generated := index.generated.get(docname):
        return generated_page_of(site, generated.api_name, generated.path)
    if docname not in index.documents:
        raise InputError("no-such-page", Message("There is no page {docname}.", docname=docname))
    return PageInput(site.source(index.documents[docname]), language, folder)


def generated_page_of(site: Site, api_name: str, path: str) -> PageInput:
    generated = generated_text(site, api_name)
    if generated.rst is None:
        assert generated.reason
        raise InputError("no-english", generated.reason)
    return PageInput(Source(path, generated.rst), "en", site.layout.folder("en"))


def page_at(site: Site, path: str) -> PageInput:
    """A file of the snapshot, placed in the site of the language it is written in."""
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return PageInput(site.source(path), language, folder)
