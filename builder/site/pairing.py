"""A page's counterpart in the other language."""

from dataclasses import dataclass

from builder.profiles import other_language
from builder.site.site import Site


@dataclass(frozen=True)
class Place:
    language: str
    docname: str

    @property
    def address(self) -> str:
        return f"{self.language}/{self.docname}.html"


def place_of(site: Site, path: str) -> Place:
    language = site.layout.language(path)
    return Place(language, site.layout.docname(path, language) or "")


def counterpart(site: Site, place: Place) -> Place | None:
    """The committed twin or, for an API page, the generated one, whether or not it has any text."""
    index, other = site.index(place.language), other_language(place.language)
    if generated := index.generated.get(place.docname):
        return place_of(site, generated.chinese_path)
    path = index.documents.get(place.docname)
    if path is None:
        return None
    if twin := site.layout.twin(path):
        return place_of(site, twin)
    docname = site.layout.twin_docname(path)
    return Place(other, docname) if docname and docname in site.index(other).generated else None


def has_text(site: Site, place: Place) -> bool:
    """False for a generated page whose API the source lacks."""
    generated = site.index(place.language).generated.get(place.docname)
    return not generated or site.api.find_for_page(generated.api_name) is not None
