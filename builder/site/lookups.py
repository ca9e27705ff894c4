"""The questions that cross-references ask of the index."""

from builder.profiles import Profile
from builder.site.conf_settings import site_settings
from builder.site.dependants import scans_of
from builder.site.glossaries import translated_terms
from builder.site.index import ApiObject, Label
from builder.site.site import Site

_MOST_DEFINERS = 1000


def names_other_project(profile: Profile, target: str) -> bool:
    """Such as `python:comments`. No inventory is fetched, so it is neither linked nor called unknown."""
    project, colon, _ = target.partition(":")
    return bool(colon) and project in profile.sphinx.get("intersphinx_mapping", ())


def find_label(site: Site, language: str, name: str) -> Label | None:
    """Where a normalised label leads. Its line is left out, so that edits above it spoil no cache."""
    definitions = site.index(language).labels.get(name)
    if not definitions:
        return None
    titled = [label for label in definitions if label.title is not None]
    return (titled or definitions)[-1]._replace(line=0)


def home_of(site: Site, language: str) -> str:
    return site.layout.home(language)


def find_document(site: Site, language: str, docname: str) -> str | None:
    """The path of a document, committed or generated."""
    index = site.index(language)
    docname = site.layout.stored_docname(docname, language)
    generated = index.generated.get(docname)
    return generated.path if generated else index.documents.get(docname)


def is_built(site: Site, language: str, docname: str, asker: str) -> bool:
    """Excluded pages exist only for one another. `asker` is the path of the page that asks."""
    path = find_document(site, language, docname)
    return path is not None and (
        not site.index(language).excludes(path) or site.index(language).excludes(asker)
    )


def list_documents(site: Site, language: str, asker: str) -> list[str]:
    return sorted(each for each in site.index(language).documents if is_built(site, language, each, asker))


def find_definers(site: Site, language: str, keys: list[str]) -> dict[str, list[str]]:
    """By key, the pages that may define it, apart from the labels and objects that the index is sure of."""
    index, parts, terms = site.index(language), site.inclusions.definers, translated_terms(site, language)
    settings = site_settings(site, language)
    found = {key: sorted({*index.definers(key, parts, settings), *terms.get(key, ())}) for key in keys}
    return {key: pages[-_MOST_DEFINERS:] for key, pages in found.items() if pages}


def pages_that_count(site: Site, language: str) -> tuple[list[str], list[str]]:
    """Those that may hold a numbered toctree, and those that may hold any toctree or a numbered block."""
    numbered, countable = [], []
    for docname, path in sorted(site.index(language).documents.items()):
        scans = scans_of(site, path)
        if any(scan.mentions.countable for scan in scans) and not site.index(language).excludes(path):
            countable.append(docname)
            numbered += [docname] if any(scan.mentions.numbered for scan in scans) else []
    return numbered, countable


def find_objects(site: Site, language: str, last_name: str) -> list[ApiObject]:
    """The Python objects whose dotted name has `last_name` as its last part."""
    return site.index(language).objects_by_last_name.get(last_name, [])


def file_exists(site: Site, path: str) -> bool:
    return path in site.snapshot.files


def file_version(site: Site, path: str) -> str | None:
    return site.snapshot.files.get(path)
