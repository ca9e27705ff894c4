"""Pages that are searched as Sphinx built them, since their sources lack their text."""

from collections.abc import Callable
from typing import NamedTuple

import lxml.html

from builder.search.texts import PageText


class BuiltPage(NamedTuple):
    key: str  # equal for pages that have the same text
    title: str
    html: Callable[[], str]  # called only if no page of this key has been indexed


def built_text(page: BuiltPage) -> PageText:
    parser = lxml.html.HTMLParser(huge_tree=True)
    body: lxml.html.HtmlElement = lxml.html.document_fromstring(f"<body>{page.html()}", parser=parser)
    for number in body.find_class("linenos"):
        number.drop_tree()
    anchors = body.xpath(".//dt[contains(@class, 'sig-object')]/@id")
    return PageText(" ".join(body.text_content().split()), {str(each): str(each) for each in anchors})
