"""A rendered page as a flat list of blocks: the smallest parts that stand on lines of their own."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from lxml import etree

Element = etree._Element

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_CONTAINERS = """
    aside blockquote center dd details div dl figcaption figure li nav ol section table tbody tfoot thead ul
"""
_LEAVES = HEADINGS | {"p", "pre", "tr", "dt", "hr", "caption", "summary"}
BLOCK_TAGS = _LEAVES | {"colgroup", *_CONTAINERS.split()}
# Real pages stay far below these. Past them a page is shown whole, not block by block.
MAX_BLOCKS = 20_000
MAX_TAGS = 300_000
MAX_DEPTH = 100
_TOO_DEEP = etree.XPath("boolean(" + "/".join("*" * MAX_DEPTH) + ")")
_REFUSED_BY_LXML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PICTURE_STAND_INS = ("remote-picture", "missing-picture", "unshown-picture")
_TEXT = etree.XPath("string()", smart_strings=False)


class TooComplexError(Exception):
    """A page has too many blocks or tags, or nests too deeply, to be compared block by block."""


def parse(html: str) -> Element:
    """An element whose content is `html`."""
    if html.count("<") > MAX_TAGS:
        raise TooComplexError
    parser = etree.HTMLParser(remove_comments=True, huge_tree=True, encoding="utf-8")
    page = "<html><body>" + _REFUSED_BY_LXML.sub("\N{WORD JOINER}", html)  # just as invisible
    root = etree.fromstring(page.encode(), parser)[0]
    if _TOO_DEEP(root):
        raise TooComplexError
    return root


def serialise(root: Element) -> str:
    children = (etree.tostring(child, encoding="unicode", method="html") for child in root)
    return escape(root.text or "", quote=False) + "".join(children)


def text_of(element: Element) -> str:
    return str(_TEXT(element))


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def is_formula(element: Element) -> bool:
    return "math" in classes(element)


def picture_address(element: Element) -> str | None:
    """None unless it is a picture, or what stands in for one that is missing or not loaded."""
    if element.tag == "img":
        return element.get("src", "")
    return element.get("title", "") if element.get("class") in _PICTURE_STAND_INS else None


def pictures_in(element: Element) -> list[str]:
    candidates = element.iter("img") if element.tag == "pre" else element.iter("img", "a", "span")
    return [address for each in candidates if (address := picture_address(each)) is not None]


def wrap(element: Element, tag: str) -> Element:
    wrapper = element.makeelement(tag)
    wrapper.tail, element.tail = element.tail, None
    element.addprevious(wrapper)
    wrapper.append(element)
    return wrapper


def blocks_of(root: Element) -> list[Element]:
    """In reading order. Text that lies loose between blocks is given a plain `div`, so it can be marked."""
    holders = {root}
    for count, element in enumerate(root.iter(*BLOCK_TAGS)):
        if count > 5 * MAX_BLOCKS:
            raise TooComplexError
        for ancestor in element.iterancestors():
            if ancestor in holders:
                break
            holders.add(ancestor)
    blocks: list[Element] = []
    for block in _blocks_in(root, holders):
        blocks.append(block)
        if len(blocks) > MAX_BLOCKS:
            raise TooComplexError
    return blocks


def _blocks_in(container: Element, holders: set[Element]) -> Iterator[Element]:
    previous: Element | None = None
    loose: list[Element] = []
    for child in list(container):
        if child.tag not in BLOCK_TAGS and child not in holders:
            loose.append(child)
            continue
        yield from _gathered(container, previous, loose)
        previous, loose = child, []
        if child in holders and child.tag not in _LEAVES and not is_formula(child):
            yield from _blocks_in(child, holders)
        elif child.tag == "hr" or _shows_something([child]):
            yield child
    yield from _gathered(container, previous, loose)


def _shows_something(elements: Iterable[Element]) -> bool:
    return any(text_of(each).strip() or pictures_in(each) for each in elements)


def _gathered(container: Element, previous: Element | None, loose: list[Element]) -> Iterator[Element]:
    text = container.text if previous is None else previous.tail
    between = "".join(filter(None, [text, *(each.tail for each in loose)]))
    if not between.strip() and not _shows_something(loose):
        return
    block = container.makeelement("div")
    block.text = text
    if previous is None:
        container.text = None
        container.insert(0, block)
    else:
        previous.tail = None
        previous.addnext(block)
    block.extend(loose)
    yield block


def mark_partners(left: list[Element], right: list[Element], pairs: Iterable[tuple[int, int]]) -> None:
    """`data-pair` on the blocks that `pairs` gives by position, and `data-alone` on the rest."""
    for number, (one, other) in enumerate(sorted(pairs), 1):
        left[one].set("data-pair", str(number))
        right[other].set("data-pair", str(number))
    for block in (*left, *right):
        if block.get("data-pair") is None:
            block.set("data-alone", "")
