"""The warm Sphinx application. Every call below Sphinx's public interface is in this module."""

import io
import logging
import os
import posixpath
import re
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from gettext import NullTranslations
from pathlib import Path
from typing import Any
from unicodedata import normalize

import myst_parser.parsers.sphinx_
import sphinx.locale
from docutils import nodes
from docutils.parsers.rst import directives, languages, roles
from markdown_it import MarkdownIt
from myst_parser.config.main import TopmatterReadError, read_topmatter
from myst_parser.parsers.mdit import create_md_parser
from pygments.lexers.special import TextLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import init_numfig_format
from sphinx.directives.other import Include, TocTree
from sphinx.environment import _CurrentDocument
from sphinx.ext.extlinks import make_link_role
from sphinx.transforms.post_transforms import ReferencesResolver
from sphinx.util import docname_join
from sphinx.util._pathlib import _StrPath
from sphinx.util.docutils import _parse_str_to_doctree, register_role
from sphinx.util.logging import WarningStreamHandler, getLogger
from sphinx.util.nodes import clean_astext, explicit_title_re

from builder.core.findings import Severity, SphinxWarning
from builder.core.pages import PageInput
from builder.core.text import Expansion, Format, format_of
from builder.engines.builtin import translating
from builder.engines.builtin.definitions import SavedTables, definitions_in, symbols_in
from builder.engines.builtin.job_files import JobFiles
from builder.engines.builtin.node_json import to_json
from builder.engines.builtin.numbering import Numbering, shows_numbers, skeleton
from builder.engines.builtin.outlines import document_source
from builder.engines.builtin.protocol import Outline
from builder.engines.builtin.references import References
from builder.engines.builtin.translator import PageTranslator
from builder.engines.builtin.undrawn import AROUND_EVERY_PAGE, leave_placeholders
from builder.engines.seam import Passage
from builder.markup.markdown_blocks import DEEPEST_MARKDOWN
from builder.profiles import Profile
from builder.site.conf_settings import page_settings
from builder.site.extensions import IMPORTING
from builder.site.layout import Layout
from builder.site.lookups import home_of, list_documents, names_other_project
from builder.site.plain_settings import PLAIN_SETTINGS
from builder.site.questions import Ask
from builder.sources.snapshot import Snapshot
from galley_agent.source_lines import correct_rst_lines

_PICTURE_SUFFIXES = ("svg", "png", "gif", "jpg", "jpeg")
_MOST_WARNINGS = 1000


def sphinx_settings(profile: Profile, language: str) -> dict[str, Any]:
    """What a `conf.py` would hold for one language's site."""
    return {
        "root_doc": Layout(profile, Snapshot()).home(language),
        "language": profile.language(language).locale,
        "source_suffix": {".rst": "restructuredtext", ".md": "markdown", ".ipynb": "markdown"},
        "html_theme": "basic",
        "html_sidebars": {"**": []},
        "html_use_index": False,
        "html_domain_indices": False,
        "html_copy_source": False,
        "html_permalinks": False,
        "html_scaled_image_link": False,
        "smartquotes": False,
        "show_warning_types": False,
        **profile.sphinx,
        **translating.SETTINGS,
    }


def _deep_markdown_parser(*arguments: Any) -> MarkdownIt:
    """By default markdown-it drops the rest of a page at a list ten deep."""
    parser = create_md_parser(*arguments)
    parser.options["maxNesting"] = DEEPEST_MARKDOWN
    return parser


class _Include(Include):
    # `parser` would import a module that the page names.
    option_spec = {name: kind for name, kind in (Include.option_spec or {}).items() if name != "parser"}


class _TocTree(TocTree):
    def parse_content(self, toctree: addnodes.toctree) -> None:
        build: PageBuild = self.env.galley_build  # type: ignore[attr-defined]
        build.note_toctree_entries(list(self.content), toctree["glob"])
        super().parse_content(toctree)


def _keep_messages_out_of_fields(_app: Sphinx, _domain: str, _kind: str, content: nodes.Element) -> None:
    """`confval` puts the complaint about an unknown role among its fields, and Sphinx then stops on it."""
    for fields in content.children:
        if isinstance(fields, nodes.field_list):
            fields[:] = [each for each in fields if not isinstance(each, nodes.system_message)]


def _import_nothing(app: Sphinx) -> None:
    """A module that a page names would come from Galley's environment, and not from the project's."""
    tables: list[Any] = [directives._directives, roles._roles]  # type: ignore[attr-defined]
    for table in tables:
        for name, markup in list(table.items()):
            classes = markup.__mro__ if isinstance(markup, type) else type(markup).__mro__
            if any(each.__module__.startswith(IMPORTING) for each in classes):
                del table[name]
    if "sphinx.ext.viewcode" in app.extensions:
        app.config.viewcode_follow_imported_members = False
        app.connect("viewcode-find-source", lambda _app, _module: ("", {}))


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


class _MultilingualSphinx(Sphinx):
    def _init_i18n(self) -> None:
        """With a language in force, a label such as "Added in version" is fixed as its module is imported.

        With none, Sphinx looks the label up each time that it is used.
        """
        super()._init_i18n()
        sphinx.locale.translators.pop(("general", "sphinx"), None)


class WarmSphinx:
    def __init__(self, profile: Profile, folder: Path) -> None:
        self.profile = profile
        # With no commit at hand, these are the languages that the profile names.
        layout = Layout(profile, Snapshot())
        self.usual_language = layout.source.code
        self.app = _MultilingualSphinx(
            folder,
            None,
            folder / "out",
            folder / "doctrees",
            "html",
            sphinx_settings(profile, self.usual_language),
            status=None,
            warning=io.StringIO(),
        )
        self.app.add_lexer("output", TextLexer)  # of notebook cells
        self.app.set_translator("html", PageTranslator, override=True)
        translating.install(self.app)
        leave_placeholders(self.app)
        _import_nothing(self.app)
        directives.register_directive("include", _Include)
        directives.register_directive("toctree", _TocTree)
        myst_parser.parsers.sphinx_.create_md_parser = _deep_markdown_parser  # type: ignore[assignment]
        self.app.builder.prepare_writing(set())
        self.app.connect("object-description-transform", _keep_messages_out_of_fields)
        transforms = self.app.registry.post_transforms
        transforms[transforms.index(ReferencesResolver)] = _ReferencesResolver
        self._tables = SavedTables(self.app.env)
        self._roles = dict(roles._roles)  # type: ignore[attr-defined]
        self._defaults = {each.name: each.value for each in self.app.config if each.name in PLAIN_SETTINGS}
        self._myst = getattr(self.app.env, "myst_config", None)
        self._catalogs: dict[str, NullTranslations] = {}
        for language in layout.languages:
            self._catalog(language.locale)

    def _catalog(self, locale: str) -> NullTranslations:
        if locale not in self._catalogs:
            sphinx.locale.translators.pop(("general", "sphinx"), None)
            self._catalogs[locale], _ = sphinx.locale.init([sphinx.package_dir / "locale"], locale)
        return self._catalogs[locale]

    def speak(self, language: str) -> None:
        locale = self.profile.language(language).locale
        sphinx.locale.translators["general", "sphinx"] = self._catalog(locale)
        self.app.config.language = locale
        # docutils knows fewer languages than Sphinx, and would complain of the others on every page.
        code = self.app.env.settings["language_code"] = locale if languages.get_language(locale) else "en"
        self.app.builder.docsettings.language_code = code  # type: ignore[attr-defined]

    def configure(self, settings: Mapping[str, Any], is_notebook: bool) -> None:
        """With the plain settings of one page's site, after `speak`."""
        config = self.app.config
        for name, default in self._defaults.items():
            config[name] = settings.get(name, default)
        config.numfig_format = settings.get("numfig_format", {})
        init_numfig_format(self.app, config)  # its defaults are translated once
        self.app.env.settings["trim_footnote_reference_space"] = config.trim_footnote_reference_space
        for name, (address, caption) in settings.get("extlinks", {}).items():
            register_role(name, make_link_role(name, address, caption))
        if self._myst:  # a notebook becomes Markdown of Galley's own making
            syntax = (self.profile.sphinx if is_notebook else settings).get("myst_enable_extensions", ())
            myst = self.app.env.myst_config = copy(self._myst)  # type: ignore[attr-defined]
            myst.enable_extensions = set(syntax)

    def forget_pages(self) -> None:
        """Drop what the last page defined, and what it was told of others."""
        env = self.app.env
        for docname in list(env.found_docs | env.all_docs.keys()):
            self.app.events.emit("env-purge-doc", env, docname)
            env.clear_doc(docname)
        tables: list[Any] = [env.found_docs, env.project._docname_to_path, env.titles, env.tocs, env.metadata]
        for table in (*tables, env.ref_context, env.toc_secnumbers, env.toc_fignumbers):
            table.clear()
        self.app.builder.images.clear()
        self.app.config.nitpick_ignore = set(map(tuple, self.profile.sphinx.get("nitpick_ignore", ())))
        self._tables.restore()
        roles._roles.clear()  # type: ignore[attr-defined]
        roles._roles.update(self._roles)  # type: ignore[attr-defined]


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
        logger.setLevel(logging.WARNING)

    def emit(self, record: logging.LogRecord) -> None:
        self._collect(record)


@dataclass
class PageBuild:
    """One page's way through Sphinx: `read`, then `outline` or `write`."""

    sphinx: WarmSphinx
    page: PageInput
    expansion: Expansion
    files: JobFiles
    ask: Ask

    def __post_init__(self) -> None:
        self.warnings: list[SphinxWarning] = []
        self.passages: list[Passage] = []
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
        self.sphinx.configure(settings, self.page.source.format is Format.NOTEBOOK)
        translating.configure(self._env.config, self.sphinx.profile, self.page, self.ask)
        _WarningCollector(self._note_warning)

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
        # Paths are shown as the author knows them, and never name the job's folder.
        in_job = re.compile(rf"(?:\.\./)*/?{re.escape(str(self.files.root).lstrip('/'))}/?")
        location = in_job.sub("", str(getattr(record, "location", None) or ""))
        text = in_job.sub("", logging.LogRecord.getMessage(record))
        place = re.fullmatch(r"(.*?):(\d*)(?::<translated>.*)?", location)
        path, line = (place[1], int(place[2] or 1)) if place else (self.page.source.path, 1)
        setting = AROUND_EVERY_PAGE.get(posixpath.basename(path))
        if setting and setting not in self.sphinx.profile.sphinx:
            return  # it is no fault of the page, and the rest of `conf.py` may define what is missed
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

    def _without_page_settings(self, text: str) -> str:
        """Front matter may not configure MyST: it could switch on templates, which are code."""
        try:
            keys = read_topmatter(text) or {}
        except TopmatterReadError:
            return text
        if not {"myst", "substitutions", "html_meta"} & keys.keys():
            return text
        end = re.search(r"\n(?:---|\.\.\.).*|\Z", text)
        assert end
        return "\n" * text.count("\n", 0, end.end()) + text[end.end() :]

    def read(self) -> None:
        env, docname = self._env, self.page.docname
        rst = self.page.source.format is Format.RST
        env.prepare_settings(docname)
        parser = self._app.registry.create_source_parser(
            "restructuredtext" if rst else "markdown", config=env.config, env=env
        )
        self._doctree = _parse_str_to_doctree(
            self.expansion.text if rst else self._without_page_settings(self.expansion.text),
            filename=self._file,
            default_role=env.config.default_role,
            default_settings=env.settings,
            env=env,
            events=self._app.events,
            parser=parser,
            transforms=self._app.registry.get_transforms(),
        )
        env.all_docs[docname] = 0
        env.current_document = _CurrentDocument(docname=docname)
        env.ref_context.clear()
        if rst:
            correct_rst_lines(self._doctree, self.expansion.text)

    @property
    def title(self) -> str:
        found = self._doctree.next_node(nodes.section)
        return clean_astext(self._env.titles[self.page.docname]) if found else ""

    def outline(self) -> Outline:
        env, docname = self._env, self.page.docname
        return Outline(
            to_json(env.titles[docname]),
            to_json(env.tocs[docname]),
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

    def _assign_numbers(self) -> None:
        own, language = self.outline(), self.page.language
        numbering = Numbering(
            self._env,
            lambda docname: own if docname == self.page.docname else self._references.outline(docname),
        )
        numbering.assign(language, self.ask(home_of, language), self.ask)

    def write(self) -> str:
        builder: Any = self._app.builder
        docname = self.page.docname
        if shows_numbers(self._env, self._doctree):
            self._assign_numbers()
        self._references.supply(self._doctree, self._read_other)
        doctree = self._env.get_and_resolve_doctree(
            docname, builder, doctree=self._doctree, tags=builder.tags
        )
        doctree.settings = builder.docsettings
        builder.secnumbers, builder.current_docname = {}, docname
        builder.fignumbers = self._env.toc_fignumbers.get(docname, {})
        translator = builder.create_translator(doctree, builder)
        translator.expansion, translator.docname = self.expansion, docname
        translator.path_in_repository = self.files.path_in_repository
        doctree.walkabout(translator)
        return "".join(translator.fragment)
