"""Galley's own search of a trusted project, whose API pages have their text from docstrings."""

from tests.webapp.trusted.conftest import SITE, add_trusted

CODE = '''\
class Kiln:
    """Holds the pots."""

    def vent(self):
        """Let the fumes out."""


def glaze():
    """Dip it in celadon."""
'''
WITH_API = SITE | {
    "docs/conf.py": SITE["docs/conf.py"] + "import os, sys\nsys.path.insert(0, os.path.abspath('..'))\n"
    "extensions = ['sphinx.ext.autodoc', 'sphinx.ext.autosummary']\n",
    "docs/api.rst": "API\n===\n\nRead :doc:`firing` first.\n\n.. autoclass:: pottery.Kiln\n   :members:\n",
    "docs/list.rst": "List\n====\n\n.. autosummary::\n   :toctree: made\n\n   pottery.glaze\n",
    "pottery.py": CODE,
}


def test_docstrings_are_found_as_each_pull_request_has_them(server, tmp_path):
    repo = add_trusted(server, tmp_path, WITH_API)
    of_pages, of_code = (
        server.preview(repo.pull(files), project=repo.slug)["plain_site_url"]
        for files in (
            {"docs/firing.rst": "Baking\n======\n\nHeat it gently.\n"},
            {"pottery.py": CODE.replace("fumes", "smoke")},
        )
    )

    def found(site_url, query):
        return [hit["url"].partition("/en/")[2] for hit in server.search(site_url, "en", query)]

    assert found(of_code, "the smoke out") == found(of_pages, "the fumes out") == ["api.html"]
    assert found(of_code, "fumes") == found(of_pages, "smoke") == []
    assert found(of_pages, "Kiln.vent") == ["api.html#pottery.Kiln.vent"]
    assert sorted(found(of_pages, "in celadon")) == ["list.html", "made/pottery.glaze.html"]
    assert found(of_pages, "gently") == ["firing.html"]
    assert found(of_pages, "Read Baking first") == found(of_code, "Read Firing first") == ["api.html"]
