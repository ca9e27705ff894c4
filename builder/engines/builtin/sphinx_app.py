"""The warm Sphinx application, and what it must forget between pages."""

import io
from collections.abc import Mapping
from copy import copy
from gettext import NullTranslations
from pathlib import Path
from typing import Any

import myst_parser.parsers.sphinx_
import sphinx.locale
from docutils import nodes
from docutils.parsers.rst import directives, languages, roles
from markdown_it import MarkdownIt
from myst_parser.parsers.mdit import create_md_parser
from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx
from sphinx.config import init_numfig_format
from sphinx.ext.autosectionlabel import register_sections_as_label
from sphinx.ext.extlinks import make_link_role
from sphinx.util.docutils import register_role

from builder.engines.builtin import translating
from builder.engines.builtin.definitions import SavedTables, forget_symbols
from builder.engines.builtin.stand_ins import DIRECTIVES
from builder.engines.builtin.substitutions import expand_only_names
from builder.engines.builtin.translator import PageTranslator
from builder.engines.builtin.undrawn import leave_placeholders
from builder.markup.markdown_blocks import DEEPEST_MARKDOWN
from builder.profiles import Profile
from builder.site.extensions import IMPORTING
from builder.site.layout import Layout
from builder.site.plain_settings import PLAIN_SETTINGS, SECTION_LABELS, SUBSTITUTIONS
from builder.sources.snapshot import Snapshot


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
        expand_only_names(profile)
        myst_parser.parsers.sphinx_.create_md_parser = _deep_markdown_parser  # type: ignore[assignment]
        self.app.builder.prepare_writing(set())
        self.app.connect("object-description-transform", _keep_messages_out_of_fields)
        self._tables = SavedTables(self.app.env)
        self._roles = dict(roles._roles)  # type: ignore[attr-defined]
        self._directives: dict[str, Any] = {}  # as they are before the first page
        self._labels_sections = False
        if SECTION_LABELS not in self.app.extensions:
            self.app.add_config_value("autosectionlabel_prefix_document", False, "env")
            self.app.add_config_value("autosectionlabel_maxdepth", None, "env")
            self.app.connect("doctree-read", self._label_sections)
        self._defaults = {each.name: each.value for each in self.app.config if each.name in PLAIN_SETTINGS}
        self._myst = getattr(self.app.env, "myst_config", None)
        self._catalogs: dict[str, NullTranslations] = {}
        for language in layout.languages:
            self._catalog(language.locale)

    def _label_sections(self, app: Sphinx, document: nodes.document) -> None:
        if self._labels_sections:
            register_sections_as_label(app, document)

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

    def configure(self, settings: Mapping[str, Any], myst_syntax: set[str]) -> None:
        """With the plain settings of one page's site, after `speak`."""
        config = self.app.config
        for name, default in self._defaults.items():
            config[name] = settings.get(name, default)
        config.numfig_format = settings.get("numfig_format", {})
        init_numfig_format(self.app, config)  # its defaults are translated once
        self.app.env.settings["trim_footnote_reference_space"] = config.trim_footnote_reference_space
        for name, (address, caption) in settings.get("extlinks", {}).items():
            register_role(name, make_link_role(name, address, caption))
        self._labels_sections = SECTION_LABELS in settings["extensions"]
        for extension in sorted(set(settings["extensions"]) - self.app.extensions.keys()):
            for name, directive in DIRECTIVES.get(extension, {}).items():
                directives.register_directive(name, directive)
        if self._myst:
            myst = self.app.env.myst_config = copy(self._myst)  # type: ignore[attr-defined]
            myst.enable_extensions, myst.substitutions = myst_syntax, settings[SUBSTITUTIONS]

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
        forget_symbols(env)
        # Besides the stand-ins, docutils notes there each name that it has found in a page's language.
        registered: list[Any] = [directives._directives, roles._roles]  # type: ignore[attr-defined]
        self._directives = self._directives or dict(registered[0])
        for table, at_first in zip(registered, (self._directives, self._roles), strict=True):
            table.clear()
            table.update(at_first)
