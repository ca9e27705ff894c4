"""Section and figure numbers, which Sphinx works out here from the skeletons of a site's pages."""

from collections.abc import Callable, Iterator
from typing import Any

from docutils import nodes
from docutils.utils import new_document
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector

from builder.engines.builtin.node_json import from_json
from builder.engines.builtin.protocol import Outline
from builder.site.lookups import pages_that_count
from builder.site.questions import Ask

_COUNTED = (nodes.figure, nodes.table, nodes.container, nodes.math_block)


def skeleton(env: BuildEnvironment, parent: nodes.Element) -> Iterator[Any]:
    """The sections, toctrees and countable blocks under a node, in the form of `node_json`."""
    for node in parent.children:
        if isinstance(node, addnodes.toctree):
            yield ["toctree", {"entries": node["entries"], "numbered": node.get("numbered", 0)}, []]
        elif isinstance(node, nodes.section) or (type(node) in _COUNTED and node["ids"]):  # type: ignore[index]
            assert isinstance(node, nodes.Element)
            captioned = env.domains.standard_domain.get_numfig_title(node)
            caption = [["caption", {}, ["caption"]]] if captioned else []
            yield [type(node).__name__, {"ids": node["ids"]}, [*caption, *skeleton(env, node)]]
        elif isinstance(node, nodes.Element) and not isinstance(node, nodes.TextElement):
            yield from skeleton(env, node)


class _Tocs(dict[str, nodes.bullet_list]):
    """Only the pages under a numbered toctree are asked for."""

    def __init__(self, outline: Callable[[str], Outline | None]) -> None:
        self._outline = outline

    def __contains__(self, docname: Any) -> bool:
        if outline := self._outline(docname):
            self[docname] = from_json(outline.toc)
        return outline is not None


class Numbering:
    def __init__(self, env: BuildEnvironment, outline: Callable[[str], Outline | None]) -> None:
        self._env = env
        self._outline = outline

    def _doctree(self, docname: str, wanted: bool = True) -> nodes.document:
        outline = self._outline(docname) if wanted else None
        doctree = new_document(docname, self._env._app.builder.docsettings)  # type: ignore[attr-defined]
        doctree.extend([from_json(each) for each in outline.skeleton] if outline else [])
        doctree.ids = {name: node for node in doctree.findall(nodes.Element) for name in node["ids"]}
        return doctree

    def _doctree_with_labels(self, docname: str) -> nodes.document:
        doctree, std = self._doctree(docname), self._env.domains.standard_domain
        for owner, anchor, *_ in (*std.labels.values(), *std.anonlabels.values()):
            if owner == docname:
                doctree.ids.setdefault(anchor, nodes.target())
        return doctree

    def assign(self, language: str, home: str, ask: Ask) -> None:
        env: Any = self._env
        numbered, countable = map(set, ask(pages_that_count, language))
        env.config.root_doc = home
        env.numbered_toctrees = numbered
        env.get_doctree = lambda docname: self._doctree(docname, docname in countable)
        # Numbers are written into these two, but a preview's headings and toctrees show none.
        shown = env.tocs, env.titles
        env.tocs, env.titles = _Tocs(self._outline), {}
        try:
            TocTreeCollector().assign_section_numbers(env)
            TocTreeCollector().assign_figure_numbers(env)
        finally:
            env.tocs, env.titles = shown
        env.get_doctree = self._doctree_with_labels


def shows_numbers(env: BuildEnvironment, doctree: nodes.document) -> bool:
    kinds = {node["reftype"] for node in doctree.findall(addnodes.pending_xref)}
    if "numref" in kinds or not env.config.numfig:
        return "numref" in kinds
    counted = (node for node in doctree.findall(nodes.Element) if type(node) in _COUNTED)
    return not kinds.isdisjoint(("eq", "any", "myst")) or any(node["ids"] for node in counted)
