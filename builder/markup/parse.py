"""Parsers that keep exact positions, which docutils and markdown-it do not."""

from builder.markup.document import Document
from builder.markup.markdown_blocks import parse_markdown
from builder.markup.rst_blocks import parse_rst


def parse(text: str, is_rst: bool) -> Document:
    return parse_rst(text) if is_rst else parse_markdown(text)
