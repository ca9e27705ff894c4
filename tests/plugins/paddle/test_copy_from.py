import pytest
from docutils import nodes
from docutils.core import publish_doctree

from builder.plugins.paddle.copy_from import MOST_LINES, expand_copy_from
from builder.site.api_source import NO_API_SOURCE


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
def test_copy_from_becomes_the_example_and_keeps_the_authors_lines(kiln_site, line, code):
    expansion, problems = expand_copy_from(f"Before.\n{line}\nAfter.\n", kiln_site.ask)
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
def test_an_unresolved_line_stays_visible_as_text(kiln_site, line, cause):
    expansion, [problem] = expand_copy_from(f"\n{line}\n", kiln_site.ask)
    [box] = publish_doctree(expansion.text).children
    assert "copy-from-missing" in box["classes"] and box[-1].astext() == line
    assert problem.checked and problem.line == 2 and cause in problem.reason.en
    assert line[problem.column - 1 : problem.end_column - 1] == (problem.name or line)


def test_with_no_api_source_a_line_is_not_checked(site_with):
    expansion, [problem] = expand_copy_from("COPY-FROM: kiln.fire_", site_with(NO_API_SOURCE).ask)
    assert not problem.checked and "copy-from-unchecked" in expansion.text


def test_a_sentence_about_copy_from_is_left_alone(kiln_site):
    text = "COPY-FROM copies an example.\n"
    expansion, problems = expand_copy_from(text, kiln_site.ask)
    assert (expansion.text, expansion.origins, problems) == (text, None, [])


def test_lines_past_the_limit_are_refused_once(kiln_site):
    _, [problem] = expand_copy_from("COPY-FROM: kiln.cool\n" * (MOST_LINES + 50), kiln_site.ask)
    assert problem.line == MOST_LINES + 1
