from dataclasses import replace

import pytest

from builder.profiles import load_profile
from tests.support.profiles import SITE_PROFILE

CHINESE, ENGLISH = "docs/guides/page_cn.rst", "docs/guides/page_en.rst"


@pytest.fixture
def misspelt(lint):
    def findings(text, path, **more):
        found = [each for each in lint(text + "\n", path, **more) if each.rule == "misspelt-word"]
        assert all(each.fix is None for each in found)
        return [(each.message.en.split("“")[2].rstrip("”?"), each.severity.value) for each in found]

    return findings


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("You will recieve a mail.", ENGLISH, ("receive", "warning")),
        ("返回一个Tesnor。", CHINESE, ("Tensor", "warning")),
        ("返回一个 Teensor。", CHINESE, ("Tensor", "warning")),
        ("返回一个 Tensoe。", CHINESE, ("Tensor", "hint")),
        ("返回一个 Rensor。", CHINESE, ("Tensor", "hint")),
        ("数据类型为 flaot32。", CHINESE, ("float", "warning")),
        ("设置 ``batch_szie``，即 batch size。", CHINESE, ("size", "hint")),
        ("Use a Glazer, such as the ``CeladonGalzer``.", ENGLISH, ("Glazer", "warning")),
        ("The hippopotxmus is a hippopotamus.", ENGLISH, ("hippopotamus", "warning")),
    ],
)
def test_a_misspelt_word_is_found_with_what_was_meant(misspelt, text, path, expected):
    assert misspelt(text, path) == [expected]


def test_the_projects_own_names_are_its_vocabulary(misspelt):
    files = {"docs/api/zorblax_cn.rst": "标题\n====\n"}
    assert misspelt("调用 zorblax 和 zroblax。", CHINESE, files=files) == [("zorblax", "warning")]
    assert misspelt("调用 zorbalx。", CHINESE, files=files) == [("zorblax", "warning")]
    assert misspelt("调用 zorbalx。", CHINESE) == []


@pytest.mark.parametrize(
    "text",
    [
        "The centre's colours are normalised, resampled and unpickled; it doesn't matter.",
        "See https://example.org/recieve, /usr/lib/recieve.so and teh@example.org.",
        "Call ``recieve_all``::\n\n    recieve_all()",
        "Die Adresse ist eine der beiden Optionen, welche das Programm immer unterstuetzt.",
        "The SIZ register holds ctype, nargs and sizeof.",
    ],
)
def test_what_is_meant_as_it_is_spelt_is_left_alone(misspelt, text):
    assert misspelt(text, ENGLISH) == []


def test_a_profile_can_list_words_that_are_right(misspelt):
    profile = load_profile(SITE_PROFILE)
    profile = replace(profile, lint={**profile.lint, "known_words": ["Tesnor"]})
    assert misspelt("返回 tesnor 和 flaot。", CHINESE, profile=profile) == [("float", "warning")]


@pytest.mark.parametrize(
    ("suffix", "text", "count"),
    [
        ("md", "It counts **R**equest and **P**arameter.", 0),
        ("rst", "It counts **R**\\ equest and paramete\\ **r**.", 0),
        ("md", "It counts **each** equest.", 1),
        ("md", "It counts **每个**equest.", 1),
    ],
)
def test_a_word_of_which_some_letters_are_bold_is_not_misspelt(lint, suffix, text, count):
    found = lint(f"{text}\n", f"docs/guides/page_en.{suffix}")
    assert [each.rule for each in found].count("misspelt-word") == count
