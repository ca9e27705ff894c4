"""A page's counterpart in another language."""

from dataclasses import dataclass

from builder.core.messages import Message
from builder.site.api_source import NO_API_SOURCE
from builder.site.generated import GeneratedText, page_generator
from builder.site.site import Site


@dataclass(frozen=True)
class Place:
    language: str
    docname: str

    @property
    def address(self) -> str:
        return f"{self.language}/{self.docname}.html"


def place_of(site: Site, path: str, docname_in_catalog: str = "") -> Place:
    language = site.layout.language(path)
    if docname_in_catalog and site.layout.is_among_catalogs(path):
        return Place(language, docname_in_catalog)
    if docnames := site.layout.catalog_docnames(path):
        return Place(language, docnames[0])
    docname, folder = site.layout.docname(path, language), site.layout.folder(language)
    if docname is None and site.base is not None and path.startswith(folder):
        docname = path.removeprefix(folder).rpartition(".")[0]  # a conf.py that is run may read any suffix
    return Place(language, docname or "")


def counterpart(site: Site, place: Place, language: str | None = None) -> Place | None:
    """The committed twin or, for an API page, the generated one, whether or not it has any text.

    With no `language`, a translation's is the source's page, and the source's is its first translation.
    """
    layout = site.layout
    if layout.has_catalogs(place.language):
        source = Place(layout.source.code, place.docname)
        return source if language in (None, source.language) else counterpart(site, source, language)
    if language and layout.has_catalogs(language):
        is_source = place.language == layout.source.code
        original = place if is_source else counterpart(site, place, layout.source.code)
        return original and Place(language, original.docname)
    index = site.index(place.language)
    if generated := index.generated.get(place.docname):
        if generated.described_in not in site.snapshot.files:
            return None
        described = place_of(site, generated.described_in)
        return described if language in (None, described.language) else counterpart(site, described, language)
    path = index.documents.get(place.docname)
    if path is None:
        return None
    if language is None and (twin := site.layout.twin(path)):
        return place_of(site, twin)
    for other in [language] if language else site.layout.twin_languages(place.language):
        if twin := site.layout.twin(path, other):
            return place_of(site, twin)
        docname = site.layout.twin_docname(path, other)
        if docname and docname in site.index(other).generated:
            return Place(other, docname)
    if language or place.language != layout.source.code:
        return None
    by_catalog = (code for code in layout.codes if layout.has_catalogs(code))
    begun = (code for code in by_catalog if layout.catalog(place.docname, code) in site.snapshot.files)
    return next((Place(code, place.docname) for code in begun), None)


def has_text(site: Site, place: Place) -> bool:
    """False for a generated page whose API the source lacks."""
    generated = site.index(place.language).generated.get(place.docname)
    return not generated or why_not_generated(site, generated.api_name) is None


def why_not_generated(site: Site, api_name: str) -> Message | None:
    generator = page_generator(site.profile)
    return generator.why_absent(site.api, api_name) if generator else NO_API_SOURCE.unavailable


def generated_text(site: Site, api_name: str) -> GeneratedText:
    generator = page_generator(site.profile)
    return generator.text(site.api, api_name) if generator else GeneratedText(None, NO_API_SOURCE.unavailable)
