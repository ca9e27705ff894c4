"""The questions that cross-references ask of the index."""

from typing import TYPE_CHECKING

from builder.index.site_index import ApiObject, Label
from builder.questions import question

if TYPE_CHECKING:
    from builder.site import Site


@question
def find_label(site: "Site", language: str, name: str) -> Label | None:
    """Where a normalised label leads. Its line is left out, so that edits above it spoil no cache."""
    definitions = site.index(language).labels.get(name)
    if not definitions:
        return None
    titled = [label for label in definitions if label.title is not None]
    return (titled or definitions)[-1]._replace(line=0)


@question
def find_document(site: "Site", language: str, docname: str) -> str | None:
    """The path of a document, committed or generated."""
    index = site.index(language)
    generated = index.generated.get(docname)
    return generated.path if generated else index.documents.get(docname)


@question
def list_documents(site: "Site", language: str) -> list[str]:
    return sorted(site.index(language).documents)


@question
def find_objects(site: "Site", language: str, last_name: str) -> list[ApiObject]:
    """The Python objects whose dotted name has `last_name` as its last part."""
    return site.index(language).objects_by_last_name.get(last_name, [])


@question
def file_exists(site: "Site", path: str) -> bool:
    return path in site.snapshot.files


@question
def file_version(site: "Site", path: str) -> str | None:
    return site.snapshot.files.get(path)
