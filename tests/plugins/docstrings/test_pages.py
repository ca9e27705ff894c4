import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.plugins.docstrings.docstring import DocstringLine
from builder.plugins.docstrings.napoleon import Napoleon
from builder.site.pairing import generated_text
from tests.support.kiln import CODE


def test_an_english_page_has_a_label_a_title_and_napoleons_fields(kiln_site):
    rst = generated_text(kiln_site, "kiln.fire_").rst
    assert rst.startswith(
        ".. _api_kiln_fire_:\n\nfire\\_\n------\n\n.. py:function:: kiln.fire_(pot, heat=900)\n"
    )
    assert ":Parameters: * **pot** (*Pot*) -- What to fire," in rst
    assert ".. rubric:: Examples" in rst
    assert "doctest" not in rst


@pytest.mark.parametrize("words", ["Fire a pot", "once it is dry", "In degrees", "The same pot", "done"])
def test_each_line_of_an_english_page_knows_its_line_of_code(kiln_site, words):
    page = generated_text(kiln_site, "kiln.fire_")
    [number] = [
        number for number, text in zip(page.lines, page.rst.splitlines(), strict=True) if words in text
    ]
    assert page.file == "kiln/__init__.py"
    assert words in CODE.splitlines()[number - 1]


def test_numpy_style_and_deprecation_are_shown(kiln_site):
    rst = generated_text(kiln_site, "kiln.bake").rst
    assert ".. warning:: Deprecated. Use fire_." in rst
    assert "**pot** (*Pot*) -- What to bake." in rst


@pytest.mark.parametrize(
    ("name", "cause"), [("kiln.glaze", "is not in kiln"), ("a b\n", "not the dotted name")]
)
def test_a_page_with_no_english_says_why(kiln_site, name, cause):
    page = generated_text(kiln_site, name)
    assert page.rst is None and cause in page.reason.en


def test_a_docstring_too_costly_for_napoleon_is_shown_as_written():
    made = Napoleon().as_rst([DocstringLine(1, "Args:"), DocstringLine(2, "    x" + "(" * 5000)], "function")
    assert made[0].text == ".. code-block:: text"


@given(
    st.lists(
        st.text(" \t:*`-()x\\", max_size=12) | st.sampled_from(["Args:", "Returns:", "Attributes:", "---"])
    )
)
def test_any_docstring_gives_lines_that_point_into_it(texts):
    doc = [DocstringLine(number, text.expandtabs().rstrip()) for number, text in enumerate(texts, 7)]
    assert {line.number for line in Napoleon().as_rst(doc, "class")} <= {line.number for line in doc}


def test_aliases_cannot_multiply_a_docstring_without_end(source_of):
    aliases = "".join(f"    alias{n} = fire\n" for n in range(500))
    code = f'class Kiln:\n    "A kiln."\n    def fire(self):\n        "{"word " * 30_000}"\n{aliases}'
    assert len(source_of({"kiln/__init__.py": code}).members("kiln.Kiln")) == 10
