"""Which edits of one passage make its translation stale."""

import pytest

from builder.compare.copy_edits import only_tidies
from builder.compare.passages import passages_of
from builder.compare.staleness import stale_passages
from builder.core.text import Source
from builder.languages import ENGLISH as IN_ENGLISH
from builder.languages import Language

EN, ZH = "docs/en/index", "docs/zh_cn/index"


def kinds(english, chinese, *commits, tidying=(), suffix=".md"):
    """What is stale after commits. Each has edits: a path, a text and what replaces it."""
    texts = {EN: f"# Kettle\n\n{english}\n\n## `boil`\n", ZH: f"# 水壶\n\n{chinese}\n\n## `boil`\n"}
    versions = {path: [(0, passages_of(Source(path + suffix, text)))] for path, text in texts.items()}
    for order, edits in enumerate(commits, 1):
        for path, old, new in edits:
            assert old in texts[path]
            texts[path] = texts[path].replace(old, new)
        for path in {path for path, _, _ in edits}:
            versions[path].append((order, passages_of(Source(path + suffix, texts[path]))))
    found = stale_passages(versions[EN], versions[ZH], (IN_ENGLISH, Language.of("zh")), tidying)
    return [each.kind for each in found]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<https://old.org/simple>", "<https://new.org/simple>"),
        ("[it](a/README.md)", "[it](b/README.md)"),
        ("[it](os.html)", "[it](io.html)"),
        ("[it](https://a.org/v1/guide.html)", "[it](https://a.org/v2/guide.html)"),
        ("[it](https://a.org/x.py#L8)", "[it](https://a.org/x.py#L20)"),
        ("`h * w`", "`h / w`"),
        ("$h - w$", "$h * w$"),
        ("`~/kettle/cache`", "`~/.kettle/cache`"),
        ("`-quiet`", "`--quiet`"),
        ("`--quiet`", "`-quiet`"),
        ("`a[0]`", "`a(0)`"),
        ("`,`", "`;`"),
        ("`a == b`", "`a != b`"),
        ("x > 0", "x < 0"),
        ("[0, 1]", "[0, 1)"),
        ("1.5", "15"),
    ],
)
def test_a_replaced_link_literal_or_sign_is_stale_until_the_translation_follows(old, new):
    pages, edit = (f"Use {old} here.", f"这里使用 {old} 即可。"), (EN, old, new)
    assert kinds(*pages, [edit]) == ["edited"]
    assert kinds(*pages, [edit], [(ZH, "即可。", "即可！")]) == ["edited"]
    assert kinds(*pages, [edit], [(ZH, old, new)]) == []
    assert kinds(*pages, [edit, (ZH, old, new)]) == []
    assert kinds(*pages, [(ZH, old, new)], [edit]) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<http://a.org/x>", "<https://www.a.org/x/>"),
        ("[it](guide/a.md)", "[it](../en/guide/a.html)"),
        ("[it](guide/)", "[it](./guide/index.html)"),
        ("[it](a.md#setup)", "[it](a.md#set-up)"),
        ("[it](../guide/a.md)", "[it](https://a.org/en/latest/guide/a.html)"),
        ("[it](https://a.org/zh_CN/a.html)", "[it](https://a.org/en-us/a.html)"),
        ("![it](img/flow.png)", "![it](img/en/flow_en.png)"),
        ("`h*w`", "`h * w`"),
        ("`h * w`", "$h * w$"),
        ("`h * w`", "`h` * `w`"),
        ("`pour(x)`", "`pour`(x)"),
        ("`pour`", "`pour()`"),
        ("`'same',`", '`"same"`,'),
        ("$x_i$", "$x_{i}$"),
        ("a&nbsp;lid", "a lid"),
    ],
)
def test_another_spelling_of_a_link_or_literal_makes_nothing_stale(old, new):
    assert kinds(f"Use {old} here.", f"这里使用 {old} 即可。", [(EN, old, new)]) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<<盖子>>", "《盖子》"),
        ("<<x>>", "《x》"),
        ("盖子 -> 水", "盖子 → 水"),
        ("`a->b`", "`a→b`"),
        ("1,000", "1000"),
        ("盖子&nbsp;和水", "盖子 和水"),
        ("盖子-1", "盖子 -1"),
        ("1 -2", "1~2"),
        ("盖子+水", "盖子、水"),
        ("1、", "1. "),
        ("[盖子]（lid.md）", "[盖子](lid.md)"),
    ],
)
def test_no_fix_of_punctuation_makes_a_translation_current(old, new):
    pages, fix = ("It needs the lid.", f"{old}是它所需要的。"), (ZH, old, new)
    edit = (EN, "the lid", "the lid and a tank for 1000 cups")
    assert kinds(*pages, [edit], [fix]) == kinds(*pages, [edit, fix]) == ["edited"]


def test_a_fix_of_punctuation_does_not_hide_a_number_that_the_translation_keeps():
    commits = [(EN, "1,000", "2,000")], [(ZH, "能装", "可以装")], [(ZH, "1,000", "1000")]
    assert kinds("It holds 1,000 cups.", "它能装 1,000 杯。", *commits) == ["edited"]


@pytest.mark.parametrize(
    ("subject", "is_tidying"),
    [
        ("Document the spelling checker", False),
        ("Describe the new grammar for filters", False),
        ("Describe the filter grammar", False),
        ("Fix the spelling checker", False),
        ("Fix the link checker", False),
        ("Add a typo checker", False),
        ("添加拼写检查的文档", False),
        ("Fix spelling", True),
        ("[Docs] Spelling and grammar fixes (#12)", True),
        ("Correct some grammar mistakes", True),
        ("Fix vgg-19 model link.", True),
        ("docs(README): typo", True),
        ("修正拼写", True),
    ],
)
def test_a_subject_is_tidying_only_if_it_speaks_of_mending_the_form(subject, is_tidying):
    assert only_tidies(subject) is is_tidying


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("water.", "water, or else the element will burn out.", ["edited"]),
        ("water.", "water. Never boil dry.", ["edited"]),
        ("water.", "water.\n\nNever boil dry.", ["added"]),
        ("four", "five", ["edited"]),
        ("four", "5", ["edited"]),
        ("30", "45", ["edited"]),
        ("four", "4", []),
        ("cold", "chilled", []),
        (". Fill it", ".\n\nFil it", []),
    ],
)
def test_tidying_hides_no_new_sentence_or_number(old, new, expected):
    pages = "It takes four cups and 30 minutes. Fill it with cold water.", "它需要四杯和半小时。请装入冷水。"
    assert kinds(*pages, [(EN, old, new)], tidying={1}) == expected


def test_a_number_in_words_that_is_mended_to_match_the_translation_is_not_stale():
    assert kinds("It takes four cups.", "它需要五杯。", [(EN, "four", "five")], tidying={1}) == []


@pytest.mark.parametrize(
    ("suffix", "page", "old", "new"),
    [
        (".md", "{} [kettle][k].\n\n[k]: https://old.org/kettle", "old.org", "new.org"),
        (".rst", "{} `kettle`_.\n\n.. _Kettle:\n   https://old.org/kettle", "old.org", "new.org"),
        (".rst", "{} `kettle <k_>`_.\n\n.. _k: https://old.org/kettle", "old.org", "new.org"),
        (".rst", "{} |release|.\n\n.. |release| replace:: Kettle 1.2", "1.2", "2.0"),
        (".md", "```{{note}}\n{} `gas`.\n\n`lid`\n```", "{note}", "{danger}"),
        (".rst", ".. tip:: {} ``gas``.", "tip::", "warning::"),
    ],
)
def test_a_changed_definition_or_kind_of_note_is_stale_until_the_translation_follows(suffix, page, old, new):
    pages, edit = (page.format("Use"), page.format("请使用")), (EN, old, new)
    assert kinds(*pages, [edit], suffix=suffix) == ["edited"]
    assert kinds(*pages, [edit], [(ZH, "请使用", "可以用")], suffix=suffix) == ["edited"]
    assert kinds(*pages, [edit], [(ZH, old, new)], suffix=suffix) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[kettle](https://a.org/k).", "[kettle][k].\n\n[k]: https://a.org/k"),
        ("Use [kettle](https://a.org/k).", "```{note}\nUse [kettle](https://a.org/k).\n```"),
    ],
)
def test_naming_a_link_or_framing_a_passage_makes_nothing_stale(old, new):
    assert (
        kinds("Use [kettle](https://a.org/k).", "请使用 [kettle](https://a.org/k)。", [(EN, old, new)]) == []
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("enabled", "disabled", ["edited"]),
        ("is enabled", "is not enabled", ["edited"]),
        ("enabled", "switched on", []),
        (
            "Log to",
            "Never share your secret key with anyone, since it grants full access.\n\nLog to",
            ["added"],
        ),
    ],
)
def test_translating_one_passage_hides_neither_an_opposite_nor_a_new_paragraph(old, new, expected):
    pages = "The `cache` is enabled.\n\nLog to the `out` console.", "`cache` 已启用。\n\n写到 `out` 控制台。"
    assert kinds(*pages, [(EN, old, new), (EN, "console", "file"), (ZH, "控制台", "文件")]) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (".. |k| replace:: Kettle 2", ""),
        ("Kettle 2", ":program:`Kettle 2`"),
        ("a.org/manual", "a.org/\n   manual"),
    ],
)
def test_a_definition_that_is_moved_out_marked_up_or_wrapped_makes_nothing_stale(old, new):
    page = "{} |k| `m`_.\n\n.. |k| replace:: Kettle 2\n.. _m: https://a.org/manual"
    assert kinds(page.format("Use"), page.format("请使用"), [(EN, old, new)], suffix=".rst") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("can boil", "cannot boil"),
        ("can boil", "can't boil"),
        ("supports", "does not support"),
        ("is not for", "is now for"),
        ("is for", "is no longer for"),
    ],
)
def test_a_negation_is_stale_whatever_its_commit_says(old, new):
    assert kinds(f"It {old} milk.", "它适用于牛奶。", [(EN, old, new)], tidying=[1]) == ["edited"]


@pytest.mark.parametrize(("old", "new"), [("won't", "will not"), ("can't", "cannot"), ("cannot", "can not")])
def test_a_negation_that_is_only_spelt_out_is_not(old, new):
    assert kinds(f"It {old} boil milk.", "它不能煮牛奶。", [(EN, old, new)]) == []


@pytest.mark.parametrize(("old", "new"), [("❌ | ❌", "✅ | ❌"), ("✔️ | ✘", "✘ | ✔️")])
def test_a_mark_of_yes_or_no_is_stale_until_the_translation_follows(old, new):
    pages = [
        f"| {head} | A | B |\n|-|-|-|\n| {row} | {old} |" for head, row in (("Use", "Tea"), ("用途", "茶"))
    ]
    assert kinds(*pages, [(EN, old, new)]) == ["edited"]
    assert kinds(*pages, [(EN, old, new)], [(ZH, old, new)]) == []
    assert kinds(*pages, [(EN, old, old.replace("❌", "✗").replace("✔️", "✅"))]) == []


def test_a_translation_that_is_reverted_is_stale_again():
    pages = "Boil it on the stove.", "放在炉子上烧开。"
    edit, followed = (EN, "on the stove", "with the base plugged in"), (ZH, "放在炉子上", "插上底座的电源")
    reverted = ZH, *followed[:0:-1]
    assert kinds(*pages, [edit], [followed], [reverted]) == ["edited"]
    assert kinds(*pages, [edit], [followed], [(EN, *edit[:0:-1])], [reverted]) == []
