import pytest

from builder.compare.anchoring import LineAnchor, LinePlacement, carry

TITLE = "选项\n====\n\n"


def before_the_mark(thread):
    return thread["source"][: thread["span"][0]]


@pytest.mark.parametrize(
    ("lines", "quote", "shown", "written"),
    [
        ("``x`` 的值，``y`` 的值。", "的值", "x 的值，y ", "``x`` 的值，``y`` "),
        ("甲的值，\n乙的值，丙的值。", "的值", "甲的值，\n乙的值，丙", "乙的值，丙"),
        ("see it, then *see* it", "see it", "see it, then ", "see it, then *"),
        (
            "a `site <https://a.invalid/site>`_ or site",
            "site",
            "a site or ",
            "a `site <https://a.invalid/site>`_ or ",
        ),
        ("好" * 60, "好好", "好" * 51, "好" * 51),
    ],
)
def test_a_selection_on_the_page_keeps_its_occurrence_in_the_source(world, lines, quote, shown, written):
    world.push(world.preview, {world.path: f"{TITLE}{lines}\n"})
    selection = {"path": world.path, "line": 4, "quote": quote, "prefix": shown}
    found = world.api("author", "POST", "/locate", selection).json()
    for prefix in (shown, found["prefix"]):
        assert before_the_mark(world.thread(found["line"], quote, prefix=prefix)) == written


def test_a_push_keeps_each_thread_on_its_own_phrase_and_outdates_the_one_whose_phrase_went(world):
    world.push(world.preview, {world.path: f"{TITLE}先读入甲的长度，再写出乙的长度。\n"})
    for prefix in ("先读入甲", "先读入甲的长度，再写出乙"):
        world.thread(4, "的长度", prefix=prefix)
    world.push(world.preview, {world.path: f"{TITLE}新的一段。\n\n首先读入甲的长度，再写出丙的长度。\n"})
    assert [*map(before_the_mark, world.threads())] == ["首先读入甲", "首先读入甲的长度，再写出丙"]
    for line, outdated in (
        ("先读入甲的长度，再写出乙的形状。", [False, True]),
        ("先读入甲的形状，再写出乙的长度。", [True, False]),
    ):
        world.push(world.preview, {world.path: f"{TITLE}{line}\n"})
        assert [each["outdated"] for each in world.threads()] == outdated


def test_the_second_phrase_is_followed_to_its_new_line():
    old = "Read the size of x, and write the size of y.\n"
    new = "Read the size of x,\nand write the size of y.\n"
    assert carry([LineAnchor(1, 1, "the size", "Read the size of x, and write ")], old, new) == [
        LinePlacement(2, 2, False)
    ]
