"""Tell Sphinx's environment just what one page needs to know of the others.

Sphinx's and MyST's own resolvers then do the work, so links come out as in a whole-site build.
"""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.domains.python import ObjectEntry
from sphinx.environment import BuildEnvironment
from sphinx.util import docname_join

from builder.index.lookups import find_document, find_label, find_objects
from builder.pages import PageInput
from builder.questions import Ask
from builder.render.node_json import from_json
from builder.render.outlines import document_outline
from builder.render.protocol import Outline

_ESCAPE = re.compile(r"\\([^\w\s]|_)")
# Anything that either format may read as markup, once escapes are gone.
_MARKUP = re.compile(r"[`*|\[<&$~\\\t]|_(?![^\W_])|(?<![^\W_])_")


class References:
    def __init__(self, env: BuildEnvironment, page: PageInput, ask: Ask) -> None:
        self._env = env
        self._page = page
        self._ask = ask
        self._std = env.domains.standard_domain

    def note_document(self, docname: str) -> bool:
        if exists := self._ask(find_document, self._page.language, docname) is not None:
            self._env.found_docs.add(docname)
        return exists

    def supply(self, doctree: nodes.document) -> None:
        for reference in doctree.findall(addnodes.pending_xref):
            self._supply_reference(reference)
        for toctree in doctree.findall(addnodes.toctree):
            depth = toctree["maxdepth"] if toctree["maxdepth"] > 0 else float("inf")
            self._supply_toctree(toctree, depth, toctree["titlesonly"], {self._page.docname})

    def _supply_reference(self, node: addnodes.pending_xref) -> None:
        domain, kind, target = node.get("refdomain"), node["reftype"], node["reftarget"]
        titled = not node.get("refexplicit")
        anything = kind in ("any", "myst") and not domain
        if domain == "doc":
            self._supply_document(target, in_detail=titled or bool(node.get("reftargetid")))
        if anything or kind in ("ref", "numref"):
            self._supply_label(target.lower(), titled)
        if anything or kind == "doc":
            self._supply_document(docname_join(self._page.docname, target), in_detail=titled)
        if kind == "myst" and self._is_built_page(target.partition("#")[0]):
            # MyST knows pages by their source files only: it keeps such a link, but would warn of it.
            self._env.config.nitpick_ignore.add(("myst", target))
        if anything or domain == "py":
            self._supply_objects(target)

    def _is_built_page(self, file: str) -> bool:
        docname = docname_join(self._page.docname, file.removesuffix(".html"))
        return file.endswith(".html") and self.note_document(docname)

    def _outline(self, docname: str) -> Outline | None:
        return self._ask(document_outline, self._page.language, docname)

    def _supply_label(self, name: str, titled: bool) -> None:
        label = self._ask(find_label, self._page.language, name)
        if label is None or label.docname == self._page.docname:
            return
        if not self._page.placed and name in self._std.anonlabels:
            return  # a pasted copy of a page means its own labels
        anchor, title = nodes.make_id(name), label.title and _ESCAPE.sub(r"\1", label.title)
        plain_title = label.title is not None and not _MARKUP.search(_ESCAPE.sub("x", label.title))
        if not (anchor and name.isascii()) or (titled and not plain_title):
            outline = self._outline(label.docname)
            anchor, title = (outline and outline.labels.get(name)) or (anchor, title)
        self._std.anonlabels[name] = (label.docname, anchor)
        if title is not None:
            self._std.labels[name] = (label.docname, anchor, title)

    def _supply_document(self, docname: str, in_detail: bool) -> None:
        if docname == self._page.docname or not self.note_document(docname):
            return
        env = self._env
        env.all_docs[docname] = 0
        env.titles.setdefault(docname, nodes.title(text=docname))
        if in_detail and (outline := self._outline(docname)):
            env.titles[docname] = from_json(outline.title)
            env.metadata[docname]["myst_slugs"] = {slug: (0, *to) for slug, to in outline.slugs.items()}
            for name, (anchor, title) in outline.labels.items():
                self._std.anonlabels.setdefault(name, (docname, anchor))
                if title is not None:
                    self._std.labels.setdefault(name, (docname, anchor, title))

    def _supply_objects(self, target: str) -> None:
        known = self._env.domains.python_domain.objects
        last_name = target.removesuffix("()").rpartition(".")[2]
        for name, kind, docname in self._ask(find_objects, self._page.language, last_name):
            if name not in known or self._page.placed:
                known[name] = ObjectEntry(
                    docname, f"module-{name}" if kind == "module" else name, kind, False
                )

    def _supply_toctree(
        self, toctree: addnodes.toctree, depth: float, titles_only: bool, seen: set[str]
    ) -> None:
        if toctree["hidden"]:
            return
        for docname in toctree.get("includefiles") or list[str]():
            if docname in seen:
                continue
            seen.add(docname)
            outline = self._outline(docname)
            toc = from_json(outline.toc) if outline else nodes.bullet_list()
            self._env.tocs[docname] = toc
            self._env.metadata[docname]["tocdepth"] = outline.toc_depth if outline else 0
            self._env.titles[docname] = from_json(outline.title) if outline else nodes.title(text=docname)
            for nested in list(toc.findall(addnodes.toctree)):
                above = min(_list_depth(nested), 2 if titles_only else depth + 1) - 1
                if above < depth:
                    self._supply_toctree(nested, depth - above, titles_only, seen)
                else:
                    # Sphinx would read the whole tree below it, only to prune it.
                    nested.parent.remove(nested)


def _list_depth(node: nodes.Element) -> int:
    return 0 if node.parent is None else isinstance(node.parent, nodes.bullet_list) + _list_depth(node.parent)
