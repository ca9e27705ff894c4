"""Parsers that keep exact positions, which docutils and markdown-it do not."""

from builder.lint.document import Document
from builder.lint.parse.markdown_blocks import parse_markdown
from builder.lint.parse.rst_blocks import parse_rst


def parse(text: str, is_rst: bool) -> Document:
    return parse_rst(text) if is_rst else parse_markdown(text)
