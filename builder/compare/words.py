"""Mark the words that differ between two versions of one block."""

import re
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from builder.compare.blocks import BLOCK_TAGS, Element, is_formula, picture_address, text_of
from builder.compare.numbering import text_without_numbers
from builder.core.sequences import Pair, common_items, gaps, surely_equal
from builder.markup.placeholders import PLACEHOLDER_CLASS

PLACEHOLDER = "removed-here"  # where the merged page shows removed words; never served
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = rf"[0-9]+(?:\.[0-9]+)+|[^\W{_UNSPACED}]+|."
_PROSE_TOKEN = re.compile(rf"[ \t\n]+|{_WORD}", re.S)
_CODE_TOKEN = re.compile(rf"[ \t]+|{_WORD}", re.S)
_STYLE_TAGS = frozenset({"b", "strong", "i", "em", "code", "tt", "kbd", "sub", "sup", "u", "s", "cite"})
# Removed words take copies of the elements around them, which must not multiply a page's size.
_STYLES_KEPT = 3
_ATTRIBUTE_KEPT = 200
_SITE_PREFIX = re.compile(r"^/(?:[^/]+/){1,6}?documentation/docs/")
_SERIAL_ID = re.compile(r"#(?:id|(?:term|index|toc-entry|footnote|footnote-reference)-)[0-9]+$")


def link_target(link: Element) -> str:
    """Without what differs between revisions of the same link: the site's prefix and serial ids."""
    return _SERIAL_ID.sub("", _SITE_PREFIX.sub("", link.get("href", "")))


class _Slot(NamedTuple):
    """A text node, which lxml keeps as an element's text or tail."""

    element: Element
    is_tail: bool


class _Token(NamedTuple):
    key: tuple[str, Hashable]  # its text and its style
    place: _Slot | Element  # a formula or picture is one token
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Removal:
    """Removed words, and the empty element that stands where they were in the new version."""

    marks: list[Element]
    placeholder: Element


def _tokens(element: Element, style: tuple[str, ...], in_code: bool) -> Iterator[_Token]:
    in_code = in_code or element.tag == "pre"

    def words(text: str | None, slot: _Slot) -> Iterator[_Token]:
        for match in (_CODE_TOKEN if in_code else _PROSE_TOKEN).finditer(text or ""):
            is_space = not in_code and match[0][0] in " \t\n"
            yield _Token((" ", ()) if is_space else (match[0], style), slot, *match.span())

    yield from words(element.text, _Slot(element, False))
    for child in element:
        if (address := picture_address(child)) is not None:
            look = child.get("width"), child.get("height"), child.get("style")
            yield _Token(("<img>", (address, look, style)), child)
        elif child.tag == "br":
            yield _Token(("<br>", ()), child)
        elif is_formula(child):
            yield _Token(("<math>", " ".join(text_without_numbers(child).split())), child)
        elif child.tag == "a":
            yield from _tokens(child, (*style, sys.intern(link_target(child))), in_code)
        elif child.get("class") not in ("linenos", "soft-break"):
            yield from _tokens(child, (*style, child.tag) if child.tag in _STYLE_TAGS else style, in_code)
        yield from words(child.tail, _Slot(child, True))


def _visible_tokens(block: Element) -> list[_Token]:
    tokens = list(_tokens(block, (), False))
    if block.tag == "pre":
        return tokens
    kept: list[_Token] = []
    for token in tokens:
        if token.key[0] != " " or token.key[1] or (kept and kept[-1].key != token.key):
            kept.append(token)
    return kept[:-1] if kept and kept[-1].key[0] == " " else kept


def _lines(keys: list[tuple[str, Hashable]]) -> list[range]:
    ends = [place + 1 for place, key in enumerate(keys) if key[0] == "\n"]
    return [range(start, stop) for start, stop in zip([0, *ends], [*ends, len(keys)], strict=True)]


def _edits(old: list[_Token], new: list[_Token]) -> list[tuple[range, range]]:
    """Whole lines of code are matched first, so that an edit does not borrow words from its neighbours."""
    old_keys, new_keys = [token.key for token in old], [token.key for token in new]
    old_lines, new_lines = _lines(old_keys), _lines(new_keys)
    same_lines = surely_equal(
        [tuple(old_keys[line.start : line.stop]) for line in old_lines],
        [tuple(new_keys[line.start : line.stop]) for line in new_lines],
    )
    kept: list[Pair] = []
    for one, other in same_lines:
        kept += zip(old_lines[one], new_lines[other], strict=True)
    edits: list[tuple[range, range]] = []
    for left, right in gaps(kept, range(len(old)), range(len(new))):
        common = common_items(old_keys[left.start : left.stop], new_keys[right.start : right.stop])
        for edit in gaps(((left[one], right[other]) for one, other in common), left, right):
            edits.append(edit)
            while len(edits) > 1 and _is_coincidence(old, *edits[-2:]):
                last, first = edits.pop(), edits.pop()
                edits.append((range(first[0].start, last[0].stop), range(first[1].start, last[1].stop)))
    return edits


def _is_coincidence(old: list[_Token], first: tuple[range, range], second: tuple[range, range]) -> bool:
    """A space or a character or two that survive amid rewritten text only make the change harder to read."""
    if second[0].start - first[0].stop > 3:
        return False
    between = "".join(token.key[0] for token in old[first[0].stop : second[0].start])
    if "\n" in between:
        return False
    if not between.strip():
        return True
    return len(between) <= 3 and all(max(map(len, edit)) > 2 * len(between) for edit in (first, second))


class _Marker:
    """Gathers cuts and makes them at the end, since cutting a text node moves the offsets in it."""

    def __init__(self, block: Element) -> None:
        self._block = block
        self._cuts: dict[_Slot, list[tuple[int, int, Element]]] = defaultdict(list)
        self._wholes: list[tuple[Element, Element]] = []

    def mark(self, tokens: list[_Token], tag: str) -> list[Element]:
        marks = []
        for place, group in groupby(tokens, lambda token: token.place):
            run = list(group)
            marks.append(self._block.makeelement(tag))
            if isinstance(place, _Slot):
                self._cuts[place].append((run[0].start, run[-1].end, marks[-1]))
            else:
                self._wholes.append((place, marks[-1]))
        return marks

    def placeholder(self, tokens: list[_Token], before: int) -> Element:
        placeholder = self._block.makeelement(PLACEHOLDER)
        if not tokens:
            self._cuts[_Slot(self._block, False)].append((0, 0, placeholder))
            return placeholder
        at_end = before == len(tokens)
        token = tokens[before - at_end]
        if isinstance(token.place, _Slot):
            offset = token.end if at_end else token.start
            self._cuts[token.place].append((offset, offset, placeholder))
        elif at_end:
            self._cuts[_Slot(token.place, True)].append((0, 0, placeholder))
        else:
            self._wholes.append((token.place, placeholder))
        return placeholder

    def apply(self) -> None:
        for (element, is_tail), cuts in self._cuts.items():
            text = (element.tail if is_tail else element.text) or ""
            setattr(element, "tail" if is_tail else "text", None)
            stop = len(text)
            for start, end, mark in reversed(cuts):
                mark.text, mark.tail, stop = text[start:end], text[end:stop], start
                if is_tail:
                    element.addnext(mark)
                else:
                    element.insert(0, mark)
            setattr(element, "tail" if is_tail else "text", text[:stop])
        for element, mark in self._wholes:
            element.addprevious(mark)
            if mark.tag != PLACEHOLDER:
                mark.tail, element.tail = element.tail, None
                mark.append(element)


def mark_words(old_block: Element, new_block: Element) -> list[Removal] | None:
    """Put `<del>` in the old block and `<ins>` in the new. None if they read the same."""
    old, new = _visible_tokens(old_block), _visible_tokens(new_block)
    edits = _edits(old, new)
    if not edits:
        return None
    _show_changed_targets(old_block, new_block)
    old_marker, new_marker = _Marker(old_block), _Marker(new_block)
    removals = []
    for removed, added in edits:
        if removed:
            marks = old_marker.mark(old[removed.start : removed.stop], "del")
            removals.append(Removal(marks, new_marker.placeholder(new, added.start)))
        new_marker.mark(new[added.start : added.stop], "ins")
    old_marker.apply()
    new_marker.apply()
    return removals


def _show_changed_targets(old_block: Element, new_block: Element) -> None:
    """A link that reads the same but leads elsewhere gets `data-target`, which the style sheet prints."""
    old, new = (
        [(link, text_of(link), link_target(link)) for link in block.iter("a")]
        for block in (old_block, new_block)
    )
    for links, others in ((old, new), (new, old)):
        texts, kept = {text for _, text, _ in others}, {(text, target) for _, text, target in others}
        for link, text, target in links:
            if text in texts and (text, target) not in kept:
                link.set("data-target", target)


def mark_content(element: Element, tag: str) -> Element:
    mark = element.makeelement(tag)
    mark.text, element.text = element.text, None
    mark.extend(list(element))
    element.append(mark)
    return mark


def mark_whole(block: Element, tag: str) -> None:
    """Inside a row's cells and their paragraphs, which keeps the table's structure and style."""
    has_only_blocks = not (block.text or "").strip() and all(
        child.tag in BLOCK_TAGS and not is_formula(child) and not (child.tail or "").strip()
        for child in block
    )
    if block.tag == "tr" or has_only_blocks:
        for child in block:
            mark_whole(child, tag)
    else:
        mark_content(block, tag)


def copy_of_old(element: Element) -> Element:
    """For the merged page, where lines, ids and pairs are the new version's alone."""
    copy = deepcopy(element)
    copy.tail = None
    for each in copy.iter():
        for name in ("data-line", "data-source-path", "data-source-line", "data-pair", "id", "name"):
            each.attrib.pop(name, "")
    return copy


def bare_copy(element: Element) -> Element:
    """An empty element that looks the same."""
    copy = element.makeelement(element.tag)
    for name in ("class", "data-target"):
        if value := element.get(name):
            copy.set(name, value[:_ATTRIBUTE_KEPT])
    return copy


def _inline_ancestors(element: Element) -> Iterator[Element]:
    for ancestor in element.iterancestors():
        if ancestor.tag not in _STYLE_TAGS and ancestor.tag not in ("a", "span"):
            return
        if ancestor.get("class") == PLACEHOLDER_CLASS:  # a box, though it is a span
            return
        yield ancestor


def restore(removal: Removal) -> None:
    """Turn a placeholder into the removed words, styled as they were."""
    place = removal.placeholder
    for ancestor in list(_inline_ancestors(place)):
        if ancestor.text or place.getprevious() is not None:
            break
        ancestor.text, place.tail = place.tail, None
        ancestor.addprevious(place)
    around = {ancestor.tag for ancestor in _inline_ancestors(place)} - {"span"}
    place.tag = "del"
    copies: dict[Element, Element] = {}
    for mark in removal.marks:
        holder = place
        for ancestor in reversed(list(islice(_inline_ancestors(mark), _STYLES_KEPT))):
            if ancestor.tag not in around:
                if ancestor not in copies:
                    copies[ancestor] = bare_copy(ancestor)
                    holder.append(copies[ancestor])
                holder = copies[ancestor]
        words = copy_of_old(mark)
        words.tag = PLACEHOLDER  # dissolved with the others when the page is finished
        holder.append(words)
