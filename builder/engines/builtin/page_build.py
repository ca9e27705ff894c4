"""One page's way through the warm Sphinx, which goes below its public interface."""

import json
import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.directives.other import Include, TocTree
from sphinx.environment import _CurrentDocument
from sphinx.transforms.post_transforms import ReferencesResolver
from sphinx.util import docname_join
from sphinx.util._pathlib import _StrPath
from sphinx.util.docutils import _parse_str_to_doctree
from sphinx.util.logging import WarningStreamHandler, getLogger
from sphinx.util.nodes import clean_astext, explicit_title_re

from builder.core.findings import Severity, SphinxWarning
from builder.core.pages import PageInput
from builder.core.text import Expansion, Format, format_of
from builder.engines.builtin import translating
from builder.engines.builtin.definitions import definitions_in, symbols_in
from builder.engines.builtin.job_files import JobFiles
from builder.engines.builtin.node_json import to_json
from builder.engines.builtin.numbering import Numbering, shows_numbers, skeleton
from builder.engines.builtin.outlines import document_source
from builder.engines.builtin.protocol import Outline
from builder.engines.builtin.references import References
from builder.engines.builtin.sphinx_app import WarmSphinx
from builder.engines.seam import Passage
from builder.site.conf_settings import page_settings
from builder.site.lookups import home_of, list_documents, names_other_project
from builder.site.myst_syntax import front_matter, myst_syntax, substitutions
from builder.site.plain_settings import SUBSTITUTIONS
from builder.site.questions import Ask
from builder.site.tex_macros import tex_macros
from galley_agent.source_lines import correct_rst_lines

_PICTURE_SUFFIXES = ("svg", "png", "gif", "jpg", "jpeg")
_MOST_WARNINGS = 1000
_PAGE_SETTINGS = {"myst", "substitutions", "html_meta"}  # in front matter
# The names that Sphinx gives these settings' text, as if it were a file.
_AROUND_EVERY_PAGE = {"<rst_prologue>": "rst_prolog", "<rst_epilogue>": "rst_epilog"}


class _Include(Include):
    # `parser` would import a module that the page names.
    option_spec = {name: kind for name, kind in (Include.option_spec or {}).items() if name != "parser"}

    def run(self) -> Sequence[nodes.Node]:
        build: PageBuild = self.env.galley_build  # type: ignore[attr-defined]
        if build.is_from_conf(self.get_source_info()[0]):
            build.from_conf.add(
                build.files.path_in_repository(self.env.relfn2path(self.arguments[0])[1]) or ""
            )
        return super().run()


class _TocTree(TocTree):
    def parse_content(self, toctree: addnodes.toctree) -> None:
        build: PageBuild = self.env.galley_build  # type: ignore[attr-defined]
        build.note_toctree_entries(list(self.content), toctree["glob"])
        super().parse_content(toctree)


class _ReferencesResolver(ReferencesResolver):
    def warn_missing_reference(self, refdoc: str, typ: str, target: str, *more: Any) -> None:
        build: PageBuild = self.env.galley_build  # type: ignore[attr-defined]
        if not names_other_project(build.sphinx.profile, target):
            super().warn_missing_reference(refdoc, typ, target, *more)

    def _resolve_pending_xref(
        self, node: addnodes.pending_xref, contnode: nodes.Element
    ) -> nodes.reference | None:
        try:
            return super()._resolve_pending_xref(node, contnode)
        except (ValueError, LookupError, AttributeError, AssertionError) as error:
            # Such as a stray brace in the text of a :numref:, on which Sphinx itself would stop.
            message = "The reference %r cannot be resolved: %s"
            getLogger(__name__).warning(message, node["reftarget"], error, location=node, type="ref")
            return None


def let_pages_steer(app: Sphinx) -> None:
    """Install the parts of Sphinx that ask the page in hand."""
    directives.register_directive("include", _Include)
    directives.register_directive("toctree", _TocTree)
    transforms = app.registry.post_transforms
    transforms[transforms.index(ReferencesResolver)] = _ReferencesResolver


def _without_page_settings(text: str) -> str:
    """MyST would follow them all, templates included. `myst_syntax.py` has taken what is safe."""
    keys = front_matter(text)
    if _PAGE_SETTINGS.isdisjoint(keys):
        return text
    plain = {
        str(key): value
        for key, value in keys.items()
        if key not in _PAGE_SETTINGS and isinstance(value, str | int | None)
    }
    end = re.search(r"\n(?:---|\.\.\.).*|\Z", text)
    assert end
    room = "\n" * max(text.count("\n", 0, end.end()) - 1, 1)
    return f"---\n{json.dumps(plain)}{room}---{text[end.end() :]}"


class _WarningCollector(logging.Handler):
    def __init__(self, collect: Callable[[logging.LogRecord], None]) -> None:
        super().__init__(logging.WARNING)
        self._collect = collect
        logger = logging.getLogger("sphinx")
        for handler in list(logger.handlers):
            if isinstance(handler, WarningStreamHandler | _WarningCollector):
                self.filters = handler.filters  # they apply `suppress_warnings` and work out locations
            logger.removeHandler(handler)
        logger.addHandler(self)
        if logger.level != logging.WARNING:  # setting it clears the cache of every logger
            logger.setLevel(logging.WARNING)

    def emit(self, record: logging.LogRecord) -> None:
        self._collect(record)


@dataclass
class PageBuild:
    """`read`, then `outline` or `write`."""

    sphinx: WarmSphinx
    page: PageInput
    expansion: Expansion
    files: JobFiles
    ask: Ask

    def __post_init__(self) -> None:
        self.warnings: list[SphinxWarning] = []
        self.passages: list[Passage] = []
        self.from_conf: set[str] = set()  # the files that the prolog and epilog of a `conf.py` include
        self.expanded = 0  # of MyST's substitutions
        self.lines_being_expanded: dict[str, int] = {}  # by file
        self._app, self._env = self.sphinx.app, self.sphinx.app.env
        self._references = References(self._env, self.page, self.sphinx.profile, self.ask)
        self._file = self.files.root / self.page.source.path
        self._source_folder = _StrPath(self.files.root / self.page.folder)
        self._take_over_environment()

    def _take_over_environment(self) -> None:
        self._app.srcdir = self._app.builder.srcdir = self._source_folder
        self._env.srcdir = self._env.project.srcdir = self._source_folder
        self._env.relfn2path = self._find_file  # type: ignore[method-assign]
        self._env.galley_build = self  # type: ignore[attr-defined]
        self._env.found_docs.add(self.page.docname)
        self._env.project._docname_to_path[self.page.docname] = Path(
            self.page.source.path.removeprefix(self.page.folder)
        )
        self.sphinx.speak(self.page.language)
        settings = page_settings(self.page, self.sphinx.profile, self.ask)
        settings[SUBSTITUTIONS] = substitutions(self.page, settings)
        self.sphinx.configure(settings, myst_syntax(self.page, self.sphinx.profile, self.ask))
        translating.configure(self._env.config, self.sphinx.profile, self.page, self.ask)
        _WarningCollector(self._note_warning)

    def is_from_conf(self, source: str | None) -> bool:
        """What fails there is no fault of the page, and the rest of `conf.py` may define what is missed."""
        if setting := _AROUND_EVERY_PAGE.get(Path(source or "").name):
            return setting not in self.sphinx.profile.sphinx
        return self.files.path_in_repository(source or "") in self.from_conf

    def _find_file(self, filename: str | Path, docname: str | None = None) -> tuple[str, str]:
        """Sphinx's own rule, but never looking at the disk outside the job."""
        name = os.fspath(filename)
        start = self._source_folder if name.startswith("/") else self._file.parent
        path = self.files.path_in_repository(start / name.lstrip("/"))
        if path is None:
            path = f"(outside the repository)/{Path(name).name}"
        elif path.endswith(".*"):
            any(self.files.reveal(path[:-1] + suffix) for suffix in _PICTURE_SUFFIXES)
        elif self.files.reveal(path) and format_of(path) and path.startswith(self.page.folder):
            page = path.removeprefix(self.page.folder).rpartition(".")[0]
            self._references.note_document(normalize("NFC", page))  # as Sphinx spells it
        if not path.startswith(self.page.folder):  # Sphinx reaches it through the source folder
            self._source_folder.mkdir(parents=True, exist_ok=True)
        file = self.files.root / path
        return os.path.relpath(file, self._source_folder), str(file)

    def note_toctree_entries(self, entries: list[str], glob: bool) -> None:
        if glob:
            self._env.found_docs.update(self.ask(list_documents, self.page.language, self.page.source.path))
        for entry in filter(None, entries):
            target = titled[2] if (titled := explicit_title_re.match(entry)) else entry
            docname = target.rpartition(".")[0] if format_of(target) else target
            self._references.note_document(docname_join(self.page.docname, docname))

    def _note_warning(self, record: logging.LogRecord) -> None:
        if len(self.warnings) >= _MOST_WARNINGS:
            return
        location = self.files.as_the_author_knows(str(getattr(record, "location", None) or ""))
        text = self.files.as_the_author_knows(logging.LogRecord.getMessage(record))
        place = re.fullmatch(r"(.*?):(\d*)(?::<translated>.*)?", location)
        path, line = (place[1], int(place[2] or 1)) if place else (self.page.source.path, 1)
        line = self.lines_being_expanded.get(str(self.files.root / path), line)
        is_clash = text.startswith("Duplicate")  # with the page's own definition
        if self.is_from_conf(str(self.files.root / path)) and not is_clash:
            return
        if self.page.is_translated:
            pass  # it is matched with a passage by Sphinx's own line, in whichever file
        elif path.startswith(self.page.source.path) or path == "<unknown>":
            line = self.expansion.author_line(line)
        else:
            text, line = f"{path}:{line}: {text}", self._line_naming(path)
        category = ".".join(filter(None, (getattr(record, "type", ""), getattr(record, "subtype", ""))))
        severity = Severity.ERROR if record.levelno >= logging.ERROR else Severity.WARNING
        self.warnings.append(SphinxWarning(line, severity, category, text))

    def _line_naming(self, included_path: str) -> int:
        text = self.page.source.text
        return text.count("\n", 0, max(text.find(included_path.rpartition("/")[2]), 0)) + 1

    def read(self) -> None:
        env, docname = self._env, self.page.docname
        rst = self.page.source.format is Format.RST
        env.prepare_settings(docname)
        parser = self._app.registry.create_source_parser(
            "restructuredtext" if rst else "markdown", config=env.config, env=env
        )
        self._doctree = _parse_str_to_doctree(
            self.expansion.text if rst else _without_page_settings(self.expansion.text),
            filename=self._file,
            default_role=env.config.default_role,
            default_settings=env.settings,
            env=env,
            events=self._app.events,
            parser=parser,
            transforms=self._app.registry.get_transforms(),
        )
        env.all_docs[docname] = 0
        self._title, self._toc = env.titles[docname], env.tocs[docname]  # numbering swaps these tables
        env.current_document = _CurrentDocument(docname=docname)
        env.ref_context.clear()
        if rst:
            correct_rst_lines(self._doctree, self.expansion.text)

    @property
    def title(self) -> str:
        found = self._doctree.next_node(nodes.section)
        return clean_astext(self._title) if found else ""

    def outline(self) -> Outline:
        env, docname = self._env, self.page.docname
        return Outline(
            to_json(self._title),
            to_json(self._toc),
            env.metadata[docname].get("tocdepth", 0),
            tuple(definitions_in(env, docname)),
            tuple(symbols_in(env, docname)),
            list(skeleton(env, self._doctree)),
            {slug: to[1:] for slug, to in env.metadata[docname].get("myst_slugs", {}).items()},
        )

    def _read_other(self, docname: str) -> nodes.document | None:
        """Its warnings are its own, and go with its build."""
        source = self.ask(document_source, self.page.language, docname)
        if source is None or source.format is Format.NOTEBOOK:
            return None
        page = replace(self.page, source=source)
        other = PageBuild(self.sphinx, page, Expansion(source.text), self.files, self.ask)
        other.read()
        self._take_over_environment()
        self._env.current_document = _CurrentDocument(docname=self.page.docname)
        return other._doctree

    def _supply_with_numbers(self) -> None:
        own, language = cache(self.outline), self.page.language
        numbering = Numbering(
            self._env,
            lambda docname: own() if docname == self.page.docname else self._references.outline(docname),
        )
        if shows_numbers(self._env, self._doctree):
            numbering.assign(language, self.ask(home_of, language), self.ask)
        self._references.supply(self._doctree, self._read_other)
        numbering.number_headings(language, self.ask)

    def write(self) -> str:
        builder: Any = self._app.builder
        docname = self.page.docname
        self._supply_with_numbers()
        doctree = self._env.get_and_resolve_doctree(
            docname, builder, doctree=self._doctree, tags=builder.tags
        )
        doctree.settings = builder.docsettings
        builder.secnumbers, builder.current_docname = self._env.toc_secnumbers.get(docname, {}), docname
        builder.fignumbers = self._env.toc_fignumbers.get(docname, {})
        translator = builder.create_translator(doctree, builder)
        translator.expansion, translator.docname = self.expansion, docname
        translator.path_in_repository = self.files.path_in_repository
        translator.macros = partial(self.ask, tex_macros, self.page.language)
        doctree.walkabout(translator)
        return "".join(translator.fragment)
