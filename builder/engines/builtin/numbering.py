"""Section and figure numbers, which Sphinx works out here from the skeletons of a site's pages."""

from collections.abc import Callable, Container, Iterator
from typing import Any

from docutils import nodes
from docutils.utils import new_document
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.util.logging import suppress_logging

from builder.engines.builtin.node_json import from_json
from builder.engines.builtin.protocol import Outline
from builder.site.lookups import pages_that_count
from builder.site.numbered_pages import section_counting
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


def counted_by_others(parts: list[Any], place: tuple[int, ...] = ()) -> Iterator[object]:
    """What of a skeleton decides other pages' section numbers: its toctrees' places, and its top sections."""
    sections = 0
    for kind, attributes, inner in parts:
        sections += kind == "section"
        if kind == "toctree":
            yield (
                (*place, sections),
                [docname for _, docname in attributes["entries"]],
                attributes["numbered"],
            )
        yield from counted_by_others(inner, (*place, sections)) if kind != "caption" else ()
    if not place:
        yield sections


class _Tocs(dict[str, nodes.bullet_list]):
    """Only the pages under a numbered toctree are asked for."""

    def __init__(self, outline: Callable[[str], Outline | None], read: Container[str] | None) -> None:
        self._outline = outline
        self._read = read  # if given, any other page is taken for one section

    def __contains__(self, docname: Any) -> bool:
        if self._read is not None and docname not in self._read:
            title = addnodes.compact_paragraph("", "", nodes.reference(anchorname=""))
            self[docname] = nodes.bullet_list("", nodes.list_item("", title))
        elif outline := self._outline(docname):
            self[docname] = from_json(outline.toc)
        return super().__contains__(docname)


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

    def _count_sections(self, holders: list[str], read: Container[str] | None = None) -> None:
        """On copies of the tables of contents, since those in the environment are pruned."""
        env: Any = self._env
        env.numbered_toctrees = set(holders)
        shown = env.tocs, env.titles
        env.tocs, env.titles = _Tocs(self._outline, read), {}
        try:
            with suppress_logging():  # it would blame each page for one that two toctrees number
                TocTreeCollector().assign_section_numbers(env)
        finally:
            env.tocs, env.titles = shown

    def assign(self, language: str, home: str, ask: Ask) -> None:
        """The numbers of the whole site's sections and figures."""
        env: Any = self._env
        numbered, counting = ask(pages_that_count, language)
        countable = set(counting)
        env.config.root_doc = home
        env.get_doctree = lambda docname: self._doctree(docname, docname in countable)
        self._count_sections(numbered)
        TocTreeCollector().assign_figure_numbers(env)
        env.get_doctree = self._doctree_with_labels

    def number_headings(self, language: str, ask: Ask) -> None:
        """Those of the page and of its toctrees, once the environment has what these list."""
        env: Any = self._env
        if not env.toc_secnumbers:
            holders, read = ask(section_counting, language, sorted(env.tocs))
            get_doctree, env.get_doctree = env.get_doctree, self._doctree
            self._count_sections(holders, set(read))
            env.get_doctree = get_doctree
        for docname in env.tocs.keys() & env.toc_secnumbers.keys():
            for entry in env.tocs[docname].findall(nodes.reference):
                if "anchorname" in entry and "skip_section_number" not in entry.parent:
                    entry["secnumber"] = env.toc_secnumbers[docname].get(entry["anchorname"])


def shows_numbers(env: BuildEnvironment, doctree: nodes.document) -> bool:
    kinds = {node["reftype"] for node in doctree.findall(addnodes.pending_xref)}
    if "numref" in kinds or not env.config.numfig:
        return "numref" in kinds
    counted = (node for node in doctree.findall(nodes.Element) if type(node) in _COUNTED)
    return not kinds.isdisjoint(("eq", "any", "myst")) or any(node["ids"] for node in counted)
