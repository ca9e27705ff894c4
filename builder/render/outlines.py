"""The question for what a light scan cannot know exactly: serial ids and titles that hold markup."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING

from builder.questions import question
from builder.render.protocol import Outline

if TYPE_CHECKING:
    from builder.site import Site

# The answer takes another child, so it comes from whichever renderer is being asked.
outliner: ContextVar[Callable[["Site", str, str], Outline | None]] = ContextVar("outliner")


@question
def document_outline(site: "Site", language: str, docname: str) -> Outline | None:
    return outliner.get()(site, language, docname)
