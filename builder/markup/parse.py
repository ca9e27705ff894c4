"""Parsers that keep exact positions, which docutils and markdown-it do not."""

import re

from builder.markup.document import NO_MACROS, Document
from builder.markup.markdown_blocks import parse_markdown
from builder.markup.rst_blocks import parse_rst


def parse(text: str, is_rst: bool, macros: re.Pattern[str] = NO_MACROS) -> Document:
    return parse_rst(text, macros) if is_rst else parse_markdown(text)
