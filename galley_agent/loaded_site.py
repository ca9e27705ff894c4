"""The project's Sphinx application, and what is noted of each page as Sphinx reads it."""

from __future__ import annotations

import os
import pickle
import re
import sys
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.domains import Domain
from sphinx.errors import ExtensionError
from sphinx.transforms import SphinxTransform
from sphinx.util.nodes import clean_astext

from galley_agent.generated import GeneratedFiles, run_apidoc
from galley_agent.numbering import number_afresh
from galley_agent.overlay import Overlay
from galley_agent.passages import BEFORE_TRANSLATION, keep_markdown_lines, note_passages
from galley_agent.rewriting import RewriteTracer
from galley_agent.source_lines import correct_rst_lines
from galley_agent.source_map import DocstringLines, DocstringTracer, locate
from galley_agent.warning_log import Logged, WarningLog

_WORD = re.compile(r"\w+")
_OTHER_DEFINITION = re.compile(r"(?:other instance in|also defined at) ([^,:\n]+)")
C_DECLARATIONS = "<c>"  # stands for a word in a page with a C or C++ alias, which may show any of them
_LONGEST_ERROR = 500
_TABLES = (list, dict, set)
_FIRST, _LAST = 0, 1000  # priorities of event handlers


def words_of(name: object) -> list[str]:
    return _WORD.findall(str(name).lower()) or [str(name)]


def describe_error(error: BaseException, checkout: str) -> dict[str, str]:
    cause = getattr(error, "orig_exc", None) or error.__cause__ or error
    cause.__traceback__ = None  # lets go of what filled the memory
    text = str(cause).strip() if cause is error or not isinstance(error, ExtensionError) else str(error)
    return {"kind": type(cause).__name__, "text": text.replace(checkout + os.sep, "")[-_LONGEST_ERROR:]}


@dataclass
class PageNotes:
    opened: set[str] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)
    # The words in its references' targets. Each domain has its own way to match, and all need a word.
    referred_words: set[str] = field(default_factory=set)
    # It holds a placeholder that an extension fills from other pages, such as a `todolist`.
    collects: bool = False
    runs_programs: bool = False
    draws: bool = False  # an extension may make a picture as it is written, such as a diagram
    code_languages: set[str] = field(default_factory=set)
    docstrings: DocstringLines = field(default_factory=dict)
    author_lines: list[int] = field(default_factory=list)  # if an extension rewrites the page
    warnings: list[Logged] = field(default_factory=list)
    seconds: float = 0
    # Where catalogs translate the site: each passage's msgid, source and line.
    passages: list[tuple[str, str, int]] = field(default_factory=list)

    @property
    def reads_python(self) -> bool:
        return bool(self.docstrings) or any(path.endswith(".py") for path in self.opened)


class _Application(Sphinx):
    def _init_builder(self) -> None:
        """Extensions now go through the pages, of which a saved environment lacks the new ones."""
        if self.env.all_docs:
            self.env.find_files(self.config, self.builder)
        vars(self.env).pop("autoapi_max_mtime", None)  # or AutoAPI would take its pages to be still there
        super()._init_builder()


class LoadedSite:
    """The set-up's `folder` holds `checkout/`, and `build/` for what Sphinx saves and writes."""

    def __init__(self, setup: dict[str, Any], overlay: Overlay) -> None:
        folder = setup["folder"]
        self.checkout = os.path.join(folder, "checkout")
        self._setup, self.overlay = setup, overlay
        build = os.path.join(folder, "build")
        self._notes_file = os.path.join(build, "doctrees", "galley.pickle")
        self.generated = GeneratedFiles(folder)
        changed = [os.path.join(self.checkout, path) for path in setup["changed"]]
        generating = nullcontext() if setup["is_complete"] else self.generated.made_afresh(changed)
        with generating, overlay.watching() as self.setup_uses:
            if not setup["is_complete"]:
                run_apidoc(self.checkout, setup.get("apidoc_runs", ()))
            self.app: Any = _Application(
                os.path.normpath(os.path.join(self.checkout, setup["source"])),
                os.path.dirname(os.path.join(self.checkout, setup["conf"])),
                os.path.join(build, "html"),
                os.path.join(build, "doctrees"),
                "html",
                setup["overrides"],
                status=sys.stdout,
                warning=sys.stderr,
                freshenv=not os.path.exists(self._notes_file),
            )
        # Their attributes differ between versions of Sphinx.
        self.env: Any = self.app.env
        self.builder: Any = self.app.builder
        self.log = WarningLog()
        self.notes: dict[str, PageNotes] = {}
        self.modules_used: list[str] = []  # by reading, so that a later parent can load them beforehand
        if self.env.all_docs:
            with open(self._notes_file, "rb") as file:
                self.notes, self.modules_used = pickle.load(file)
        self.site_warnings: list[Logged] = []
        self.is_translated = False
        self.on_page: Callable[[str], None] = lambda docname: None
        self._pages_read: list[str] = []
        self._tracer = DocstringTracer(self.checkout)
        if "autodoc-process-docstring" in self.app.events.events:
            self.app.connect("autodoc-process-docstring", self._tracer.before, _FIRST)
            self.app.connect("autodoc-process-docstring", self._tracer.after, _LAST)
        if "sphinx-click-process-description" in self.app.events.events:
            self.app.connect("sphinx-click-process-description", self._tracer.note_command)
        self._rewriting = RewriteTracer()
        self.app.connect("source-read", self._rewriting.before, _FIRST)
        self.app.connect("source-read", self._rewriting.after, _LAST)
        self._before_the_check: dict[str, Any] = {}
        self.app.connect("env-before-read-docs", self._forget_pages, _LAST)
        self._read_doc: Callable[..., None] = self.builder.read_doc
        self._store_doctree: Callable[..., None] = self.builder.write_doctree
        vars(self.builder).update(read_doc=self._read_page, write_doctree=self._note_doctree)
        if setup.get("is_translated"):
            self._note_passages()

    def started_again(self, changed: Collection[str]) -> LoadedSite:
        """The same conf.py and extensions, run on the files as they now are, from the saved state."""
        return LoadedSite({**self._setup, "is_complete": False, "changed": changed}, self.overlay)

    def _note_passages(self) -> None:
        site = self

        class NotePassages(SphinxTransform):
            default_priority = BEFORE_TRANSLATION

            def apply(self, **kwargs: Any) -> None:
                notes = site.notes.setdefault(site.env.docname, PageNotes())
                for msgid, node in note_passages(self.document):
                    notes.passages.append((msgid, str(node.source or ""), node.line or 0))

        self.app.add_transform(NotePassages)
        keep_markdown_lines(self.app)
        self.is_translated = True

    def source_of(self, docname: str) -> str:
        return str(self.env.doc2path(docname))

    def documents(self, docnames: Collection[str]) -> dict[str, tuple[str, str]]:
        """The path of each in the repository, where a generated page is not committed, and its title."""
        return {
            name: (os.path.relpath(self.source_of(name), self.checkout), self.title(name))
            for name in docnames
        }

    def title(self, docname: str) -> str:
        has_one = self.env.tocs[docname].next_node(nodes.reference) is not None
        return clean_astext(self.env.titles[docname]) if has_one else ""

    def locate(self, docname: str, place: str) -> tuple[str, int] | None:
        """The file and line that an author knows, for a place that Sphinx names in a page."""
        notes = self.notes[docname]
        found = locate(place, notes.docstrings)
        if found and 0 < found[1] <= len(notes.author_lines) and found[0] == self.source_of(docname):
            return found[0], notes.author_lines[found[1] - 1]
        return found

    def in_repository(self, path: str) -> str | None:
        return path[len(self.checkout) + 1 :] if path.startswith(self.checkout + os.sep) else None

    def _read_page(self, docname: str, **options: Any) -> None:
        self.on_page(docname)
        self._pages_read.append(docname)
        notes = self.notes[docname] = PageNotes()
        self._tracer.start_page()
        self._rewriting.written = self._rewriting.read = ""
        started = time.process_time()
        with self.overlay.watching() as uses, self.log.collecting() as notes.warnings:
            self._read_doc(docname, **options)
        notes.seconds = time.process_time() - started
        declared = (os.path.join(self.env.srcdir, each) for each in self.env.dependencies.get(docname, ()))
        opened = {*uses.opened, *self._tracer.files, *map(os.path.abspath, declared), self.source_of(docname)}
        notes.opened = {sys.intern(each) for each in opened if self.in_repository(each)}
        notes.probed = {
            sys.intern(each) for each in uses.probed - opened if not each.endswith((".py", ".pyc"))
        }
        notes.runs_programs = uses.runs_programs
        notes.docstrings = self._tracer.found
        notes.author_lines = self._rewriting.author_lines()

    def _note_doctree(self, docname: str, doctree: nodes.document, **options: Any) -> None:
        notes = self.notes.setdefault(docname, PageNotes())
        drawn = self.app.registry.translation_handlers.get("html", {})
        for node in doctree.findall(nodes.Element):
            if isinstance(node, addnodes.pending_xref):
                notes.referred_words.update(map(sys.intern, words_of(node.get("reftarget", ""))))
                notes.collects |= _hides_its_names(self.env, node.get("refdomain") or "")
            elif isinstance(node, nodes.literal_block):
                notes.code_languages.add(str(node.get("language", "default")))
            elif type(node).__name__ == "AliasNode":
                notes.referred_words.add(C_DECLARATIONS)
            elif isinstance(node, (nodes.math, nodes.math_block)):
                notes.draws |= self.builder.math_renderer_name == "imgmath"
            elif type(node).__name__ in drawn:
                notes.draws |= not node.children or "parts" in node  # an inheritance diagram holds its links
            elif _is_filled_from_other_pages(node):
                notes.collects = True
        if self.is_translated:  # or a translation's own document, and with it the whole site, would be saved
            for each in doctree.findall(include_self=False):
                each.document = doctree
        if self.source_of(docname).endswith((".rst", ".txt")):
            correct_rst_lines(doctree, self._rewriting.read)
        self._store_doctree(docname, doctree, **options)

    def pages_using(self, changed: Collection[str], come_or_gone: Collection[str]) -> set[str]:
        """`come_or_gone` are those of the `changed` files that only one side has."""
        probes = set(come_or_gone)
        for path in come_or_gone:
            while self.in_repository(path := os.path.dirname(path)):
                probes.add(path + os.sep)
        using = {
            docname
            for docname, notes in self.notes.items()
            if not notes.opened.isdisjoint(changed) or not notes.probed.isdisjoint(probes)
        }
        if any(path.endswith(tuple(self.app.config.source_suffix)) for path in come_or_gone):
            using |= self.env.reread_always  # such as a page whose toctree names one that is missing
        if come_or_gone:
            using |= {docname for docname, notes in self.notes.items() if notes.runs_programs}
        return using

    def _rivals_of(self, docnames: set[str]) -> set[str]:
        """Pages that define one name are read together, so that the same one wins as in a clean build."""
        pairs = [
            {docname, self.env.path2doc(other) or other}
            for docname, notes in self.notes.items()
            for warning in notes.warnings
            for other in _OTHER_DEFINITION.findall(warning.text)
        ]
        found = set(docnames)
        while more := {each for pair in pairs if pair & found for each in pair} - found:
            found |= more
        return found - docnames

    def _forget_pages(self, _app: Sphinx, _env: Any, docnames: list[str]) -> None:
        """Sphinx forgets each page only as it comes to it, and takes a label that moved for a duplicate."""
        for docname in self.env.all_docs.keys() & docnames:
            self.app.events.emit("env-purge-doc", self.env, docname)
            self.env.clear_doc(docname)

    def read(self, outdated: Callable[[bool], tuple[set[str], set[str], set[str]]]) -> list[str]:
        """Sphinx's reading phase, with `outdated` for `get_outdated_files`. Returns the pages it read."""

        def outdated_with_toctrees(config_changed: bool) -> tuple[set[str], set[str], set[str]]:
            # A translated doctree may refer to the environment, which must then be fit to pickle with it.
            for name in ("get_outdated_files", "find_files"):
                vars(self.env).pop(name, None)
            added, changed, removed = outdated(config_changed)
            for docname in removed:  # as in a clean build, the toctree that names it is at fault
                changed |= self.env.files_to_rebuild.get(docname, set())
            changed |= self._rivals_of(changed | removed)
            for docname in removed:
                self.notes.pop(docname, None)
            return added, (changed & self.env.found_docs) - added, removed

        for name, table in self._before_the_check.items():
            if table is None:
                vars(self.env).pop(name, None)
            else:
                setattr(self.env, name, table)
        self._before_the_check = {}
        self._pages_read = []
        self.env.get_outdated_files = outdated_with_toctrees
        try:
            updated = self.builder.read()
        finally:
            vars(self.env).pop("get_outdated_files", None)
        for docname in self._pages_read:
            getattr(self.env, "_pickled_doctree_cache", {}).pop(docname, None)
        vars(self.env).pop("master_doctree", None)
        with self.log.collecting() as self.site_warnings:
            number_afresh(self.app, set(updated))
        return self._pages_read

    def rehearse(self, docnames: set[str]) -> None:
        """Read pages again to warm the parsers. Their doctrees stay, as other processes may be using them."""
        store, self._store_doctree = self._store_doctree, lambda *_, **__: None
        if docnames:
            self.read(lambda _config_changed: (set(), docnames, set()))
        self._store_doctree = store

    def check_consistency(self) -> None:
        """Some extensions add to the environment then. Sphinx saves it before that, so `read` undoes it."""
        tables = {name: copy(each) for name, each in vars(self.env).items() if type(each) in _TABLES}
        with self.log.collecting() as warnings:
            self.env.check_consistency()
        self._before_the_check = {
            name: tables.get(name)
            for name, each in vars(self.env).items()
            if type(each) in _TABLES and (name not in tables or len(each) != len(tables[name]))
        }
        self.site_warnings += warnings

    def drop_doctrees(self) -> None:
        """Sphinx keeps them in memory for a writing phase, which the parent never has."""
        for name in ("_write_doc_doctree_cache", "_pickled_doctree_cache"):
            getattr(self.env, name, {}).clear()
        vars(self.env).pop("master_doctree", None)

    def save(self) -> None:
        environment_file = os.path.join(self.app.doctreedir, ENV_PICKLE_FILENAME)
        for path, state in (
            (environment_file, self.env),
            (self._notes_file, (self.notes, self.modules_used)),
        ):
            with open(f"{path}.new", "wb") as file:
                pickle.dump(state, file, pickle.HIGHEST_PROTOCOL)
            os.replace(f"{path}.new", path)


def _hides_its_names(env: Any, domain: str) -> bool:
    """An extension's domain need not list what it defines, so a change to any page may alter a reference."""
    if domain in ("citation", "cite") or domain not in env.domains:  # their names are found in other ways
        return False
    return type(env.domains[domain]).get_objects is Domain.get_objects


def _is_filled_from_other_pages(placeholder: nodes.Element) -> bool:
    """Of a node that has no visitor. Any extension's may be, unless it is drawn as its base class."""
    kind = type(placeholder)
    if kind.__module__.startswith(("docutils.", "sphinx.")):
        return kind.__name__ == "todolist"
    return not issubclass(
        kind, (nodes.container, nodes.inline, nodes.reference, nodes.image, nodes.Admonition)
    )
