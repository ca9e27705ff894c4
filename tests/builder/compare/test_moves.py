import pytest

from builder.compare.anchoring import LineAnchor, LinePlacement, carry

PAGE = (
    "# Start\n\nInstall it first.\n\n{}## Options\n\nThere are two of them.\n\n## End\n\nThat is all.\n\n{}"
)
PARAGRAPH = "The cache is kept on disk, and is shared\nby every worker of one machine.\n\n"


def place(edited, line, quote="", paragraph=PARAGRAPH):
    [placement] = carry([LineAnchor(line, line, quote)], PAGE.format(paragraph, ""), PAGE.format("", edited))
    return placement


@pytest.mark.parametrize(
    ("edited", "line"),
    [
        (PARAGRAPH.replace("kept", "always kept"), 13),
        ("The cache is always kept\non disk, and is shared by every worker of a machine.\n", 14),
    ],
)
def test_a_comment_goes_with_a_paragraph_that_is_moved_and_edited(edited, line):
    assert place(edited, 5, "is shared") == LinePlacement(line, line, outdated=False)
    whole = place(edited, 5)
    assert (whole.line >= 13, whole.outdated) == (True, True)


def test_a_comment_whose_words_were_edited_away_is_outdated_beside_the_moved_paragraph():
    assert place(PARAGRAPH.replace("on disk", "in memory"), 5, "on disk") == LinePlacement(
        13, 13, outdated=True
    )


def test_a_comment_goes_with_one_item_of_a_list():
    item = "- 缓存保存在磁盘上，由同一台机器的所有进程共用。\n"
    moved = "- 另一项。\n" + item.replace("所有", "全部")
    assert place(moved, 5, "保存在磁盘上", f"{item}\n") == LinePlacement(14, 14, outdated=False)


def test_a_comment_goes_neither_to_one_of_two_look_alikes_nor_to_another_parameter():
    twins = PARAGRAPH.replace("cache", "index") + PARAGRAPH.replace("cache", "queue")
    assert place(twins, 5, "is shared").outdated
    low = "- **low** - Values outside the range are dropped.\n\n"
    assert place(low.replace("low", "high"), 5, "are dropped", low).outdated
