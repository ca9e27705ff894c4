import sys
from pathlib import Path

from docutils import nodes

sys.path.insert(0, str(Path(__file__).parent.parent))

project = "Kiln"
copyright = "the Kiln example"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "alabaster"
html_theme_options = {"description": "Firing schedules for pottery"}


def temperature(name, source, celsius, line, inliner, options=None, content=None):
    return [nodes.inline(source, f"{celsius} °C")], []


def setup(app):
    app.add_role("temperature", temperature)
