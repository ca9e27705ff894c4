"""A plain whole-site `sphinx-build` of the Chinese site, with Galley's settings and COPY-FROM expansion."""

import subprocess
import sys
import time
from pathlib import Path

from builder.core.errors import InputError
from builder.core.text import format_of
from builder.engines.builtin.child import expand
from builder.engines.builtin.sphinx_app import sphinx_settings
from builder.site.site import Site

LANGUAGE = "zh"
_NOTEBOOK_OUTPUT_LEXER = """
def setup(app):
    from pygments.lexers.special import TextLexer
    app.add_lexer("output", TextLexer)
"""


def write_conf(site: Site, folder: Path, **overrides: object) -> None:
    settings = sphinx_settings(site.profile, LANGUAGE) | overrides
    lines = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "conf.py").write_text(lines + _NOTEBOOK_OUTPUT_LEXER)


def write_project(site: Site, folder: Path) -> Path:
    """Lay the repository out under `folder`, and return Sphinx's source folder."""
    pages = set(site.index(LANGUAGE).documents.values())
    for path in site.snapshot.files:
        try:
            if path in pages:
                data = expand(site.source(path), site.profile, site.ask).text.encode()
            elif format_of(path) and site.layout.is_page(path) and site.layout.language(path) == LANGUAGE:
                continue  # shadowed by a file of the same name with another suffix
            else:
                data = site.snapshot.read(path, site.limits.picture_bytes)
        except InputError:
            continue
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    sources = folder / site.layout.folder(LANGUAGE)
    english = f"**{site.layout.suffix('en')}.*"
    write_conf(site, sources, exclude_patterns=[*site.profile.sphinx.get("exclude_patterns", ()), english])
    return sources


def sphinx_build(sources: Path, out: Path) -> float:
    """Seconds from start to exit."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sphinx", "-Q", "-b", "html", sources, out], check=True)
    return time.perf_counter() - started
