"""The built-in engine's warm parent: a process that holds Sphinx, and forks a child for each page."""

import tempfile
from importlib import import_module
from pathlib import Path

from sphinx.highlighting import PygmentsBridge

from builder.core.catalogs import load_catalogs
from builder.core.plugins import load_plugins
from builder.engines.builtin.child import Linter, PageBuilder
from builder.engines.builtin.page_build import let_pages_steer
from builder.engines.builtin.protocol import SETUP
from builder.engines.builtin.questions import RENDERING_QUESTIONS
from builder.engines.builtin.shortcuts import take_shortcuts
from builder.engines.builtin.sphinx_app import WarmSphinx
from builder.sandbox.confinement import missing_confinement
from builder.sandbox.forking import Serve, run_parent
from builder.site.layout import Layout
from builder.site.questions import question_table
from builder.sources.snapshot import Snapshot

# A lexer compiles its patterns on first use, which takes longer than a whole page.
_COMMON_LEXERS = (
    "default",
    "python",
    "pycon",
    "text",
    "bash",
    "shell",
    "console",
    "c++",
    "c",
    "yaml",
    "json",
)


def _warm_up(page_builder: PageBuilder, folder: Path) -> None:
    """Do once what would otherwise be loaded or compiled anew in every child."""
    profile = page_builder.setup.profile
    load_plugins(profile.plugins)  # a confined child could not import them
    load_catalogs()
    for language in Layout(profile, Snapshot()).codes:
        for name in ("warm_up.rst", "warm_up.md"):
            page_builder.rehearse(folder, language, name)
    for lexer in _COMMON_LEXERS:
        PygmentsBridge().highlight_block(">>> x = 1", lexer, force=True)
    import_module("urllib.request")  # docutils imports it, with ssl, when a page names a URL
    if page_builder.linter:
        page_builder.linter.warm_up(profile)
    linters = page_builder.linter.questions if page_builder.linter else ()
    for question in question_table(profile, [*RENDERING_QUESTIONS, *linters]).values():
        _ = question.arguments, question.answers
    missing_confinement()
    load_catalogs()  # last, when the plug-ins have registered theirs


def main(linter: Linter | None = None) -> None:
    def prepare(sent: bytes) -> Serve:
        take_shortcuts()
        setup = SETUP.validate_json(sent)
        with tempfile.TemporaryDirectory(prefix="galley-sphinx-") as folder:
            page_builder = PageBuilder(setup, WarmSphinx(setup.profile, Path(folder)), linter)
            let_pages_steer(page_builder.sphinx.app)
            _warm_up(page_builder, Path(folder))
        return page_builder.serve

    run_parent(prepare)


if __name__ == "__main__":
    main()
