"""Write single pages and files of the site, when they are asked for."""

from __future__ import annotations

import os
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from html import escape
from typing import Any

import sphinx
from docutils import nodes

from galley_agent.formulas import configured_macros, formula_attributes
from galley_agent.loaded_site import LoadedSite
from galley_agent.passages import passage_attributes
from galley_agent.source_lines import BLOCKS, OPENING_TAG
from galley_agent.warning_log import Logged

_MAIN = re.compile(rb"""<main\b|\srole=["']?main\b""")
_STATE_OF_A_PAGE = ("current_docname", "imgpath", "dlpath", "secnumbers", "fignumbers")  # of the builder


def _with_main(page: bytes, body: str) -> bytes:
    """Scripts find a page's body by its role, which some themes do not give."""
    own = body.encode(errors="xmlcharrefreplace")
    if not own or _MAIN.search(page):
        return page
    return page.replace(own, b'<div role="main" style="display: contents">' + own + b"</div>", 1)


class Writer:
    def __init__(self, site: LoadedSite) -> None:
        self._site, self._env, self._builder = site, site.env, site.builder
        self._done: set[str] = set()
        self._bodies: dict[str, dict[str, Any]] = {}
        self._unthemed: dict[str, Callable[[], None]] = {}
        self._write_page = self._builder.handle_page
        self._prepare()

    def _prepare(self) -> None:
        # Loading the search index takes longer than writing a page, so it waits until it is asked for.
        with self._replaced("load_indexer", lambda docnames: None):
            self._builder.prepare_writing(set(self._env.all_docs))
        self._indexer, self._builder.indexer = self._builder.indexer, None
        self.note_new_toctrees()

    def _start_writing(self) -> None:
        """Only in a child that has read its pages: an extension may then refuse to read any more."""
        site = self._site
        if self._once("writing") and site.app.events.listeners.get("write-started"):
            with site.log.collecting() as warnings:
                site.app.events.emit("write-started", self._builder)
            site.site_warnings += warnings
            self._prepare()  # with what the handlers have added, such as scripts

    def note_new_toctrees(self) -> None:
        self._env.toctree_includes = dict(sorted(self._env.toctree_includes.items()))
        self._builder.relations = self._env.collect_relations()

    @contextmanager
    def _replaced(self, method: str, replacement: Callable[..., Any]) -> Iterator[None]:
        original = getattr(self._builder, method)
        setattr(self._builder, method, replacement)
        try:
            yield
        finally:
            setattr(self._builder, method, original)

    def _write(self, docname: str) -> None:
        options = {"tags": self._builder.tags} if sphinx.version_info >= (9,) else {}
        doctree = self._env.get_and_resolve_doctree(docname, self._builder, **options)
        self._builder.write_doc_serialized(docname, doctree)
        self._builder.write_doc(docname, doctree)

    def _origin(self, docname: str, own: str, node: Any) -> dict[str, object]:
        if not node.line:
            return {}
        file, line = self._site.locate(docname, f"{node.source or own}:{node.line}") or ("", 0)
        if file == own:
            return {"data-line": line}
        path = self._site.in_repository(file)
        return {"data-source-path": path, "data-source-line": line} if path else {}

    @cached_property
    def _macros(self) -> dict[str, str]:
        return configured_macros(lambda name: getattr(self._env.config, name, None))

    def _with_source_lines(self, docname: str, translator: Any) -> Any:
        """The class is the theme's or an extension's, so the instance is what can be changed."""
        starttag, visit_raw = translator.starttag, translator.visit_raw
        origin_of = partial(self._origin, docname, self._site.source_of(docname))

        def marked_starttag(node: Any, *arguments: Any, **attributes: Any) -> str:
            origin = origin_of(node) if isinstance(node, BLOCKS) else {}
            notes = {**origin, **passage_attributes(node), **formula_attributes(node, lambda: self._macros)}
            return starttag(node, *arguments, **{**attributes, **notes})

        def marked_raw(node: nodes.raw) -> None:
            if not isinstance(node.parent, nodes.TextElement) and (tag := OPENING_TAG.match(node.astext())):
                origin = "".join(f' {k}="{escape(str(v))}"' for k, v in origin_of(node).items())
                node[:] = [nodes.Text(tag[0] + origin + node.astext()[tag.end() :])]
            visit_raw(node)

        translator.starttag, translator.visit_raw = marked_starttag, marked_raw
        return translator

    def _placed(self, docname: str, warning: Logged) -> dict[str, Any]:
        site = self._site
        own = site.source_of(docname)
        file, line = site.locate(docname, warning.place) or (own, 0)
        path = site.in_repository(file)
        return {
            "path": path or site.in_repository(own) or "",
            "line": line if path else 0,
            "is_error": warning.is_error,
            "category": warning.category,
            "text": warning.text.replace(site.checkout + os.sep, ""),
        }

    def body(self, docname: str) -> dict[str, Any]:
        """A page without its theme, which often takes longer than the page.

        It is written only once, since extensions such as sphinxcontrib-bibtex repeat themselves otherwise.
        """
        self._start_writing()
        if docname not in self._bodies:
            self._bodies[docname] = self._write_body(docname)
        return self._bodies[docname]

    def _put_off_theming(self, name: str, *arguments: Any, **options: Any) -> None:
        state = {each: getattr(self._builder, each, None) for each in _STATE_OF_A_PAGE}

        def theme() -> None:
            vars(self._builder).update(state)
            self._write_page(name, *arguments, **options)

        self._unthemed[name] = theme

    def _write_body(self, docname: str) -> dict[str, Any]:
        site, context = self._site, {}
        create = self._builder.create_translator

        def keep(name: str, values: dict[str, Any], **options: Any) -> None:
            context.update(values)
            self._put_off_theming(name, values, **options)

        marked = self._replaced(
            "create_translator", lambda *each: self._with_source_lines(docname, create(*each))
        )
        self._builder.images = {}
        with site.log.collecting() as written, self._replaced("handle_page", keep), marked:
            self._write(docname)
        own = site.source_of(docname)
        about_it = [each for each in site.site_warnings if each.place.partition(":")[0] == own]
        warnings = dict.fromkeys([*site.notes[docname].warnings, *about_it, *written])
        copied = {f"_images/{name}": source for source, name in self._builder.images.items()}
        copied |= {
            f"_downloads/{to}": src for src, (pages, to) in self._env.dlfiles.items() if docname in pages
        }
        sources = {name: site.in_repository(self._in_source_folder(each)) for name, each in copied.items()}
        return {
            "html": context["body"],
            "title": site.title(docname),
            "warnings": [self._placed(docname, each) for each in warnings],
            "copied_files": {name: path for name, path in sources.items() if path},
            "passages": self._passages(docname),
        }

    def _passages(self, docname: str) -> list[tuple[str, int]]:
        """A warning about a docstring's passage has its line in the docstring, or else in the module."""
        notes, found = self._site.notes[docname], []
        for msgid, source, line in notes.passages:
            _file, in_file = self._site.locate(docname, f"{source}:{line}") or ("", line)
            found += [(msgid, each) for each in {line, in_file}]
        return found

    def _in_source_folder(self, name: Any) -> str:
        return os.path.normpath(os.path.join(self._env.srcdir, name))

    def write_search_index(self, stale: set[str]) -> None:
        """Feed these pages into the saved index."""
        if self._indexer is None:
            return
        config = self._builder.config
        language = config.html_search_language or config.language
        options = (language, config.html_search_options, config.html_search_scorer)
        self._builder.indexer = type(self._indexer)(self._env, *options)
        self._builder.load_indexer(stale)
        for docname in sorted(stale & self._env.all_docs.keys()):
            title = self._env.longtitles[docname].astext()
            self._builder.index_page(docname, self._env.get_doctree(docname), title)
            self._site.drop_doctrees()
        self._builder.dump_search_index()
        self._builder.indexer = None

    @cached_property
    def _copied_sources(self) -> dict[str, str]:
        pictures = {f"_images/{name}": source for source, (_pages, name) in self._env.images.items()}
        return pictures | {
            f"_downloads/{name}": source for source, (_pages, name) in self._env.dlfiles.items()
        }

    def _once(self, step: str) -> bool:
        is_first = step not in self._done
        self._done.add(step)
        return is_first

    def _write_static_files(self) -> None:
        if not self._once("static files"):
            return
        self._builder.indexer = self._indexer  # it has the stemmer and the stop words for the search page
        self._builder.copy_static_files()
        self._builder.indexer = None
        self._builder.copy_extra_files()
        # Themes and extensions add their files at this event. One that needs every page must not stop them.
        for listener in sorted(self._site.app.events.listeners["build-finished"], key=lambda x: x.priority):
            try:
                listener.handler(self._site.app, None)
            except Exception:
                traceback.print_exc()

    def _write_extra_page(self, pagename: str) -> None:
        """Indexes, the search page, and extensions' pages such as viewcode's. The slowest come last."""
        if self._once("domain indices"):
            self._builder.domain_indices = [
                (name, index, *index(self._env.domains[name.partition("-")[0]]).generate())
                for name, index, _content, _collapse in self._builder.domain_indices
            ]
        for step in ("gen_additional_pages", "gen_indices", "gen_pages_from_extensions"):
            if pagename not in self._unthemed and self._once(step):
                with self._replaced("handle_page", self._put_off_theming):
                    getattr(self._builder, step)()
        self._apply_theme(pagename)

    def _apply_theme(self, pagename: str) -> None:
        if pagename in self._unthemed:
            self._unthemed[pagename]()
            del self._unthemed[pagename]

    def _copy_source(self, name: str) -> None:
        """Sphinx copies it as it writes the page, which another child may have done."""
        for source in (name, name.removesuffix(self._builder.config.html_sourcelink_suffix)):
            if (docname := self._env.path2doc(source)) in self._env.all_docs:
                self.body(docname)
                self._apply_theme(docname)

    def _draw(self, path: str, stale: set[str]) -> None:
        """A diagram is made as its page is written, which another child may have done."""
        drawing = [docname for docname, notes in self._site.notes.items() if notes.draws]
        for docname in sorted(drawing, key=lambda each: (each not in stale, each)):
            if os.path.isfile(path):
                return
            with suppress(Exception):  # the page itself reports it
                self.body(docname)

    def file(self, name: str, stale: set[str]) -> bytes | None:
        """A file of the built site, by its path there. `stale` are the pages that this child has read."""
        self._start_writing()
        path = os.path.join(self._builder.outdir, name)
        pagename = name.removesuffix(self._builder.out_suffix)
        if name in self._copied_sources:
            path = self._in_source_folder(self._copied_sources[name])
        elif pagename != name and pagename in self._env.all_docs:
            self.body(pagename)
            self._apply_theme(pagename)
        elif name.startswith("_sources/"):
            self._copy_source(name.removeprefix("_sources/"))
        elif name == "searchindex.js":
            if stale and self._once(name):
                self.write_search_index(stale)
        elif name == "objects.inv":
            self._builder.dump_inventory()
        elif name.startswith("_images/"):
            self._draw(path, stale)
            if not os.path.isfile(path):
                self._write_static_files()
        else:
            self._write_static_files()
            if pagename != name and not os.path.isfile(path):
                self._write_extra_page(pagename)
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            data = file.read()
        return _with_main(data, self._bodies[pagename]["html"]) if pagename in self._bodies else data
