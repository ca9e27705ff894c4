"""Numbers that Sphinx gives out. They shift when something is inserted, so they identify no block."""

import re
from typing import cast

from lxml import etree

from builder.compare.blocks import Element, classes

_NUMBER = """
    self::a[contains(@class, "footnote-reference") or (contains(@href, "#equation-") and starts-with(., "("))]
    or self::span[@class="backrefs" or @class="eqno" or @class="caption-number" or @class="section-number"
        or @class="std std-numref" or @class="sectnum" or @class="linenos"
        or (@class="label" and span[@class="fn-bracket"])]
"""
# A footnote's number and a listing's are not among these, since an author may have chosen them.
_COUNT = re.compile(
    r'(<span class="(?:section-number|sectnum|eqno|caption-number|std std-numref)">[^<\d]{0,40}+'
    r'|<a class="reference internal">\()[\d.]++'
)
_HAS_NUMBER = etree.XPath(f"boolean((.//a | .//span)[{_NUMBER}])")
_OTHER_TEXT = etree.XPath(f".//text()[not(ancestor::*[{_NUMBER}])]", smart_strings=False)


def has_numbers(block: Element) -> bool:
    return len(block) > 0 and bool(_HAS_NUMBER(block))


def text_without_numbers(element: Element) -> str:
    return "".join(cast(list[str], _OTHER_TEXT(element)))


def without_counts(markup: str) -> str:
    """Of sections, equations, figures and tables. Its links have no addresses."""
    return _COUNT.sub(r"\1", markup)


def note_labelled_by(block: Element) -> Element | None:
    """The footnote of which this block is the label."""
    note = block.getparent()
    is_label = (
        note is not None and "footnote" in classes(note) and block.find("span[@class='label']") is not None
    )
    return note if is_label else None
