import inspect
import random
import re
from copy import copy
from types import SimpleNamespace

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst.states import Inliner
from pygments.lexers.python import PythonLexer

from builder.engines.builtin.highlighting import in_one_search
from builder.engines.builtin.protocol import Work
from builder.site.pages import page_at
from galley_agent.shortcuts import _copy_inliner, findall, plain_findall
from tests.support.sites import site_with

PAGE = "Title\n=====\n\n- *one* and **two**\n\n  - three\n\n.. note:: *four*\n\nfive\n"


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("condition", [None, nodes.Element, nodes.emphasis, lambda node: len(node) == 1])
def test_a_walk_meets_the_same_nodes_as_docutils_own_while_the_tree_is_being_changed(condition, include_self):
    def walk(find):
        met, document = [], publish_doctree(PAGE)
        for node in find(document, condition, include_self):
            met.append(str(node))
            if isinstance(node, nodes.emphasis):
                node.parent.remove(node)
            elif isinstance(node, nodes.note):
                node += nodes.emphasis(text="added")
        return met, str(document)

    assert walk(findall) == walk(plain_findall)


def test_what_one_page_lacks_is_still_looked_for_in_the_next_page_of_a_child(renderer):
    pages = {"docs/a_cn.rst": "甲\n====\n", "docs/b_cn.rst": "乙\n====\n\n|x|\n\n.. |x| replace:: 代入\n"}
    site = site_with(pages)
    with renderer.batch("shortcuts") as batch:
        _, second = (batch.run(site, Work.RENDER, page_at(site, path)) for path in pages)
    assert "代入</p>" in second.html and not second.warnings


CODE_PIECES = [
    *"\n\n  ()[]{}'\"\\#@.,:=*$?0中",
    "def ",
    "class ",
    "import ",
    "from ",
    "match ",
    "F'",
    'Rb"',
    "1e3",
    "x",
]


def test_python_is_split_into_the_same_tokens_by_one_search_as_by_many():
    plain, quick, chance = PythonLexer(), PythonLexer(), random.Random(5)
    quick._tokens = plain._tokens | {"root": in_one_search(plain._tokens["root"])}
    texts = ["".join(chance.choices(CODE_PIECES, k=40)) for _ in range(300)]

    assert len(quick._tokens["root"]) == 2
    for text in [*texts, inspect.getsource(inspect)[:30_000]]:
        assert list(quick.get_tokens(text)) == list(plain.get_tokens(text)), text


def test_each_block_of_code_keeps_its_own_language_and_options(renderer):
    text = (
        "甲\n====\n\n::\n\n   one = 1\n\n.. highlight:: c\n\n- ::\n\n     int two;\n\n"
        ".. code-block:: python\n   :emphasize-lines: 1\n\n   three = 3\n\n"
        ".. code-block:: python\n\n   four = 4\n"
    )
    site = site_with({"docs/a_cn.rst": text})
    html = renderer.run(site, Work.RENDER, page_at(site, "docs/a_cn.rst")).html

    assert re.findall(r'class="highlight-(\w+)', html) == ["default", "c", "python", "python"]
    assert re.findall(r'class="hll"><span class="n">(\w+)', html) == ["three"]


def test_a_directives_chinese_name_is_not_known_to_the_next_english_page_of_a_child(renderer):
    pages = dict.fromkeys(["docs/a_cn.rst", "docs/b_en.rst"], "A\n====\n\n.. 注意:: x\n")
    site = site_with(pages)
    with renderer.batch("directives") as batch:
        chinese, english = (batch.run(site, Work.RENDER, page_at(site, path)) for path in pages)
    assert not chinese.warnings
    assert "Unknown directive" in english.warnings[0].text


def test_a_copied_inline_parser_follows_the_settings_and_what_an_extension_replaces(monkeypatch):
    def links(**settings):
        document = publish_doctree("See PEP 8 and https://example.org/.", settings_overrides=settings)
        return [each.astext() for each in document.findall(nodes.reference)]

    monkeypatch.setattr(Inliner, "init_customizations", _copy_inliner)
    assert links() == links() == ["https://example.org/"]
    assert links(pep_references=True) == ["PEP 8", "https://example.org/"]
    monkeypatch.setattr(Inliner, "standalone_uri", lambda _self, match, _line: [nodes.Text(match[0])])
    assert links() == []


def test_the_inline_patterns_are_compiled_once_though_lint_copies_a_parser(monkeypatch):
    def pattern():
        re.purge()
        _copy_inliner(inliner := Inliner(), SimpleNamespace(pep_references=None, rfc_references=None))
        return inliner.patterns.initial

    monkeypatch.delattr(Inliner, "__slotnames__", raising=False)  # which copying leaves on the class
    first = pattern()
    copy(Inliner())
    assert pattern() is first
