"""Stale passages, found in real git histories."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compare import text_diff
from builder.compare.copy_edits import says_the_same
from builder.compare.passages import passages_of
from builder.core.text import Source
from builder.engines.cache import MemoryStore
from builder.pipeline.stale_pages import StalePages, file_pairs
from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources.git import Repository
from builder.sources.history import page_histories
from tests.support.repos import Repo

EN, ZH = "docs/en/index.md", "docs/zh_cn/index.md"
ENGLISH = """# Kettle

Run `pip install kettle` in a new folder.

The `boil` command waits 30 seconds for the water.

## Options

Pass `--quiet` to silence the [whistle](sounds.md).

```python
kettle.pour(cups=2)  # for two people
```
"""
CHINESE = """# 水壶

在新的文件夹中运行 `pip install kettle`。

`boil` 命令会等待水 30 秒。

## 选项

传入 `--quiet` 可以关闭[哨声](sounds.md)。

```python
kettle.pour(cups=2)  # 两人份
```
"""


class Story:
    def __init__(self, folder, files):
        self.repo, self.files = Repo(folder / "docs.git", files), dict(files)
        self.repository = Repository(self.repo.path)

    def commit(self, files, message="Edit"):
        self.files |= files
        return self.repo.commit("refs/heads/develop", files, message=message)

    def edit(self, *edits):
        """One commit, of edits that are each a path, a text and what replaces it."""
        files = {}
        for path, old, new in edits:
            text = files.get(path, self.files[path])
            assert old in text
            files[path] = text.replace(old, new)
        return self.commit(files)

    def stale(self, overlay=None, store=None):
        commit = self.repository.commit("develop")
        site = Site(self.repository.snapshot(commit).overlaid(overlay or {}), load_profile("sphinx"))
        pages = StalePages(site, self.repository, commit, store)
        return [each for found in pages.find(file_pairs(site)) for each in found]

    def summary(self):
        passages = (each.passage for each in self.stale())
        return [
            (each.kind, each.lines and each.lines[0], each.translation_lines and each.translation_lines[0])
            for each in passages
        ]


@pytest.fixture
def story(tmp_path):
    made = Story(tmp_path, {EN: ENGLISH, ZH: CHINESE})
    yield made
    made.repository.close()


LONGER = (EN, "for the water", "for the water and then switches off")
ADDED = (EN, "## Options", "Never leave an empty `Kettle` on a gas stove overnight.\n\n## Options")
QUIET = "Pass `--quiet` to silence the [whistle](sounds.md).\n\n"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (LONGER, ("edited", 5, 5)),
        ((EN, "30", "45"), ("edited", 5, 5)),
        ((EN, "30", "3.0"), ("edited", 5, 5)),
        ((EN, "command waits", "command never waits"), ("edited", 5, 5)),
        ((EN, "the water", "the waves"), ("edited", 5, 5)),
        ((EN, "--quiet", "--quite"), ("edited", 9, 9)),
        ((EN, "sounds.md", "noise.md"), ("edited", 9, 9)),
        ((EN, "cups=2", "cups=3"), ("edited", 11, 11)),
        ((EN, "Options", "Advanced settings"), ("edited", 7, 7)),
        (ADDED, ("added", 7, None)),
        ((EN, QUIET, ""), ("removed", None, 9)),
    ],
)
def test_a_change_of_meaning_makes_its_passage_stale(story, edit, expected):
    story.edit(edit)
    assert story.summary() == [expected]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("folder.", "folder!"),
        ("seconds for", "seconds\nfor"),
        ("a new folder", "a **new** Folder"),
        ("for the water", "for water"),
        ("silence", "silense"),
        ("waits", "will wait"),
        ("cups=2)", "\n    cups = 2,\n)"),
        ("\n", "\r\n"),
        ("# Kettle", "\ufeff# Kettle\n\n<!-- Keep this short. -->"),
        (
            QUIET + "```python\nkettle.pour(cups=2)  # for two people\n```\n",
            "```python\nkettle.pour(cups=2)  # for two people\n```\n\n" + QUIET,
        ),
    ],
)
def test_tidying_the_source_makes_nothing_stale(story, old, new):
    story.edit((EN, old, new))
    assert story.stale() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("秒。", "秒！"), (" 30 ", "３０"), ("等待", "**等待**"), ("新的文件夹", "一个空目录"), ("\n", "\r\n")],
)
def test_punctuation_or_work_on_another_passage_does_not_make_a_translation_current(story, old, new):
    commit = story.edit(LONGER)
    story.edit((ZH, old, new))
    [stale] = story.stale()
    assert stale.commit.id == commit
    assert [
        piece for piece in text_diff(stale.passage.before, stale.passage.after) if piece[0] != "same"
    ] == [("added", " and then switches off")]


def test_translating_a_change_later_or_at_once_or_undoing_it_leaves_nothing_stale(story):
    story.edit(LONGER, ADDED)
    assert len(story.stale()) == 2
    story.edit((ZH, "秒。", "秒，然后关闭。"))
    assert story.summary() == [("added", 7, None)]
    story.edit((ZH, "## 选项", "切勿把空的 `Kettle` 整夜放在煤气灶上。\n\n## 选项"))
    story.edit((EN, "new folder", "clean environment"), (ZH, "新的文件夹", "干净的环境"))
    story.edit((EN, "Options", "Flags and switches"))
    story.edit((EN, "Flags and switches", "Options"))
    assert story.stale() == []


UNRELATED = (ZH, "在新的文件夹中", "在一个空目录中")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([LONGER, ADDED], [("edited", 5, 5), ("added", 7, None)]),
        ([(EN, QUIET, "")], [("removed", None, 9)]),
        ([(EN, "to silence", "to turn off")], []),
        ([(EN, "seconds for the water.", "seconds.\n\nFor the water.")], []),
        ([LONGER, (EN, "new folder", "clean directory")], []),
    ],
)
def test_work_on_another_passage_in_the_same_commit_hides_only_polish(story, edits, expected):
    story.edit(*edits, UNRELATED)
    assert story.summary() == expected


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("It will be supported.", "It is supported.", False),
        ("It will also support tea.", "It also supports tea.", False),
        ("It will be removed.", "It has been removed.", False),
        ("It is in [0, 1].", "It is in [0, 1).", False),
        ("Its range is [0, 1].", "Its range is (0,1).", False),
        ("It is ≥ 0.", "It is ≤ 0.", False),
        ("It will be returned.", "It is returned.", True),
        ("Pass [2, 3].", "Pass (2, 3).", True),
        ("Its range is [0,1).", "Its range is ［0， 1）.", True),
        ("Add motion blue.", "Add motion blur.", True),
    ],
)
def test_a_tense_or_a_mark_counts_only_where_it_has_a_meaning(old, new, is_same):
    assert says_the_same(*(passages_of(Source("a.md", text))[0] for text in (old, new))) is is_same


@pytest.mark.parametrize(("interval", "expected"), [("[0, 1]", [("edited", 1, 1)]), ("[0，1）", [])])
def test_an_interval_that_is_opened_is_stale_unless_the_translation_had_it_so(tmp_path, interval, expected):
    story = Story(tmp_path, {EN: "The `rate` is in [0, 1].\n", ZH: f"`rate` 在 {interval} 内。\n"})
    story.edit((EN, "1]", "1)"))
    assert story.summary() == expected


def test_a_reworded_translation_that_keeps_the_old_number_is_still_stale(story):
    story.edit((EN, "30", "45"))
    story.edit((ZH, "会等待水", "最多等待"))
    assert story.summary() == [("edited", 5, 5)]
    story.edit((ZH, "30", "45"))
    assert story.stale() == []


def test_a_source_that_catches_up_with_its_translation_is_not_ahead_of_it(tmp_path):
    story = Story(tmp_path, {EN: "# Kettle\n\nComing soon.\n", ZH: CHINESE})
    story.commit({EN: ENGLISH.replace(*ADDED[1:])})
    story.edit((ZH, "30", "45"))
    story.edit((EN, "30", "45"))
    assert story.stale() == []


def test_a_commit_that_says_it_fixes_typos_counts_only_for_numbers_names_and_links(story):
    story.commit({EN: ENGLISH.replace("new folder", "fresh folder").replace("30", "45")}, "Fix typos (#12)")
    assert story.summary() == [("edited", 5, 5)]
    story.commit({EN: story.files[EN].replace(*ADDED[1:])}, "Add warnings about gas")
    assert story.summary() == [("edited", 5, 5), ("added", 7, None)]


def test_a_section_that_is_added_along_with_a_fix_of_typos_is_stale(story):
    story.commit({EN: f"{ENGLISH}\n## Gas\n\nNever leave it on a stove.\n"}, "Warn about gas and fix a typo")
    assert story.summary() == [("added", 15, None)]


def test_a_source_that_was_translated_from_the_other_page_may_be_polished_but_not_extended(tmp_path):
    story = Story(tmp_path, {ZH: CHINESE})
    story.commit({EN: ENGLISH})
    story.edit((EN, "new folder", "fresh directory"), LONGER)
    assert story.summary() == [("edited", 5, 5)]


def test_spaces_around_chinese_in_a_listing_change_nothing():
    listing = "标题\n====\n\n::\n\n   pip install 包的whl名  #安装Kettle包\n"
    spaced = listing.replace("whl", " whl ").replace("Kettle", " Kettle ")
    assert says_the_same(*(passages_of(Source("a.rst", text))[1] for text in (listing, spaced)))


def test_history_is_followed_through_a_rename_and_a_merge(story):
    base = story.repo.git("rev-parse", "develop")
    longer = ENGLISH.replace(*LONGER[1:])
    side = story.repo.commit("refs/heads/side", {EN: longer}, parents=[base])
    story.edit((ZH, "水壶", "电水壶"))
    merge = story.repo.commit("refs/heads/develop", {EN: longer}, parents=["develop", side])
    moved = {"docs/en/start.md": longer, "docs/zh_cn/start.md": story.files[ZH], EN: None, ZH: None}
    story.commit(moved)
    head = story.commit({EN: "# Home\n", ZH: "# 首页\n"} | {f"docs/en/{n}.md": f"# {n}\n" for n in range(4)})
    assert [each.commit.id for each in story.stale()] == [merge]
    few = page_histories(story.repository, head, ["docs/en/start.md", EN])
    many = page_histories(story.repository, head, list(story.repository.snapshot(head).files))
    for histories in (few, many):
        assert [each.path for each in histories["docs/en/start.md"]] == [EN, EN, "docs/en/start.md"]
        assert [each.commit.id for each in histories[EN]] == [head]


def test_text_that_is_not_committed_is_the_newest_version(story):
    store = MemoryStore()
    [stale] = story.stale({EN: ENGLISH.replace("30", "45").encode()}, store)
    assert (stale.commit.id, stale.passage.lines) == ("", (5, 5))
    story.edit((EN, "30", "45"))
    assert story.stale(store=store)[0].commit.id
    assert story.stale({ZH: CHINESE.replace("30", "45").encode()}, store) == []


def test_a_version_that_cannot_be_read_is_passed_over(story):
    story.commit({EN: b"\xff\xfe"})
    assert story.stale() == []
    story.commit({EN: ENGLISH.replace("30", "45")})
    assert story.summary() == [("edited", 5, 5)]


def notebook(text):
    return json.dumps(
        {"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}], "metadata": {}}, indent=1
    )


def test_suffixed_rst_pages_and_notebooks(tmp_path):
    table = "{}\n======\n\n.. csv-table::\n\n   ``boil``, {}\n   ``pour``, {}\n"
    files = {
        "docs/index_en.rst": table.format("Kettle", "heats to 90", "fills a cup"),
        "docs/index_cn.rst": table.format("水壶", "加热到 90", "倒满一杯"),
        "docs/tour_en.ipynb": notebook(ENGLISH),
        "docs/tour_cn.ipynb": notebook(CHINESE),
    }
    story = Story(tmp_path, files)
    story.edit(("docs/index_en.rst", "90", "95"), ("docs/tour_en.ipynb", "30", "45"))
    assert story.summary() == [("edited", 6, 6), ("edited", 10, 10)]


@given(st.text("ab 中.\n"), st.text("ab 中.\n"))
def test_a_text_diff_holds_both_texts(before, after):
    pieces = text_diff(before, after)
    assert "".join(text for kind, text in pieces if kind != "added") == before
    assert "".join(text for kind, text in pieces if kind != "removed") == after
