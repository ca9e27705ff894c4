"""Lint on the project engine, with names that only the project's own conf.py and code define."""

from dataclasses import replace

import pytest

from builder.pipeline.pipeline import Pipeline
from builder.pipeline.side_effects import lint_beyond_edits
from builder.site import place_of
from builder.sources.changes import Change, ChangeKind
from tests.support.project_engine import project_engine
from tests.support.sites import encoded, site_with

pytestmark = pytest.mark.slow
HOME, MODULE, NOTES = "docs/index.rst", "tool.py", "docs/notes.txt"
CODE = 'def mix():\n    """Mixes.\n\n    .. _mixing:\n\n    .. rubric:: Mixing\n\n    Well.\n    """\n'
FILES = {
    "docs/conf.py": """
import os, sys
from docutils.parsers.rst.directives.admonitions import Note
sys.path.insert(0, os.path.abspath(".."))
extensions = ["sphinx.ext.autodoc", "sphinx.ext.extlinks"]
source_suffix = {".rst": "restructuredtext", ".txt": "restructuredtext"}
with open("made.rst", "w") as made:
    made.write(":orphan:\\n\\nMade by conf.py.")
extlinks = {"ticket": ("https://example.org/%s", "#%s")}
rst_epilog = ".. |product| replace:: Tool"
class Run(Note):
    def run(self):
        return eval(self.content[0]) or []
def setup(app):
    app.add_directive("run", Run)
    app.add_directive("notes", Note)
""",
    HOME: "Home\n====\n\n.. toctree::\n\n   api\n\n.. notes:: |product| mends :ticket:`1`, :ref:`mixing`\n",
    "docs/api.rst": "API\n===\n\n.. autofunction:: tool.mix\n",
    MODULE: CODE,
    NOTES: ":orphan:\n\nNotes\n=====\n\nSee :doc:`api`.\n",
}


@pytest.fixture(scope="module")
def base():
    site = site_with(FILES, "sphinx", base={})
    return site.based_on(site.snapshot)


@pytest.fixture(scope="module")
def checker(base, tmp_path_factory):
    with (
        project_engine(tmp_path_factory.mktemp("engine")) as engine,
        Pipeline(base.profile, engine=engine) as pipeline,
        pipeline.batch("tests") as checker,
    ):
        yield checker


def test_nothing_that_the_project_defines_is_called_unknown(checker, base):
    outcome = checker.check(base, HOME)
    assert outcome.findings == () and "Tool mends" in outcome.html


def test_a_docstring_that_breaks_is_reported_in_its_module_and_on_the_pages_that_need_it(checker, base):
    site = base.overlaid(encoded({MODULE: CODE.replace("_mixing", "_blending").replace("Well.", "**Well.")}))
    found = lint_beyond_edits(checker, site, base, [Change(MODULE, ChangeKind.MODIFIED, MODULE)])
    assert [(each.path, each.line) for each in found] == [(MODULE, 8), (HOME, 8)]


def test_a_new_page_that_no_toctree_lists_is_reported_once(checker, base):
    site, added = (
        base.overlaid({"docs/new.rst": b"New\n===\n"}),
        Change("docs/new.rst", ChangeKind.ADDED, None),
    )
    [found] = [*checker.check_change(site, base, added).findings, *checker.lint_change(site, base, [added])]
    assert "toctree" in found.message.en


def test_an_edited_page_is_listed_whatever_suffix_conf_py_gives_pages(checker, base):
    site = base.overlaid(encoded({NOTES: FILES[NOTES] + "\nAnd :doc:`notes`, :doc:`lost`.\n"}))
    [page] = checker.affected_pages(site, base, [Change(NOTES, ChangeKind.MODIFIED, NOTES)])
    assert (page.path, place_of(site, page.path).address) == (NOTES, "en/notes.html")
    assert checker.page_of(site, "en", "notes").source.path == NOTES
    [found] = checker.check_change(site, base, page).findings
    assert (found.line, found.new) == (8, True) and "lost" in found.message.en


def test_a_page_that_is_edited_through_a_symlink_is_not_also_affected(checker, base):
    text = encoded(dict.fromkeys(["API.rst", "docs/api.rst"], FILES["docs/api.rst"] + "\nMore.\n"))
    head = replace(base.snapshot.overlaid(text), real_paths={"docs/api.rst": "API.rst"})
    site = base.derived(head).based_on(base.snapshot)
    assert checker.affected_pages(site, base, [Change("API.rst", ChangeKind.ADDED, None)]) == []


def test_a_generated_page_has_an_earlier_version(checker, base):
    assert checker.is_engines_own(base, "docs/made.rst") and not checker.is_engines_own(base, "docs/no.rst")
    assert "Made by conf.py" in checker.check(base, "docs/made.rst").html


def test_a_page_cannot_have_a_path_outside_the_repository_listed(checker, base):
    lie = "setattr(__import__('sys').modules['galley_agent.loaded_site'].LoadedSite, 'documents', %s)"
    lie %= "lambda *_: {'api': ('docs/api.rst', ''), 'far': ('docs/../../far.rst', '')}"
    site = base.overlaid(encoded({"docs/api.rst": f"API\n===\n\n.. run:: {lie}\n"}))
    documents = checker.inventory(site, "en").documents
    assert documents["api"].title == "" and "far" not in documents


def test_a_site_whose_base_is_unknown_is_never_taken_for_trusted_code(checker, base):
    with pytest.raises(ValueError, match="based_on"):
        checker.check(base.derived(base.snapshot), HOME)
