"""Tell Sphinx's environment just what one page needs to know of the others.

The index names the pages that may define what a reference asks for, and Sphinx reads those. Its own
resolvers and MyST's then do the work, so links come out as in a whole-site build.
"""

import re
from collections.abc import Callable, Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.util import docname_join

from builder.core.pages import PageInput
from builder.engines.builtin.definitions import SYMBOL_DOMAINS, SavedTables, define
from builder.engines.builtin.node_json import from_json
from builder.engines.builtin.outlines import document_outline
from builder.engines.builtin.protocol import DomainEntry, Outline
from builder.markup.mentions import declared_keys, label_keys, name_key, word_keys
from builder.profiles import Profile
from builder.site.lookups import find_definers, find_label, find_objects, is_built
from builder.site.questions import Ask
from builder.site.translations import find_translations

_ESCAPE = re.compile(r"\\([^\w\s]|_)")
# Anything that either format may read as markup, once escapes are gone.
_MARKUP = re.compile(r"[`*|\[<&$~\\\t]|\{\{|_(?![^\W_])|(?<![^\W_])_")
# Smart quotes, and what Sphinx may read as a list, a field or a comment in a title's translation.
_ALTERED_IN_TRANSLATION = re.compile(r"""["'#\n]|--|\.\s?\.|::|^\W|^\w+[.)]\s|\s$""")
_LABEL_ROLES = ("ref", "numref", "keyword")


def _asks_anything(node: addnodes.pending_xref) -> bool:
    return node["reftype"] in ("any", "myst") and not node.get("refdomain")


def _asks_for_label(node: addnodes.pending_xref) -> bool:
    return _asks_anything(node) or (node.get("refdomain") == "std" and node["reftype"] in _LABEL_ROLES)


def _object_keys(node: addnodes.pending_xref) -> list[str]:
    domain, kind, target = node.get("refdomain"), node["reftype"], node["reftarget"]
    if domain in ("citation", "math") or kind == "term":
        return [name_key(target)]
    if kind == "option":
        return word_keys(target)  # it may have a program before it, and a value after
    if _asks_anything(node):
        return [name_key(target), *([] if "/" in target else word_keys(target)[-1:])]
    if domain in ("doc", *SYMBOL_DOMAINS) or kind == "doc" or _asks_for_label(node):
        return []
    return word_keys(target)[-1:]


def _symbol_keys(doctree: nodes.document) -> Iterator[str]:
    for node in doctree.findall(addnodes.pending_xref):
        if node.get("refdomain") in SYMBOL_DOMAINS or (_asks_anything(node) and "/" not in node["reftarget"]):
            yield from declared_keys(node["reftarget"])


class References:
    def __init__(self, env: BuildEnvironment, page: PageInput, profile: Profile, ask: Ask) -> None:
        self._env = env
        self._page = page
        self._ask = ask
        self._std = env.domains.standard_domain
        self._built_by_recommonmark = profile.lint.get("live_markdown") == "recommonmark"
        self._definers: dict[str, list[str]] = {}
        self._learnt = {page.docname}

    def note_document(self, docname: str) -> bool:
        if exists := self._ask(is_built, self._page.language, docname, self._page.source.path):
            self._env.found_docs.add(docname)
        return exists

    def outline(self, docname: str) -> Outline | None:
        return self._ask(document_outline, self._page.language, docname)

    def supply(self, doctree: nodes.document, read: Callable[[str], nodes.document | None]) -> None:
        """`read` has Sphinx read another page into this environment."""
        references = list(doctree.findall(addnodes.pending_xref))
        self._look_up([key for node in references for key in (*self._label_keys(node), *_object_keys(node))])
        self._supply_symbols(doctree, read)
        for reference in references:
            self._supply_reference(reference)
        self._forget_headings(references)
        for toctree in doctree.findall(addnodes.toctree):
            if not toctree["hidden"]:
                depth = toctree["maxdepth"] if toctree["maxdepth"] > 0 else float("inf")
                self._supply_toctree(toctree, depth, toctree, {self._page.docname})

    def _look_up(self, keys: list[str]) -> None:
        if new := set(keys) - self._definers.keys():
            found = self._ask(find_definers, self._page.language, sorted(new))
            self._definers |= {key: found.get(key, []) for key in new}

    def _pages_for(self, keys: list[str]) -> list[str]:
        self._look_up(keys)
        return sorted({docname for key in keys for docname in self._definers[key]} - {self._page.docname})

    def _label_keys(self, node: addnodes.pending_xref) -> list[str]:
        if not _asks_for_label(node):
            return []
        return [name_key(node["reftarget"])] if self._stays_in_page(node) else label_keys(node["reftarget"])

    def _stays_in_page(self, node: addnodes.pending_xref) -> bool:
        """Where recommonmark builds the site, `#name` does not lead to such a heading in another page."""
        is_fragment = _asks_anything(node) and node["reftype"] == "myst" and not node.get("myst_link_uri")
        return is_fragment and self._built_by_recommonmark

    def _forget_headings(self, references: list[addnodes.pending_xref]) -> None:
        """Those that came along with another page's outline, and would attract a link that must stay."""
        staying = {node["reftarget"].lower() for node in references if self._stays_in_page(node)}
        staying -= {node["reftarget"].lower() for node in references if not self._stays_in_page(node)}
        for name in staying & self._std.labels.keys():
            label = self._ask(find_label, self._page.language, name)
            explicit = label or self._definers[name_key(name)]
            if not explicit and self._std.labels[name][0] in self._learnt - {self._page.docname}:
                del self._std.labels[name], self._std.anonlabels[name]

    def _define(self, *definitions: DomainEntry) -> None:
        # A pasted copy of a page means its own labels.
        define(self._env, definitions, winner=None if self._page.placed else self._page.docname)

    def _learn(self, docname: str) -> None:
        if docname not in self._learnt and (outline := self.outline(docname)):
            self._define(*outline.definitions)
        self._learnt.add(docname)

    def _supply_symbols(self, doctree: nodes.document, read: Callable[[str], nodes.document | None]) -> None:
        """Trees of symbols cannot be sent from another child, so their pages are read in this one."""
        aliases = [node for node in doctree.findall(addnodes.desc) if hasattr(node, "sig")]
        alias_keys = [key for alias in aliases for key in declared_keys(alias.sig)]
        keys = list(_symbol_keys(doctree))
        if not keys and not alias_keys:
            return
        tables, done = SavedTables(self._env), set()

        def read_declaring(keys: list[str]) -> Iterator[nodes.document]:
            for docname in self._pages_for(keys):
                if docname not in done and (outline := self.outline(docname)) and outline.symbols:
                    done.add(docname)
                    yield from filter(None, [read(docname)])

        # An alias repeats a declaration, with the references in that.
        keys += [key for other in read_declaring(alias_keys) for key in _symbol_keys(other)]
        list(read_declaring(keys))
        tables.restore()

    def _supply_reference(self, node: addnodes.pending_xref) -> None:
        domain, kind, target = node.get("refdomain"), node["reftype"], node["reftarget"]
        titled = not node.get("refexplicit") or kind in ("numref", "keyword")
        if domain == "doc":
            self._supply_document(target, in_detail=titled or bool(node.get("reftargetid")))
        if _asks_for_label(node):
            self._supply_label(target.lower(), titled, self._pages_for(self._label_keys(node)))
        if _asks_anything(node) or kind == "doc":
            self._supply_document(docname_join(self._page.docname, target), in_detail=titled)
        if kind == "myst" and self._is_built_page(target.partition("#")[0]):
            # MyST knows pages by their source files only: it keeps such a link, but would warn of it.
            self._env.config.nitpick_ignore.add(("myst", target))
        definers = self._pages_for(_object_keys(node))
        for docname in definers:
            self._learn(docname)
        if _asks_anything(node) or domain == "py":
            self._supply_scanned_objects(target, {*definers, self._page.docname})

    def _is_built_page(self, file: str) -> bool:
        docname = docname_join(self._page.docname, file.removesuffix(".html"))
        return file.endswith(".html") and self.note_document(docname)

    def _translated(self, title: str, docname: str) -> str:
        if not self._page.is_translated:
            return title
        return self._ask(find_translations, self._page.language, docname, [title]).get(title, title)

    def _supply_label(self, name: str, titled: bool, definers: list[str]) -> None:
        label = self._ask(find_label, self._page.language, name)
        if label and label.docname not in (*definers, self._page.docname):
            # Most labels need no Sphinx, and an overview may refer to a thousand.
            written = label.title and self._translated(label.title, label.docname)
            anchor, title = nodes.make_id(name), written and _ESCAPE.sub(r"\1", written)
            plain_title = written is not None and not _MARKUP.search(_ESCAPE.sub("x", written))
            plain_title &= not (self._page.is_translated and _ALTERED_IN_TRANSLATION.search(written or ""))
            if not (anchor and name.isascii()) or (titled and not plain_title):
                self._learn(label.docname)
            if self._std.anonlabels.get(name, ("",))[0] != label.docname:
                self._define(DomainEntry("std", "anonlabels", name, (label.docname, anchor)))
                if title is not None:
                    self._define(DomainEntry("std", "labels", name, (label.docname, anchor, title)))
        for docname in reversed(definers):
            if name in self._std.labels and self._std.labels[name][0] > docname:
                break  # the last page to define it counts
            self._learn(docname)

    def _supply_document(self, docname: str, in_detail: bool) -> None:
        if docname == self._page.docname or not self.note_document(docname):
            return
        env = self._env
        env.all_docs[docname] = 0
        env.titles.setdefault(docname, nodes.title(text=docname))
        if in_detail and (outline := self.outline(docname)):
            env.titles[docname] = from_json(outline.title)
            env.metadata[docname]["myst_slugs"] = {slug: (0, *to) for slug, to in outline.slugs.items()}
            self._learn(docname)

    def _supply_scanned_objects(self, target: str, read_by_sphinx: set[str]) -> None:
        last_name = target.removesuffix("()").rpartition(".")[2]
        for name, kind, docname in self._ask(find_objects, self._page.language, last_name):
            if docname not in read_by_sphinx and kind != "module":
                kind = "function" if kind == "decorator" else kind
                self._define(DomainEntry("py", "objects", name, (docname, name, kind, False)))

    def _supply_toctree(
        self, toctree: addnodes.toctree, depth: float, shown: addnodes.toctree, seen: set[str]
    ) -> None:
        if toctree["hidden"] and not shown["includehidden"]:
            return
        for docname in toctree.get("includefiles") or list[str]():
            if docname in seen:
                continue
            seen.add(docname)
            outline = self.outline(docname)
            toc = from_json(outline.toc) if outline else nodes.bullet_list()
            self._env.tocs[docname] = toc
            self._env.metadata[docname]["tocdepth"] = outline.toc_depth if outline else 0
            self._env.titles[docname] = from_json(outline.title) if outline else nodes.title(text=docname)
            for nested in list(toc.findall(addnodes.toctree)):
                above = min(_list_depth(nested), 2 if shown["titlesonly"] else depth + 1) - 1
                if above < depth:
                    self._supply_toctree(nested, depth - above, shown, seen)
                else:
                    # Sphinx would read the whole tree below it, only to prune it.
                    nested.parent.remove(nested)


def _list_depth(node: nodes.Element) -> int:
    return 0 if node.parent is None else isinstance(node.parent, nodes.bullet_list) + _list_depth(node.parent)
