"""The warm Sphinx application. Every call below Sphinx's public interface is in this module."""

import io
import logging
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sphinx.locale
from docutils import nodes
from docutils.parsers.rst import directives, roles
from myst_parser.config.main import TopmatterReadError, read_topmatter
from pygments.lexers.special import TextLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.directives.other import Include, TocTree
from sphinx.environment import _CurrentDocument
from sphinx.util import docname_join
from sphinx.util._pathlib import _StrPath
from sphinx.util.docutils import _parse_str_to_doctree
from sphinx.util.logging import WarningStreamHandler
from sphinx.util.nodes import clean_astext, explicit_title_re

from builder.findings import Severity, SphinxWarning
from builder.index.lookups import list_documents
from builder.pages import PageInput
from builder.profiles import Profile
from builder.questions import Ask
from builder.render.job_files import JobFiles
from builder.render.node_json import to_json
from builder.render.protocol import Outline
from builder.render.references import References
from builder.render.source_lines import correct_rst_lines
from builder.render.translator import PageTranslator
from builder.text import Expansion, Format, format_of

_PICTURE_SUFFIXES = ("svg", "png", "gif", "jpg", "jpeg")
_MOST_WARNINGS = 1000


def sphinx_settings(profile: Profile, language: str) -> dict[str, Any]:
    """What a `conf.py` would hold for one language's site."""
    return {
        "root_doc": profile.languages[language].home,
        "language": profile.languages[language].locale,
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
        "locale_dirs": [],
    } | profile.sphinx


class _Include(Include):
    # `parser` would import a module that the page names.
    option_spec = {name: kind for name, kind in (Include.option_spec or {}).items() if name != "parser"}


class _TocTree(TocTree):
    def parse_content(self, toctree: addnodes.toctree) -> None:
        build: PageBuild = self.env.galley_build  # type: ignore[attr-defined]
        build.note_toctree_entries(list(self.content), toctree["glob"])
        super().parse_content(toctree)


class WarmSphinx:
    def __init__(self, profile: Profile, folder: Path) -> None:
        self.profile = profile
        self.app = Sphinx(
            folder,
            None,
            folder / "out",
            folder / "doctrees",
            "html",
            sphinx_settings(profile, "zh"),
            status=None,
            warning=io.StringIO(),
        )
        self.app.add_lexer("output", TextLexer)  # of notebook cells
        self.app.set_translator("html", PageTranslator, override=True)
        directives.register_directive("include", _Include)
        directives.register_directive("toctree", _TocTree)
        self.app.builder.prepare_writing(set())
        std = self.app.env.domains.standard_domain
        registries: list[dict[str, Any]] = [std.labels, std.anonlabels, roles._roles]  # type: ignore[attr-defined]
        self._registries = [(registry, dict(registry)) for registry in registries]
        self._catalogs = {}
        for name, language in profile.languages.items():
            sphinx.locale.translators.pop(("general", "sphinx"), None)
            self._catalogs[name], _ = sphinx.locale.init([sphinx.package_dir / "locale"], language.locale)

    def speak(self, language: str) -> None:
        locale = self.profile.languages[language].locale
        sphinx.locale.translators["general", "sphinx"] = self._catalogs[language]
        self.app.config.language = self.app.env.settings["language_code"] = locale
        self.app.builder.docsettings.language_code = locale  # type: ignore[attr-defined]

    def forget_pages(self) -> None:
        """Drop what the last page defined, and what it was told of others."""
        env = self.app.env
        for docname in list(env.found_docs | env.all_docs.keys()):
            self.app.events.emit("env-purge-doc", env, docname)
            env.clear_doc(docname)
        tables: list[Any] = [env.found_docs, env.project._docname_to_path, env.titles, env.tocs, env.metadata]
        for table in (*tables, env.ref_context, env.domains.python_domain.objects):
            table.clear()
        self.app.builder.images.clear()
        self.app.config.nitpick_ignore = set(map(tuple, self.profile.sphinx.get("nitpick_ignore", ())))
        for registry, initial in self._registries:
            registry.clear()
            registry.update(initial)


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
        self._app, self._env = self.sphinx.app, self.sphinx.app.env
        self._references = References(self._env, self.page, self.ask)
        self._file = self.files.root / self.page.source.path
        self._source_folder = _StrPath(self.files.root / self.page.folder)
        self._app.srcdir = self._app.builder.srcdir = self._source_folder
        self._env.srcdir = self._env.project.srcdir = self._source_folder
        self._env.relfn2path = self._find_file  # type: ignore[method-assign]
        self._env.found_docs.add(self.page.docname)
        self._env.project._docname_to_path[self.page.docname] = Path(
            self.page.source.path.removeprefix(self.page.folder)
        )
        self.sphinx.speak(self.page.language)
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
            self._references.note_document(path.removeprefix(self.page.folder).rpartition(".")[0])
        file = self.files.root / path
        return os.path.relpath(file, self._source_folder), str(file)

    def note_toctree_entries(self, entries: list[str], glob: bool) -> None:
        if glob:
            self._env.found_docs.update(self.ask(list_documents, self.page.language))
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
        place = re.fullmatch(r"(.*?):(\d*)", location)
        path, line = (place[1], int(place[2] or 1)) if place else (self.page.source.path, 1)
        if path.startswith(self.page.source.path) or path == "<unknown>":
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
        message = "MyST settings in front matter are ignored: a preview takes them from the project's profile"
        self.warnings.append(SphinxWarning(1, Severity.WARNING, "myst.topmatter", message))
        end = re.search(r"\n---.*|\Z", text)
        assert end
        return "\n" * text.count("\n", 0, end.end()) + text[end.end() :]

    def read(self) -> None:
        env, docname = self._env, self.page.docname
        rst = self.page.source.format is Format.RST
        env.prepare_settings(docname)
        env.galley_build = self  # type: ignore[attr-defined]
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
        std = env.domains.standard_domain
        return Outline(
            to_json(env.titles[docname]),
            to_json(env.tocs[docname]),
            env.metadata[docname].get("tocdepth", 0),
            {
                name: (anchor, std.labels[name][2] if name in std.labels else None)
                for name, (owner, anchor) in std.anonlabels.items()
                if owner == docname
            },
            {slug: to[1:] for slug, to in env.metadata[docname].get("myst_slugs", {}).items()},
        )

    def write(self) -> str:
        builder: Any = self._app.builder
        docname = self.page.docname
        self._references.supply(self._doctree)
        doctree = self._env.get_and_resolve_doctree(
            docname, builder, doctree=self._doctree, tags=builder.tags
        )
        doctree.settings = builder.docsettings
        builder.secnumbers, builder.fignumbers, builder.current_docname = {}, {}, docname
        translator = builder.create_translator(doctree, builder)
        translator.expansion, translator.docname = self.expansion, docname
        doctree.walkabout(translator)
        return "".join(translator.fragment)
