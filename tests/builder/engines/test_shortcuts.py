import pytest
from docutils import nodes
from docutils.core import publish_doctree

from galley_agent.shortcuts import findall, plain_findall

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
