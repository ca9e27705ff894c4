"""Anchoring, alignment and the diff on arbitrary text, and on long runs and deep nesting."""

from html import escape

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compare.anchoring import LineAnchor, LinePlacement, carry
from builder.compare.blocks import parse, text_of
from builder.compare.page_diff import diff
from builder.core.text import Source
from builder.engines.sanitise import sanitise
from tests.support.alignment import align_as_paddle as align

SIGNS = [
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\ufeff",
    "\u2028",
    "    ",
    "\t",
    "- **x** - ",
    "| x |",
    "====",
    "`",
    "值。",
]
SOURCES = st.lists(st.text(max_size=8) | st.sampled_from(SIGNS), max_size=25).map("".join)
TAGS = ["p", "h2", "pre", "ul", "li", "dl", "dd", "table", "tr", "td", "section", "div", "b", "code", "a"]
MARKUP = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), "<br>", "<hr>", '<img src="a">']
MARKUP += ['<dt class="sig">', '<span class="descname">', '<span class="math">', '<div class="math">']
MARKUP += ["<h2>参数</h2>", "<h2>put(x)</h2>", "<li>x (int) - 值</li>"]
PIECES = st.lists(st.text(max_size=8).map(escape) | st.sampled_from(MARKUP), max_size=30)


def line_count(text):
    return Source("", text).text.removesuffix("\n").count("\n") + 1


@given(SOURCES, SOURCES, SOURCES, st.data())
def test_an_anchor_in_any_text_lands_in_the_file_and_on_the_same_words(kept, before, after, data):
    old, new = before + kept, after + kept
    line, end_line = (data.draw(st.integers(-1, line_count(old) + 1)) for _ in range(2))
    quote = data.draw(st.text(max_size=3) | st.builds(old.__getitem__, st.slices(len(old))))
    whole, quoted = carry([LineAnchor(line, end_line), LineAnchor(line, end_line, quote)], old, new)
    for place in (whole, quoted):
        assert 1 <= place.line <= place.end_line <= line_count(new)

    def words(text, first, last):
        return "".join("".join(Source("", text).text.split("\n")[first - 1 : last]).split())

    if not whole.outdated:
        assert words(old, line, max(line, end_line)) in words(new, whole.line, whole.end_line)


def letters(html):
    return "".join(text_of(parse(html)).split())


@given(PIECES, PIECES, PIECES)
def test_any_two_pages_are_aligned_and_compared_with_their_text_whole(kept, one, other):
    pages = sanitise("".join(one + kept)), sanitise("".join(other + kept))
    aligned, compared = align(*pages, reorder_members=True), diff(*pages)
    for marked in (aligned, (compared.before, compared.after)):
        assert [sorted(letters(each)) for each in marked] == [sorted(letters(each)) for each in pages]
        left, right = (sorted(parse(each).xpath(".//@data-pair")) for each in marked)
        assert left == right == sorted(set(left))


SIZE = 30_000
SHAPES = {
    "one character": "a" * SIZE,
    "markup signs": "<" * (SIZE // 2) + "](" * (SIZE // 4),
    "identical lines": "the same line\n" * (SIZE // 14),
    "deep nesting": "".join(" " * depth + "- x\n" for depth in range(250)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_monotonous_page_is_carried_aligned_and_compared(shape):
    old, new = (f"{word}\n{SHAPES[shape]}\n{word}" for word in ("one", "other\nwords"))
    assert carry([LineAnchor(2, 2, "absent")], old, new) == [LinePlacement(3, 3, outdated=False)]
    pages = [f"<pre>{escape(text)}</pre>" for text in (old, new)]
    assert all("data-pair" in each for each in align(*pages))
    assert "other" in lxml.html.fromstring(diff(*pages).after).find(".//ins").text_content()
