"""Inserting something numbered marks it and the numbers that shift, and nothing else."""

import pytest

from builder.compare.page_diff import diff
from tests.support.sites import parsed

OLD, NEW = ["甲甲", "乙乙", "丙丙"], "新"


def each(pattern, words):
    return "".join(pattern.format(word, ord(word[0])) for word in words)


PAGES = {
    "footnotes.rst": lambda words: each("句{} [#]_ 。\n\n", words) + each(".. [#] 注{}。\n", words),
    "symbols.rst": lambda words: each("{} [*]_\n\n", words) + each(".. [*] {}\n", words),
    "twice.rst": lambda words: each("{0} [#n{1}]_ [#n{1}]_\n\n", words) + each(".. [#n{1}] {0}\n", words),
    "footnotes.md": lambda words: each("句{}[^n{}]。\n\n", words) + each("[^n{1}]: 注{0}。\n", words),
    "equations.rst": lambda words: each(".. math:: {}\n   :label: e{}\n\n", words),
    "sections.rst": lambda words: ".. sectnum::\n\n.. contents::\n\n" + each("{0}\n====\n\n文{0}\n\n", words),
    "terms.rst": lambda words: (
        ".. glossary::\n\n" + each("   {0}\n      释{0}\n\n", words) + each(":term:`{}`\n\n", words)
    ),
}


@pytest.mark.parametrize("name", PAGES)
def test_unchanged_text_is_not_marked_when_its_number_shifts(html_of, name):
    old, new = (html_of(PAGES[name](words), name) for words in (OLD, [NEW, *OLD]))
    for marked in (diff(old, new), diff(new, old)):
        marks = "".join(mark.text_content() for mark in parsed(marked.inline).iter("ins", "del"))
        assert NEW in marks
        assert not set("".join(OLD)) & set(marks), marks


def test_a_shifted_number_and_an_edited_footnote_are_marked(html_of):
    old = html_of("甲 [#]_\n\n.. [#] 这条注释很长。\n")
    new = html_of("新 [#]_\n\n甲 [#]_\n\n.. [#] 另一句话\n.. [#] 这条注释很短。\n")
    assert [mark.text_content() for mark in parsed(diff(old, new).inline).iter("del")] == ["1", "1", "长"]


@pytest.mark.parametrize("case", ["76-footnote-inserted-diff", "91-md-footnote-inserted-diff"])
def test_the_reported_footnote_cases(html_of, faults, case):
    files = (next((faults / "second-set" / case).glob(f"{at}docs/notes_cn.*")) for at in ("before/", ""))
    inline = parsed(diff(*(html_of(file.read_text(), file.name) for file in files)).inline)
    marks = "".join(mark.text_content() for mark in inline.iter("ins", "del"))
    assert "新的注释" in marks
    assert "盘上" not in marks


def test_shifted_numbers_are_no_changes_beside_the_one_that_shifts_them(html_of):
    def page(*names):
        formulas = "".join(
            f"{each} 见 :eq:`{each}` 。\n\n.. math:: {each * 9}\n   :label: {each}\n\n" for each in names
        )
        return html_of(formulas)

    marked = diff(page("a", "b"), page("z", "a", "b"))
    assert marked.changes == 1
    assert len(parsed(marked.inline).xpath("//*[@data-changed][@data-renumbered]")) == 4
    assert diff(page("a"), page("a").replace("(1)", "(2)")).changes == 2


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        ('<h{0}><span class="section-number">1.{0}. </span>Cones</h{0}>', 2, 3),
        ('<p>As shown <a class="footnote-reference brackets" href="#id{0}">[{0}]</a>.</p>', 1, 2),
        ('<pre><span class="linenos">{0}</span>fire()</pre>', 10, 42),
        ('<p>See <a class="reference internal" href="#equation-solver">Release {0}</a>.</p>', 1, 2),
    ],
)
def test_a_number_that_the_author_edits_is_a_change(markup, old, new):
    assert diff(f"<p>Teh kiln</p>{markup.format(old)}", f"<p>The kiln</p>{markup.format(new)}").changes == 2
