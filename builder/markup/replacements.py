"""An edit of a page, by offsets into its text."""

from typing import NamedTuple

from builder.markup.document import Span


class Replacement(NamedTuple):
    span: Span
    text: str
