"""sphinxcontrib-bibtex keeps its entries and citations where Sphinx does not see them."""

import pytest

from builder.engines.project.checkouts import differing
from tests.support.project_engine import edited, project_engine, render, text_of, with_files

pytestmark = pytest.mark.slow

ENTRY = "@misc{%s, author = {Ann %s}, title = {Pots}, year = {2001}}\n"
BASE = with_files(
    {
        "docs/conf.py": """\
            extensions = ["sphinxcontrib.bibtex"]
            bibtex_bibfiles = ["works.bib"]
            bibtex_default_style = "unsrt"
            """,
        "docs/index.rst": "Home\n====\n\n.. toctree::\n\n   clay\n   glaze\n   works\n",
        "docs/clay.rst": "Clay\n====\n\nIt is wet.\n",
        "docs/glaze.rst": "Glaze\n=====\n\nSee :cite:t:`shine`.\n",
        "docs/works.rst": "Works\n=====\n\n.. bibliography::\n",
        "docs/works.bib": ENTRY % ("shine", "Potter"),
    }
)


def test_a_change_to_the_entries_or_the_citations_reaches_each_page_that_shows_them(tmp_path):
    with project_engine(tmp_path) as engine:
        warm = engine.open(BASE)

        def affected(head):
            session, edits = warm.session(head), differing(BASE.files, head.files)
            names = [name for _, name in session.affected_documents(warm.session(BASE), edits)]
            return {name: text_of(render(session, f"docs/{name}.rst").html) for name in names}

        citing = edited(BASE, "docs/clay.rst", "wet.", "wet :cite:p:`mud`.")
        head = edited(citing, "docs/works.bib", "@misc", ENTRY % ("mud", "Digger") + "@misc")
        clay = render(warm.session(head), "docs/clay.rst")
        assert (text_of(clay.html), clay.warnings) == ("Clay It is wet [1].", ())
        pages = affected(head)
        assert (list(pages), pages["glaze"]) == (["glaze", "works"], "Glaze See Potter [2].")

        renamed = affected(edited(BASE, "docs/works.bib", "Potter", "Turner"))
        assert renamed["glaze"] == "Glaze See Turner [1]."
        assert affected(edited(BASE, "docs/clay.rst", "wet", "dry")) == {}
