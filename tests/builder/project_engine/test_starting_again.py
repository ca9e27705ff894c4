"""Pages that are made as Sphinx starts, by conf.py, an extension or `sphinx-apidoc`."""

import pytest

from builder.engines.project.checkouts import differing
from builder.pipeline.trusted import site_confs
from builder.profiles import load_profile
from tests.support.project_engine import edited, project_engine, render, text_of, with_files

pytestmark = pytest.mark.slow

BASE = with_files(
    {
        "docs/conf.py": """\
            import ast, jinja2, os, pathlib, shutil, sys
            sys.path.insert(0, os.path.abspath(".."))
            extensions = ["sphinx.ext.autodoc"]
            exec(open("settings.txt").read())
            if os.path.exists("local.cfg"):
                exec(open("local.cfg").read())
            sys.path.insert(0, os.path.abspath("."))
            from shared import rst_prolog
            rst_epilog = open("links.txt").read()
            extensions.append("myst_parser")
            myst_enable_extensions, myst_substitutions = ["substitution"], {"tip": open("../TIP.md").read()}
            for note in pathlib.Path("../notes").glob("*.rst"):
                pathlib.Path(note.name).write_text(jinja2.Template(note.read_text()).render())
            shutil.copy("../README.rst", "readme.rst")
            if "online" in (readme := open("readme.rst").read()):
                raise OSError("it needs the network")
            if "quietly" not in readme:
                open("fetched.inc", "w").close()
            shutil.rmtree("api", ignore_errors=True)
            pathlib.Path("api").mkdir()
            for module in pathlib.Path("../samples").glob("*.py"):
                said = ast.get_docstring(ast.parse(module.read_text()))
                pathlib.Path(f"api/{module.stem}.rst").write_text(f"Sample\\n======\\n\\n{said}\\n")
            """,
        "docs/settings.txt": "project = 'Pond'\n",
        "docs/shared.py": "rst_prolog = open('names.txt').read()\n",
        "docs/names.txt": ".. |bird| replace:: duck\n",
        "docs/tips.md": "---\norphan: true\n---\n# Tips\n\n{{ tip }}\n",
        "TIP.md": "Bring bread.",
        "notes/ice.rst": ":orphan:\n\nIce\n===\n\nIt is {{ 1 + 1 }} cm thick.\n",
        "docs/links.txt": ".. |depth| replace:: shallow\n",
        "docs/index.rst": "Home\n====\n\n.. toctree::\n   :glob:\n\n   readme\n   water\n   api/*\n",
        "docs/water.rst": "Water\n=====\n\nIt is |depth|.\n",
        "README.rst": "Pond\n====\n\nDucks live here.\n",
        "pond/__init__.py": '"""Lilies grow."""\n',
        ".readthedocs.yaml": "build: {jobs: {pre_build: [cd docs && sphinx-apidoc -T -o code ../pond]}}\n",
        "samples/swim.py": '"""Swim slowly."""\n',
    }
)


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    sites = site_confs(BASE, load_profile("sphinx"))
    with project_engine(tmp_path_factory.mktemp("starting"), sites=sites) as engine:
        yield engine.open(BASE)


def affected(warm, head):
    session = warm.session(head)
    found = session.affected_documents(warm.session(BASE), differing(BASE.files, head.files))
    return {name: text_of(session.render_document(session.forks["en"], name).html) for _, name in found}


@pytest.mark.parametrize(
    ("path", "old", "new", "pages"),
    [
        ("README.rst", "Ducks", "Geese", {"readme": "Pond Geese live here."}),
        ("docs/links.txt", "shallow", "deep", {"water": "Water It is deep."}),
        ("TIP.md", "bread", "peas", {"tips": "Tips Bring peas."}),
        ("notes/ice.rst", "thick", "thin", {"ice": "Ice It is 2 cm thin."}),
        ("samples/swim.py", "slowly", "fast", {"api/swim": "Sample Swim fast."}),
        ("pond/__init__.py", "grow", "float", {"code/pond": "pond package Module contents Lilies float."}),
    ],
)
def test_the_pages_that_are_made_of_it_show_the_change(warm, path, old, new, pages):
    head = edited(BASE, path, old, new)
    assert (affected(warm, head), warm.session(head).left_out) == (pages, [])


def test_the_changes_code_stays_out_of_that_start(warm):
    code = dict.fromkeys(["docs/local.cfg", "docs/settings.txt"], "raise SystemExit\n")
    code |= {"notes/ice.rst": "{{ 6 * 7 }}\n", "samples/dive.py": '"""Dive."""\n'}
    head = with_files(code, edited(BASE, "README.rst", "Ducks", "Geese"))
    assert affected(warm, head) == {"readme": "Pond Geese live here."}
    assert warm.session(head).left_out == list(code)


def test_a_generated_page_goes_with_its_source(warm):
    head = with_files({"notes/ice.rst": None}, edited(BASE, "README.rst", "Ducks", "Geese"))
    assert affected(warm, head) == {"readme": "Pond Geese live here."} and not warm.session(head).left_out
    assert "ice" not in warm.session(head).inventory("en").documents


def test_a_file_that_only_an_import_reads_is_named(warm):
    assert warm.session(edited(BASE, "docs/names.txt", "duck", "swan")).left_out == ["docs/names.txt"]


@pytest.mark.parametrize("failing", ["online", "quietly"])
def test_if_it_cannot_start_again_the_other_pages_are_built_and_the_file_is_named(warm, failing):
    head = edited(edited(BASE, "README.rst", "here", failing), "docs/water.rst", "It is", "It was")
    assert warm.session(head).left_out == ["README.rst"]
    assert text_of(render(warm.session(head), "docs/water.rst").html) == "Water It was shallow."
