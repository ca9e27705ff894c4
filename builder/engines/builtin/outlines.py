"""The questions for what a light scan cannot know exactly, and only Sphinx can tell of another page."""

from collections.abc import Callable
from contextvars import ContextVar

from builder.core.errors import InputError
from builder.core.text import Source
from builder.engines.builtin.protocol import Outline
from builder.site.site import Site

# The answer takes another child, so it comes from whichever renderer is being asked.
outliner: ContextVar[Callable[[Site, str, str], Outline | None]] = ContextVar("outliner")


def document_outline(site: Site, language: str, docname: str) -> Outline | None:
    return outliner.get()(site, language, site.layout.stored_docname(docname, language))


def document_source(site: Site, language: str, docname: str) -> Source | None:
    try:
        return site.source(site.index(language).documents[docname])
    except (KeyError, InputError):
        return None
