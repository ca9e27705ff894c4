"""Findings are followed to the base through the diff."""

import random

import pytest

from builder.lint import mark_new
from builder.lint.line_changes import Hunk, hunks_between, hunks_by_git, only_possible_hunk, scattered_hunks
from builder.sources.git import Repository

SLIP = "请您坐。\n\n"
ONE, TWO, THREE = "第一段写得很长很长。\n\n", "第二段也不短，没有毛病。\n\n", "最后是结尾的话。\n\n"


def new_lines(lint, base, head):
    return [each.line for each in mark_new(lint(head), head, lint(base), base) if each.new]


@pytest.mark.parametrize(
    ("base", "head", "new"),
    [
        # The same line again, above the one that was there.
        (ONE + TWO + SLIP, ONE + SLIP + TWO + SLIP, [3]),
        (SLIP + ONE + TWO + SLIP, SLIP + ONE + SLIP + TWO + SLIP, [5]),
        # One mended, and one like it made elsewhere.
        (SLIP + ONE + TWO, "请你坐。\n\n" + ONE + TWO + SLIP, [7]),
        (ONE + SLIP + TWO, ONE + "另写了一句完全不同的话给您。\n\n" + TWO, [3]),
        # An item added beside an edited one.
        ("- 甲：请您先坐。\n", "- 乙：请您喝茶。\n- 甲：请您先坐下。\n", [1]),
        # A paragraph that is only broken into lines anew, or indented.
        (
            "前面有很长很长的一句话，说完了之后，再请您坐下。\n",
            "前面有很长很长的一句话，说完了之后，\n再请您坐下。\n",
            [],
        ),
        (ONE + SLIP, ".. note::\n\n   " + ONE + "   " + SLIP, []),
        # A moved line is an added one.
        (SLIP + ONE + TWO + THREE, ONE + TWO + THREE + SLIP, [7]),
        (ONE + "请您坐。", ONE + SLIP + TWO, []),
    ],
)
def test_only_what_the_diff_adds_is_blamed(lint, base, head, new):
    assert new_lines(lint, base, head) == new


def test_of_two_alike_findings_on_an_edited_line_the_added_one_is_new(lint):
    base, head = "天色已经很晚了，请您早些休息。\n", "给您道个歉。天色已经很晚了，请您早些休息。\n"
    assert [each.new for each in mark_new(lint(head), head, lint(base), base)] == [True, False]


def test_pr_7002_is_blamed_for_the_four_lines_that_it_adds(lint, corpus):
    repository, path = Repository(corpus), "docs/api/paddle/Tensor_cn.rst"
    base, head = (repository.run("show", f"refs/pull/7002/head{end}:{path}").decode() for end in ("^", ""))
    marked = mark_new(lint(head, path), head, lint(base, path), base)
    # With no API source, every COPY-FROM is a finding too.
    lines = [each.line for each in marked if each.new and each.rule != "copy-from-unresolved"]
    assert lines == [442, 449, 457, 464]


def test_a_hunk_that_is_found_without_git_is_the_one_that_git_finds():
    chance, found = random.Random(7), 0

    def lines(most):
        return "".join(
            chance.choices(["\n", "\n", "a\n", "b\n", "  c\n", "d\r\n", "e"], k=chance.randint(0, most))
        )

    for _ in range(250):
        before, after = lines(5), lines(5)
        old, new = before + lines(3) + after, before + lines(3) + after
        if old != new and (hunk := only_possible_hunk(old, new)):
            found += 1
            assert [hunk] == list(hunks_by_git(old, new)), (old, new)
    assert found > 50


def test_scattered_edits_that_are_found_without_git_are_those_that_git_finds():
    chance, found = random.Random(7), 0

    def version(lines, name):
        edits = (f"{name} {chance.randrange(9)}\n" * chance.choice([0, 0, 1, 2, 2]) for _ in lines)
        return "".join(edit + line for edit, line in zip(edits, lines, strict=True))

    for _ in range(120):
        kept = chance.choices(["\n", "\n", "\n", "a\n", "  b\n"], k=chance.randint(1, 40))
        slipped = kept[chance.random() < 0.2 :] + chance.choice([[], [], ["\n"], ["c"]])
        old, new = version(kept, "old"), version(slipped, "new")
        if hunks := scattered_hunks(old, new):
            found += 1
            assert hunks == list(hunks_by_git(old, new)), (old, new)
    assert 40 < found < 120


def test_blank_lines_between_long_rewritten_runs_are_left_to_git():
    old = "".join(f"old {number}\n" * 5 + "\n" for number in range(9))
    new = old.replace("old", "new")
    assert list(hunks_between(old, new)) == list(hunks_by_git(old, new))


def test_the_diff_is_read_whatever_the_lines_look_like_and_however_git_is_set_up(monkeypatch, tmp_path):
    (tmp_path / ".gitconfig").write_text("[color]\nui = always\n[diff]\nexternal = false\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    kept = "".join(f"@@ -{number} +{number} @@\n" for number in range(20))
    hunks = hunks_between(f"-- a\n{kept}\\ end", f"++ b\n\0\n{kept}")
    assert list(hunks) == [Hunk(range(1), range(2)), Hunk(range(21, 22), range(22, 22))]
