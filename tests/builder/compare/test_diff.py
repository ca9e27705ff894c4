import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compare.page_diff import diff
from builder.engines.sanitise import sanitise


def tree(html):
    return lxml.html.fragment_fromstring(html, "div")


def texts(html, path):
    return [each.text_content().strip() for each in tree(html).xpath(path)]


def marked(result):
    """The removed and the added words, which the merged page and the two sides must agree on."""
    removed, added = texts(result.inline, ".//del"), texts(result.inline, ".//ins")
    for words, side, tag in ((removed, result.before, ".//del"), (added, result.after, ".//ins")):
        assert "".join("".join(words).split()) == "".join("".join(texts(side, tag)).split())
    return removed, added


def test_english_is_marked_by_word_and_chinese_by_character():
    assert marked(diff("<p>Waits five seconds.</p>", "<p>Waits five minutes.</p>")) == (
        ["seconds"],
        ["minutes"],
    )
    assert marked(diff("<p>输入的张量 float32</p>", "<p>输出的张量 float64</p>")) == (
        ["入", "float32"],
        ["出", "float64"],
    )


def test_a_rewritten_phrase_is_one_mark_and_not_confetti():
    result = diff(
        "<p>It is a very old tool, kept for scripts.</p>", "<p>It is our newest helper, kept for scripts.</p>"
    )
    assert marked(result) == (["a very old tool"], ["our newest helper"])


def test_wrapping_the_source_anew_or_shifting_its_lines_changes_nothing(html_of):
    before, after = (
        html_of("Title\n=====\n\nOne two\nthree ``a b``.\n"),
        html_of("\nTitle\n=====\n\nOne\ntwo three ``a\nb``.\n"),
    )
    assert diff(before, after).changes == 0


def test_only_the_changed_word_of_highlighted_code_is_marked(html_of):
    page = ".. code-block:: python\n\n    x = ones([2, 3])\n    y = x.sum(axis={})\n    print(y)\n".format
    result = diff(html_of(page(0)), html_of(page(1)))
    assert marked(result) == (["0"], ["1"])
    assert texts(result.inline, ".//pre") == ["x = ones([2, 3])\ny = x.sum(axis=01)\nprint(y)"]


def table(*rows):
    lines = ["|".join(["", *row, ""]) for row in (rows[0], ["-"] * len(rows[0]), *rows[1:])]
    return "\n".join(lines) + "\n"


def test_a_table_is_marked_by_cell_and_its_other_rows_not_at_all(html_of):
    before = table(["名", "值"], ["alpha", "旧的"], ["beta", "2"], ["gamma", "3"])
    after = table(["名", "值"], ["alpha", "新的"], ["gamma", "3"])
    result = diff(html_of(before, "a.md"), html_of(after, "a.md"))
    assert marked(result) == (["旧", "beta", "2"], ["新"])
    assert [row.get("data-changed") for row in tree(result.inline).iter("tr")] == [
        None,
        "edited",
        "removed",
        None,
    ]


def test_a_removed_column_is_shown_in_its_place(html_of):
    before, after = (
        table(["name", "no", "value"], ["alpha", "1", "first"]),
        table(["name", "value"], ["alpha", "first"]),
    )
    result = diff(html_of(before, "a.md"), html_of(after, "a.md"))
    assert marked(result) == (["no", "1"], [])
    assert texts(result.inline, ".//td") == ["alpha", "1", "first"]


@pytest.mark.parametrize("page", [".. math::\n\n    y = x^{}\n", "So :math:`y = x^{}` holds.\n"])
def test_a_changed_formula_shows_both_versions_with_their_tex_whole(html_of, page):
    inline = tree(diff(html_of(page.format(2)), html_of(page.format(3))).inline)
    old, new = inline.find_class("math")
    assert (old.getparent().tag, new.getparent().tag) == ("del", "ins")
    assert "y = x^2" in old.text
    assert "y = x^3" in new.text


def test_a_changed_picture_shows_both_versions():
    result = diff('<img src="/_files/aa/plot.png">', '<img src="/_files/bb/plot.png">')
    assert tree(result.inline).xpath(".//del/img/@src") == ["/_files/aa/plot.png"]
    assert tree(result.inline).xpath(".//ins/img/@src") == ["/_files/bb/plot.png"]
    assert result.changes == 1


def test_a_picture_that_is_missing_or_not_loaded_still_counts():
    stand_in = '<span class="missing-picture" title="{}"></span>'.format
    result = diff(stand_in("a.png"), stand_in("b.png"))
    assert tree(result.inline).xpath(".//del//@title | .//ins//@title") == ["a.png", "b.png"]


def test_moving_a_hidden_break_between_chinese_lines_changes_nothing():
    wrapped = '<p>{}<span class="soft-break">\n</span>{}</p>'.format
    assert diff(wrapped("一句话", "分两行"), wrapped("一句", "话分两行")).changes == 0


def test_a_changed_link_target_is_shown_but_another_revisions_prefix_is_no_change():
    link = '<p>See <a href="/demo/{}/documentation/docs/zh/{}.html">this</a>.</p>'.format
    assert diff(link("develop", "abs"), link("preview-pr-7", "abs")).changes == 0
    result = diff(link("develop", "abs"), link("preview-pr-7", "sign"))
    assert tree(result.inline).xpath(".//a/@data-target") == ["zh/abs.html", "zh/sign.html"]


def test_a_word_that_becomes_code_is_marked():
    result = diff("<p>Set axis to zero.</p>", "<p>Set <code>axis</code> to zero.</p>")
    assert marked(result) == (["axis"], ["axis"])
    assert not tree(result.inline).xpath(".//code//del")


def test_the_same_words_in_another_frame_are_restyled(html_of):
    result = diff(html_of("Mind the gap.\n"), html_of("- Mind the gap.\n"))
    assert texts(result.after, ".//*[@data-changed='restyled']") == ["Mind the gap."]
    assert marked(result) == ([], [])


def test_a_removed_section_returns_in_its_place_without_lines_or_ids(html_of):
    sections = [f"{title}\n----\n\n- {title}的说明\n\n" for title in ("准备", "配置", "运行")]
    before, after = (
        html_of("手册\n====\n\n" + "".join(sections)),
        html_of("手册\n====\n\n" + sections[0] + sections[2]),
    )
    result = diff(before, after)
    assert texts(result.inline, "./section/section/h2") == ["准备", "配置", "运行"]
    for name in ("data-line", "id"):
        assert tree(result.inline).xpath(f".//@{name}") == tree(after).xpath(f".//@{name}")
    assert result.changes == 1


def test_removed_blocks_keep_their_order_when_sections_merge_and_lists_join():
    before = "<section><ul><li>one</li></ul></section><section><p>gone</p></section><ul><li>two</li></ul>"
    result = diff(before, "<section><ul><li>one</li><li>two</li></ul></section>")
    assert texts(result.inline, ".//li") == ["one", "gone", "two"]


def test_either_side_may_be_empty():
    assert marked(diff("", "<p>新</p>")) == ([], ["新"])
    assert marked(diff("<p>旧</p>", "")) == (["旧"], [])
    assert diff("", "").changes == 0


def test_markup_and_control_characters_in_text_stay_text():
    result = diff("<p>a \x1b &lt;b&gt; c</p>", "<p>a \x1b &lt;script&gt; c</p>")
    assert marked(result) == (["b"], ["script"])
    assert "<script" not in result.inline


def test_a_huge_block_is_replaced_whole():
    result = diff(f"<p>{'字词' * 300_000}甲</p>", f"<p>{'字词' * 300_000}乙</p>")
    assert [len(words[0]) for words in marked(result)] == [600_001, 600_001]


def test_pages_nested_too_deeply_are_compared_whole():
    page = ('<div data-line="1">' * 3000 + "{}" + "</div>" * 3000).format
    result = diff(page("old"), page("new"))
    assert result.changes == 1
    assert result.inline.index("old") < result.inline.index("data-line") < result.inline.index("new")
    assert diff(page("same"), page("same")).changes == 0


def test_the_reported_fault_of_serial_ids_marks_only_the_new_section(faults, html_of):
    pages = next(faults.glob("24-*")), faults / "companions/24-next.rst"
    result = diff(*(html_of(path.read_text()) for path in pages))
    assert marked(result) == ([], pages[1].read_text().splitlines()[3:7:3])


def test_the_reported_fault_of_an_untouched_table_marks_one_word(faults, html_of):
    pages = next(faults.glob("26-*")), faults / "companions/26-next.rst"
    result = diff(*(html_of(path.read_text()) for path in pages))
    assert marked(result) == (["seconds"], ["minutes"])
    assert len(tree(result.inline).xpath(".//*[@data-changed]")) == 1


WORDS = st.sampled_from(
    ["one ", "two ", "甲", "乙", "&lt;", "<br>", '<img src="a">', '<span class="math">x</span>']
)
INLINE = st.lists(
    WORDS | st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "code", "a"]), WORDS), max_size=5
).map("".join)
FRAMES = ["<ul><li>{}</li><li>{}</li></ul>", "<section>{}{}</section>", "<dl><dt>甲</dt><dd>{}</dd></dl>{}"]
FRAMES += ["<table><tbody><tr><td>{}</td><td>{}</td></tr></tbody></table>"]
PAGES = st.recursive(
    INLINE | st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["p", "h2", "pre"]), INLINE),
    lambda inner: st.builds(str.format, st.sampled_from(FRAMES), inner, inner),
    max_leaves=8,
).map(sanitise)


def letters(html, without="nothing"):
    return "".join("".join(tree(html).xpath(f".//text()[not(ancestor::{without})]")).split())


@given(PAGES, PAGES)
def test_no_text_is_lost_or_invented(before, after):
    result = diff(before, after)
    assert letters(result.before) == letters(before)
    assert letters(result.after) == letters(result.inline, without="del") == letters(after)
    assert letters(result.before, without="del") == letters(result.after, without="ins")
    assert sorted(letters(result.inline, without="ins")) == sorted(letters(before))
    assert diff(after, after).changes == 0
