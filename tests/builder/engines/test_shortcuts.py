import pytest
from docutils import nodes
from docutils.core import publish_doctree

from builder.engines.builtin.protocol import Work
from builder.site.pages import page_at
from galley_agent.shortcuts import findall, plain_findall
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
