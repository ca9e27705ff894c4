import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compare.anchoring import MOST_LINES, LineAnchor, LinePlacement, carry

DROPPED = "超出边界的元素不参与计算。"
OPTIONS = f"用法\n====\n\n- **low** - {DROPPED}\n- **high** - {DROPPED}\n"


def place(old, new, line, quote="", end_line=None):
    return carry([LineAnchor(line, end_line or line, quote)], old, new)[0]


def on(line, end_line=None):
    return LinePlacement(line, end_line or line, outdated=False)


def outdated_at(line, end_line=None):
    return LinePlacement(line, end_line or line, outdated=True)


def test_a_comment_follows_its_line_down_the_page():
    assert place(OPTIONS, "前言\n\n" + OPTIONS, 5, DROPPED) == on(7)


@pytest.mark.parametrize("quote", [DROPPED, ""])
@pytest.mark.parametrize(
    "rest",
    [
        f"- **high** - {DROPPED}\n",
        f"- **high** (int) - {DROPPED}\n",
        f"- **high** - {DROPPED}\n- **mid** - {DROPPED}\n",
    ],
)
def test_a_comment_on_rewritten_text_does_not_slip_to_its_look_alike(quote, rest):
    assert place(OPTIONS, "用法\n====\n\n- **low** - 取下界。\n" + rest, 4, quote) == outdated_at(4)


def test_a_comment_does_not_slip_to_a_new_parameter_with_its_old_sentence():
    old = f"用法\n\n- **low** - {DROPPED}\n"
    assert place(old, f"用法\n\n- **low** - 取下界。\n- **high** - {DROPPED}\n", 3, DROPPED) == outdated_at(3)
    assert place(old, f"用法\n\n- **high** - {DROPPED}\n", 3, DROPPED) == outdated_at(3)


def test_a_comment_does_not_slip_to_the_same_line_under_another_parameter():
    old = "- **low** - The floor.\n  Default: None.\n"
    new = "- **low** - The floor.\n  Default: 0.\n- **high** - The ceiling.\n  Default: None.\n"
    assert place(old, new, 2, "Default: None.").outdated


def test_identical_lines_are_told_apart_by_their_edited_neighbours():
    old = "open(path)\nReturns nothing.\nclose(handle)\nReturns nothing.\nThe end\n"
    new = "open(path, mode)\nReturns a handle.\nclose(handle, force)\nReturns nothing.\nThe end.\n"
    assert carry([LineAnchor(2, 2), LineAnchor(4, 4)], old, new) == [outdated_at(2), on(4)]


def test_a_comment_on_a_deleted_line_shows_what_came_next():
    assert place(OPTIONS, OPTIONS.replace(f"- **low** - {DROPPED}\n", ""), 4, DROPPED) == outdated_at(4)


def test_a_quote_outlives_an_edit_elsewhere_on_its_line_but_a_whole_line_does_not():
    new = OPTIONS.replace("**low**", "**low** (int)")
    assert place(OPTIONS, new, 4, DROPPED) == on(4)
    assert place(OPTIONS, new, 4) == outdated_at(4)


@pytest.mark.parametrize(
    "source",
    [
        "Set ``axis`` as **the** `guide <https://example.org/a>`_ says",
        "Set `axis` as **the** [guide](https://example.org/a) says",
        "Set :attr:`axis` as *the* guide says",
    ],
)
def test_a_quote_of_rendered_text_is_found_in_its_markup(source):
    quote = "axis as the guide says"
    assert place(f"{source}, twice.\n", f"Title\n\n{source}, once.\n", 1, quote) == on(3)
    assert place(f"{source}.\n", f"{source.replace('says', 'asks')}.\n", 1, quote) == outdated_at(1)


def test_a_quote_is_followed_when_its_paragraph_is_wrapped_anew():
    old = "标题\n\n每一行先按长度排序，然后\n再把相邻的两行合并成一行。\n"
    new = "标题\n\n每一行先按\n长度排序，\n然后再把相邻的\n两行合并成一行。\n"
    assert place(old, new, 3, "然后再把相邻", end_line=4) == on(3, 6)
    assert place(old, new.replace("标题", "题目"), 3, "按长度") == on(3, 4)
    assert place(old, new, 3, end_line=4) == on(3, 6)


def test_a_quote_further_down_its_paragraph_than_the_anchor_is_still_watched():
    old = "The first line,\nand the second line.\n"
    assert place(old, "Title\n\n" + old, 1, "second") == on(3)
    assert place(old, old.replace("second", "last"), 1, "second") == outdated_at(1)


def test_comments_move_with_parameters_that_swap_places():
    first, second = "- **alpha** (float) - A factor.\n", "- **beta** (float) - A factor.\n"
    assert carry([LineAnchor(1, 1), LineAnchor(2, 2)], first + second, second + first) == [on(2), on(1)]


def test_line_endings_a_byte_order_mark_and_indentation_outdate_nothing():
    new = "\ufeff" + OPTIONS.replace("- **", "\t- **").replace("\n", "\r\n")
    assert place(OPTIONS, new, 4, DROPPED) == on(4)


def test_an_anchor_outside_the_file_or_in_an_emptied_one_is_outdated():
    assert place(OPTIONS, OPTIONS, 99) == outdated_at(5)
    assert place(OPTIONS, "", 4, DROPPED) == outdated_at(1)


def test_a_huge_file_of_repeated_lines_is_carried():
    old = "".join(f"row {number % 7}\n" for number in range(30_000))
    assert place(old, f"first\n{old}last\n", 20_000) == on(20_001)


def test_past_the_limit_of_lines_only_comments_around_the_change_stay():
    middle = "x\n" * MOST_LINES
    old, new = f"top\nold\n{middle}old\nend\n", f"top\nnew\nmore\n{middle}new\nend\n"
    end = MOST_LINES + 4
    anchors = [LineAnchor(line, line) for line in (1, 50, end, end + 1)]
    assert carry(anchors, old, new) == [on(1), outdated_at(2), on(end + 1), outdated_at(2)]


def test_the_reported_faults_of_serial_ids_and_look_alikes(faults):
    def versions(number):
        paths = next(faults.glob(f"{number}-*")), faults / "companions" / f"{number}-next.rst"
        return [path.read_text() for path in paths]

    assert place(*versions(24), 7, "再解压") == on(12)
    old, new = versions(27)
    assert place(old, new, 4, old.splitlines()[3].rpartition(" ")[2]) == outdated_at(4)


LINES = st.lists(
    st.sampled_from(["", "a b", "  a b", "- **x** - 值", "- **y** - 值", "a long line of text"]), min_size=1
)


@given(LINES, LINES, st.sampled_from(["", "值", "a"]), st.integers(0, 2))
def test_placements_lie_in_the_file_and_an_untouched_file_moves_nothing(old, new, quote, span):
    old_text, new_text = ("\n".join(lines) + "\n" for lines in (old, new))
    anchors = [LineAnchor(line, line + span, quote) for line in range(1, len(old) + 1 - span)]
    assert carry(anchors, old_text, old_text) == [on(anchor.line, anchor.end_line) for anchor in anchors]
    for placement in carry(anchors, old_text, new_text):
        assert 1 <= placement.line <= placement.end_line <= len(new)


def test_a_short_quote_does_not_stay_on_a_rewritten_line_that_happens_to_hold_it():
    old = "Title\n\n    out = legacy.layers.fold_rows(input=[x, y])\n"
    assert place(old, "Title\n\nCOPY-FROM: demo.static.fold_rows\n", 3, "fold_rows") == outdated_at(3)
    assert place(old, old.replace("[x, y]", "[x, y, z]"), 3, "fold_rows") == on(3)
    assert place("- check id: tabs\n", "- check id: line-ends\n", 1, "check id") == outdated_at(1)


def test_a_comment_on_a_stock_phrase_does_not_pass_to_the_line_that_replaced_its_own():
    line = "{:.<60}(there were no files to check)\n".format
    old, new = line("Trailing spaces") + line("Tabs"), line("isort") + line("Tabs")
    assert place(old, new, 1, "there were no files to check") == outdated_at(1)


def test_a_comment_on_a_table_row_does_not_pass_to_the_row_that_took_its_number():
    row = "| 7 | [demo.{0}](https://example.org/stable/{0}.html) | Only the names differ |\n".format
    assert place(row("sum"), row("min"), 1, "Only the names differ") == outdated_at(1)
