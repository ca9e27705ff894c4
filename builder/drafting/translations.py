"""Begin a page's translation as a copy of its text."""

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.drafting.line_endings import editor_text
from builder.drafting.listing import toctree_entry
from builder.site.site import Site


def translation_of(site: Site, path: str, language: str) -> tuple[str, dict[str, str]]:
    """The translation's path, and the texts to save. There are none if it exists already."""
    layout = site.layout
    is_wanted = language in layout.codes and path in site.snapshot.files
    docname = layout.twin_docname(path, language) if is_wanted else None
    if docname is None:
        message = Message(
            "{path} is not a page that can be translated into {language}.", path=path, language=language
        )
        raise InputError("bad-path", message)
    target = layout.twin(path, language) or f"{layout.folder(language)}{docname}.{path.rpartition('.')[2]}"
    if target in site.snapshot.files:
        return target, {}
    return target, {target: editor_text(site.source(path).raw)} | toctree_entry(site, target)
