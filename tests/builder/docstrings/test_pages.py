import pytest
from docutils import nodes
from docutils.core import publish_doctree
from hypothesis import given
from hypothesis import strategies as st

from builder.plugins.docstrings.docstring import Line
from builder.plugins.docstrings.napoleon import Napoleon
from builder.plugins.paddle.copy_from import MOST_LINES, expand_copy_from
from builder.site.api_source import NO_API_SOURCE
from builder.site.pairing import generated_text

CODE = '''\
def fire_(pot, heat=900):
    """Fire a pot.

    .. code-block:: text

        a diagram

    .. code-block:: python
        :name: warm-up

        >>> warm()

    Args:
        pot (Pot): What to fire,
            once it is dry.
        heat (int, optional): In degrees.

    Returns:
        Pot: The same pot.

    Examples:
        .. code-block:: pycon

            >>> # doctest: +SKIP("slow")
            >>> fire_(pot)  # type: ignore
            >>>
            done
    """

def cool(pot):
    """Cool a pot.

    Example:
        >>> cool(pot)
        20

        >>> pot.heat

    Note:
        Slowly.
    """

@deprecated("Use fire_.")
def bake(pot):
    """Bake.

    Parameters
    ----------
    pot : Pot
        What to bake.
    """
'''


@pytest.fixture
def site(source_of, site_with):
    return site_with(source_of({"kiln/__init__.py": CODE}))


def test_an_english_page_has_a_label_a_title_and_napoleons_fields(site):
    rst = generated_text(site, "kiln.fire_").rst
    assert rst.startswith(
        ".. _api_kiln_fire_:\n\nfire\\_\n------\n\n.. py:function:: kiln.fire_(pot, heat=900)\n"
    )
    assert ":Parameters: * **pot** (*Pot*) -- What to fire," in rst
    assert ".. rubric:: Examples" in rst
    assert "doctest" not in rst


@pytest.mark.parametrize("words", ["Fire a pot", "once it is dry", "In degrees", "The same pot", "done"])
def test_each_line_of_an_english_page_knows_its_line_of_code(site, words):
    page = generated_text(site, "kiln.fire_")
    [number] = [
        number for number, text in zip(page.lines, page.rst.splitlines(), strict=True) if words in text
    ]
    assert page.file == "kiln/__init__.py"
    assert words in CODE.splitlines()[number - 1]


def test_numpy_style_and_deprecation_are_shown(site):
    rst = generated_text(site, "kiln.bake").rst
    assert ".. warning:: Deprecated. Use fire_." in rst
    assert "**pot** (*Pot*) -- What to bake." in rst


@pytest.mark.parametrize(
    ("name", "cause"), [("kiln.glaze", "is not in kiln"), ("a b\n", "not the dotted name")]
)
def test_a_page_with_no_english_says_why(site, name, cause):
    page = generated_text(site, name)
    assert page.rst is None and cause in page.reason.en


def test_a_docstring_too_costly_for_napoleon_is_shown_as_written():
    made = Napoleon().as_rst([Line(1, "Args:"), Line(2, "    x" + "(" * 5000)], "function")
    assert made[0].text == ".. code-block:: text"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("COPY-FROM: kiln.fire_", ">>> fire_(pot)\ndone"),
        ("copy-from :kiln.fire_ ", ">>> fire_(pot)\ndone"),
        ("COPY-FROM: kiln.fire_:warm-up", ">>> warm()"),
        ("COPY-FROM: kiln.fire_:2", ">>> fire_(pot)\ndone"),
        ("\tCOPY-FROM: kiln.cool", ">>> cool(pot)\n20\n\n>>> pot.heat"),
    ],
)
def test_copy_from_becomes_the_example_and_keeps_the_authors_lines(site, line, code):
    expansion, problems = expand_copy_from(f"Before.\n{line}\nAfter.\n", site.ask)
    tree = publish_doctree(expansion.text)
    assert [block.astext() for block in tree.findall(nodes.literal_block)] == [code]
    assert not problems and not list(tree.findall(nodes.system_message))
    assert expansion.author_line(expansion.text.split("\n").index("After.") + 1) == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("COPY-FROM: kiln.glaze", "kiln.glaze is not in"),
        ("COPY-FROM: kiln.fire_:cold", "It has: warm-up, 2."),
        ("COPY-FROM: kiln.bake", "has no example"),
        ("COPY-FROM: kiln.fire_:a:b", "Write"),
        ("COPY-FROM:", "Write"),
        ("COPY-FROM：kiln.fire_", "ASCII colon"),
        ("COPY-FROM kiln.fire_", "ASCII colon"),
        ("COPY-FROM: *a* `b <c>`_ |d|", "not the dotted name"),
    ],
)
def test_an_unresolved_line_stays_visible_as_text(site, line, cause):
    expansion, [problem] = expand_copy_from(f"\n{line}\n", site.ask)
    [box] = publish_doctree(expansion.text).children
    assert "copy-from-missing" in box["classes"] and box[-1].astext() == line
    assert problem.checked and problem.line == 2 and cause in problem.reason.en
    assert line[problem.column - 1 : problem.end_column - 1] == (problem.name or line)


def test_with_no_api_source_a_line_is_not_checked(site_with):
    expansion, [problem] = expand_copy_from("COPY-FROM: kiln.fire_", site_with(NO_API_SOURCE).ask)
    assert not problem.checked and "copy-from-unchecked" in expansion.text


def test_a_sentence_about_copy_from_is_left_alone(site):
    text = "COPY-FROM copies an example.\n"
    expansion, problems = expand_copy_from(text, site.ask)
    assert (expansion.text, expansion.origins, problems) == (text, None, [])


def test_lines_past_the_limit_are_refused_once(site):
    _, [problem] = expand_copy_from("COPY-FROM: kiln.cool\n" * (MOST_LINES + 50), site.ask)
    assert problem.line == MOST_LINES + 1


@given(
    st.lists(
        st.text(" \t:*`-()x\\", max_size=12) | st.sampled_from(["Args:", "Returns:", "Attributes:", "---"])
    )
)
def test_any_docstring_gives_lines_that_point_into_it(texts):
    doc = [Line(number, text.expandtabs().rstrip()) for number, text in enumerate(texts, 7)]
    assert {line.number for line in Napoleon().as_rst(doc, "class")} <= {line.number for line in doc}


def test_aliases_cannot_multiply_a_docstring_without_end(source_of):
    aliases = "".join(f"    alias{n} = fire\n" for n in range(500))
    code = f'class Kiln:\n    "A kiln."\n    def fire(self):\n        "{"word " * 30_000}"\n{aliases}'
    assert len(source_of({"kiln/__init__.py": code}).members("kiln.Kiln")) == 10
