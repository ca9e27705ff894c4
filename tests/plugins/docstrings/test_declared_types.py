"""The types that a page declares, against those of its committed English twin."""

from dataclasses import replace

import pytest

from builder.lint import lint_page
from builder.profiles import LanguageSettings, load_profile
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.snapshot import Snapshot

FUNCTION = ".. py:function:: boil(litres)\n\n   Boil.\n\n"
FORMS = [
    ("rst", FUNCTION + "   :param TYPE litres: Water."),
    ("rst", FUNCTION + "   :param litres: Water.\n   :type litres: TYPE"),
    ("rst", FUNCTION + "   :returns: Water.\n   :rtype: TYPE"),
    ("rst", FUNCTION + "   :rtype: TYPE"),
    ("rst", ".. py:function:: boil(litres: TYPE = 1)"),
    ("rst", ".. py:function:: boil(litres) -> TYPE"),
    ("rst", "litres : TYPE\n   Water."),
    ("rst", ".. list-table::\n\n   * - litres\n     - TYPE"),
    ("md", "```{py:function} boil(litres)\n\n:param TYPE litres: Water.\n```"),
    ("md", "- `litres` (TYPE): Water."),
    ("md", "- **litres** (`TYPE`, optional): Water."),
    ("md", "| A | B |\n|---|---|\n| `lid` | TYPE |"),
]


def findings(suffix, english, language, text):
    languages = {code: LanguageSettings(suffix=f"_{code}") for code in ("en", language)}
    profile = replace(load_profile("sphinx"), languages=languages, detect_languages=False)
    path = f"docs/kiln_{language}.{suffix}"
    files = {"docs/conf.py": "", f"docs/kiln_en.{suffix}": english, path: text}
    site = Site(Snapshot().overlaid({name: f"{each}\n".encode() for name, each in files.items()}), profile)
    return [
        (
            each.severity.value,
            text.splitlines()[each.line - 1][each.column - 1 : each.end_column - 1].strip("`"),
        )
        for each in lint_page(page_at(site, path), profile, site.ask)
        if each.rule == "drift-type"
    ]


@pytest.mark.parametrize("language", ["zh", "fr"])
@pytest.mark.parametrize(("suffix", "form"), FORMS)
def test_another_type_is_found_and_another_name_for_it_is_not(suffix, form, language):
    english = form.replace("TYPE", "str")
    assert findings(suffix, english, language, form.replace("TYPE", "bool")) == [("warning", "bool")]
    assert findings(suffix, english, language, form.replace("TYPE", "string")) == []


@pytest.mark.parametrize(
    ("english", "language", "text"),
    [
        ("- `a` (int, optional): x", "fr", "- `a` (int, facultatif) : x"),
        ("- `a` (int): x", "fr", "- `a` (entier) : x"),
        (":type a: int or str", "fr", ":type a: int ou chaîne"),
        (":type a: int or str", "ja", ":type a: int または文字列"),
        (":type a: list of int", "ja", ":type a: int のリスト"),
        (":type a: list of str", "zh", ":type a: str 的列表"),
        (":type a: list of int", "zh", ":type a: 整数数组"),
        (":type a: list of str", "fr", ":type a: liste de str"),
        (":type a: str or list", "de", ":type a: str, Liste"),
        ("| A | B |\n|---|---|\n| `a` | array |", "zh", "| A | B |\n|---|---|\n| `a` | 列表 |"),
        ("- `a` (see the list): x", "zh", "- `a` (字典)：x"),
        ("- `a` (int): x\n- `b` (str): y", "zh", "- `b` (str)：y\n- `a` (int)：x"),
        ("- `a` (int): x\n- `a` (str): y", "zh", "- `a` (str)：y\n- `a` (int)：x"),
        ("| Value | B |\n|---|---|\n| a | b |", "zh", "| 整数 | B |\n|---|---|\n| a | b |"),
        ("```python\nprint(int)\n```", "zh", "```python\nprint(str)\n```"),
    ],
)
def test_a_translated_or_moved_type_draws_nothing(english, language, text):
    assert findings("md", english, language, text) == []


@pytest.mark.parametrize(
    ("own", "expected"),
    [("Lid", ["hint"]), ("bool", ["hint"]), ("None", ["hint"]), ("bool|Lid", []), ("Lid|False", [])],
)
def test_a_member_of_a_union_that_is_left_out_is_a_hint(own, expected):
    english, text = (
        FUNCTION + f"   :param litres: bool, Lid.\n   :type litres: {each}" for each in ("Lid|bool|None", own)
    )
    assert [severity for severity, _ in findings("rst", english, "zh", text)] == expected
