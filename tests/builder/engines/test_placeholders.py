"""A block that is not drawn leaves its source in the page, and an edit in it is a change."""

import pytest

from builder.compare.page_diff import diff
from builder.engines.builtin.protocol import Work
from builder.lint.sphinx_warnings import reworded
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.sources.git import Repository
from tests.support.profiles import SITE_PROFILE
from tests.support.sites import parsed, site_with

RST, MARKDOWN = "docs/guides/page_cn.rst", "docs/guides/page_cn.md"
OPENINGS = {RST: "标题\n====\n\n上文。\n\n", MARKDOWN: "# 标题\n\n\n上文。\n\n"}
BLOCKS = [
    (RST, ".. autosummary::\n   :nosignatures:\n\n   marker"),
    (RST, ".. automodule:: marker"),
    (RST, ".. graphviz::\n\n   digraph { a -> marker }"),
    (RST, ".. image:: dot.png\n   :marker: 1"),
    (RST, ".. list-table::\n\n   marker"),
    (RST, ".. include:: ../../../marker.txt"),
    (RST, ".. literalinclude:: marker.py"),
    (RST, ".. csv-table::\n   :file: marker.csv"),
    (RST, "+---+---+\n| a | marker |\n+---+---+"),
    (RST, "=== ===\na   b\nmarker c\n=== ==="),
    (RST, "======\nmarker\n------"),
    (MARKDOWN, "```{mermaid}\ngraph marker\n```"),
    (MARKDOWN, "```{literalinclude} marker.py\n```"),
    (MARKDOWN, "```{include} marker.md\n```"),
    (MARKDOWN, "```{image}\n:alt: marker\n```"),
    (MARKDOWN, '<iframe src="/marker" title="a > b"></iframe>'),
    (MARKDOWN, '<VIDEO controls>\n<source src="marker.mp4">\n</VIDEO>'),
    (MARKDOWN, '<script>\nif (a < b) marker("<p>")\n</script>'),
    (MARKDOWN, '<svg width="9">\n<text>marker</text></svg>'),
    (MARKDOWN, '<embed src="marker.pdf">'),
]


@pytest.fixture(scope="module")
def html_of(renderer):
    with renderer.batch("placeholders") as batch:

        def html(path, block, files=None):
            site = site_with({path: f"{OPENINGS[path]}{block}\n\n下文。\n"} | (files or {}))
            outcome = Checker(batch).check(site, path, Work.RENDER)
            assert not outcome.failure
            return outcome.html

        yield html


def placeholders(html):
    return [
        (each.get("data-line"), each.text_content().strip()) for each in parsed(html).find_class("not-drawn")
    ]


@pytest.mark.parametrize(("path", "block"), BLOCKS)
def test_a_block_that_is_not_drawn_shows_its_source_and_an_edit_in_it_is_a_change(html_of, path, block):
    html = html_of(path, block)
    assert placeholders(html) == [("6", block)]
    assert "下文。</p>" in html
    marked = diff(html, html_of(path, block.replace("marker", "edited")))
    assert (marked.changes, len(placeholders(marked.inline))) == (1, 1)
    assert [each.text_content() for each in parsed(marked.inline).iter("ins")] == ["edited"]


@pytest.mark.parametrize(
    ("path", "block", "expected"),
    [
        (RST, ".. note::\n\n   .. odd:: x\n      y", ("8", ".. odd:: x\n   y")),
        (RST, ".. note::\n\n   .. digraph:: g\n\n      a", ("8", ".. digraph:: g\n\n   a")),
        (RST, "- 项\n\n  .. odd:: x", ("8", ".. odd:: x")),
        (RST, '.. raw:: html\n\n   <video src="a.mp4"></video>', ("6", '<video src="a.mp4"></video>')),
        (RST, ".. include:: part.inc", (None, ".. odd:: x")),
        (MARKDOWN, "````{note}\n```{odd}\nx\n```\n````", ("7", "```{odd}\nx\n```")),
        (MARKDOWN, "```{eval-rst}\n.. odd:: x\n```", ("7", ".. odd:: x")),
        (MARKDOWN, '见 <audio src="a.mp3"></audio> 。', (None, '<audio src="a.mp3"></audio>')),
        (MARKDOWN, "用 <script> 标签。", (None, "<script>")),
    ],
)
def test_a_nested_block_leaves_one_placeholder_and_the_rest_is_drawn(html_of, path, block, expected):
    html = html_of(path, block, {"docs/guides/part.inc": ".. odd:: x\n"})
    assert placeholders(html) == [expected]
    assert "下文。</p>" in html


@pytest.mark.parametrize(
    ("path", "block"),
    [
        (RST, ".. a comment\n\n.. role:: red\n\n.. currentmodule:: a\n\n.. only:: latex\n\n   x"),
        (RST, "很长的标题\n-----"),
        (RST, ".. dropdown:: 更多\n\n   x\n\n.. tab-set::\n\n   .. tab-item:: a\n\n      x"),
        (RST, ".. code-block:: html\n\n   <script>x</script>"),
        (MARKDOWN, '<!-- <video src="a"> -->\n\n<a title="<iframe >">x</a> `<svg>`'),
        (MARKDOWN, "```{note}\n:odd: 1\n\nx\n```"),
    ],
)
def test_what_is_drawn_or_was_never_meant_to_show_leaves_none(html_of, path, block):
    assert placeholders(html_of(path, block)) == []


@pytest.mark.parametrize(
    ("path", "block", "line", "source"),
    [
        (RST, ".. hlist::\n   :columns: 0\n\n   - x", 6, None),
        (
            RST,
            ".. note::\n\n   .. hlist::\n      :columns: 0\n\n      - x",
            8,
            ".. hlist::\n   :columns: 0\n\n   - x",
        ),
        (MARKDOWN, "```{hlist}\n:columns: 0\n\n- x\n```", 6, None),
    ],
)
def test_a_directive_that_crashes_is_an_error_on_its_line_and_the_rest_is_drawn(
    render, path, block, line, source
):
    outcome = render(f"{OPENINGS[path]}{block}\n\n下文。\n", path)
    assert placeholders(outcome.html) == [(str(line), source or block)]
    assert "下文。</p>" in outcome.html
    [warning] = outcome.warnings
    assert (warning.line, warning.severity) == (line, "error")
    assert reworded(warning.text)[0].en.startswith("The directive “hlist” crashes")


def test_an_unknown_markdown_role_keeps_its_text(html_of):
    assert "见 {odd}`内容` 。" in parsed(html_of(MARKDOWN, "见 {odd}`内容` 。")).text_content()


def test_a_huge_script_is_cut_and_an_edit_past_the_cut_is_still_a_change(html_of):
    old, new = (html_of(MARKDOWN, f"<script>{'a && b;' * 20_000}{end}</script>") for end in "xy")
    assert len(old) < 100_000
    assert diff(old, new).changes == 1


def test_diagrams_and_autodoc_leave_placeholders_where_the_profile_has_their_extensions(tmp_path):
    extensions = ["myst_parser", "sphinx.ext.graphviz", "sphinx.ext.autodoc"]
    profile = tmp_path / "profile.toml"
    profile.write_text(
        f'extends = ["{SITE_PROFILE}"]\n[sphinx]\nextensions = {extensions}\n'
        'myst_enable_extensions = ["tasklist"]\n'
    )
    blocks = [".. graphviz::\n   :caption: 图\n\n   digraph { a }", ".. autofunction:: absent.run"]
    site = site_with({RST: "\n\n".join(blocks), MARKDOWN: "- [x] 好\n- [ ] 未\n"}, str(profile))
    with linting_renderer(site.profile) as renderer:
        page, tasks = (Checker(renderer).check(site, path, Work.RENDER).html for path in (RST, MARKDOWN))
    assert placeholders(page) == [("1", blocks[0]), ("6", blocks[1])]
    assert parsed(tasks).text_content().split() == ["☑", "好", "☐", "未"]


def test_names_added_to_a_real_autosummary_are_changes(corpus, renderer):
    repository, path = Repository(corpus), "docs/api/paddle/Tensor/Overview_en.rst"
    head = repository.commit("refs/pull/7002/head")
    texts = [
        repository.run("show", f"{commit}:{path}") for commit in (repository.merge_base("HEAD", head), head)
    ]
    old, new = (Checker(renderer).check(site_with({path: text}), path, Work.RENDER).html for text in texts)
    added = [each.text_content().strip() for each in parsed(diff(old, new).inline).iter("ins")]
    assert added == ["dense_dim", "sparse_dim"]
