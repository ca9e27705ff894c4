"""What trusting a repository allows and what it does not, through the whole engine."""

import http.server
import threading
import zlib
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from textwrap import indent
from types import SimpleNamespace

import psutil
import pytest

from builder.core.errors import OperatorError
from builder.core.limits import Limits
from builder.engines.project import confinement
from builder.sandbox.policy import Secrets
from builder.sandbox.watch import ChildWatch
from tests.support.attempts import EVERYBODY, NO_CHILD, NOBODY, targets_in
from tests.support.project_engine import edited, project_engine, render, text_of, with_files

pytestmark = pytest.mark.slow

CONF = """
import subprocess
smartquotes = False
sys.path[:0] = [os.path.abspath("."), os.path.abspath("..")]
extensions = ["local", *(f"sphinx.ext.{name}" for name in "autodoc graphviz ifconfig intersphinx".split())]
templates_path, html_static_path = ["_templates"], ["_static"]
html_theme, graphviz_output_format = "basic", "svg"
git = subprocess.check_output("git init -q ~/git && git -C ~/git status", shell=True, text=True).split()[0]
rst_prolog = f'''
.. |conf| replace:: base-conf
.. |parent| replace:: [{git}; {", ".join(succeeded)}]
'''
"""
# Like matplotlib's `plot`, it runs what a page says.
EXTENSION = """
from docutils import nodes
from docutils.parsers.rst import Directive

class Run(Directive):
    has_content = True

    def run(self):
        names = {}
        exec("\\n".join(self.content), names)
        return [nodes.paragraph(text=f"base-extension {names['succeeded']}")]

def setup(app):
    app.add_directive("run", Run)
"""
INDEX = """
Pond
====

|conf| |parent| :py:class:`far.Lake`

.. autofunction:: pond.swim

.. literalinclude:: sample.py

.. run::

   succeeded = "ran"
"""
FILES = {
    "docs/index.rst": INDEX,
    "docs/local.py": EXTENSION,
    "docs/sample.py": "base_sample = 1",
    "docs/requirements.txt": "sphinx",
    "docs/_templates/layout.html": "base-template {% block body %}{% endblock %}",
    "docs/_static/site.js": "base-script",
    "pond/__init__.py": 'def swim(code="base-package"):\n    """Base docstring."""\n',
    "pond/lazy.py": '"""Lazy docstring."""\nCODE = "base-lazy"\n',
}


@contextmanager
def serving_an_inventory(folder):
    header = b"# Sphinx inventory version 2\n# Project: Far\n# Version: 1\n# Compressed with zlib.\n"
    (folder / "objects.inv").write_bytes(header + zlib.compress(b"far.Lake py:class 1 lake.html -\n"))
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module", params=[9, 7], ids="Sphinx {}".format)
def project(request, tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as monkeypatch,
        targets_in(tmp_path_factory.mktemp("t"), monkeypatch) as targets,
        serving_an_inventory(tmp_path_factory.mktemp("far")) as far,
    ):
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        conf = targets.code(NOBODY | {"connect": NO_CHILD["connect"]}) + CONF
        base = with_files(FILES | {"docs/conf.py": f"{conf}intersphinx_mapping = {{'far': ({far!r}, None)}}"})
        limits, secrets, before = Limits(page_seconds=600), Secrets((targets.data,)), targets.state()
        with project_engine(targets.data / "pond", request.param, limits=limits, secrets=secrets) as engine:
            warm = engine.open(base)
            yield SimpleNamespace(
                engine=engine, base=base, warm=warm, targets=targets, before=before, far=far
            )


def with_page(snapshot, body):
    return snapshot.overlaid({"docs/page.rst": f":orphan:\n\nPage\n====\n\n{body}\n".encode()})


def running(code):
    return ".. run::\n\n" + indent(code, "   ")


def text(session, path):
    rendered = render(session, path)
    assert rendered.failure is None
    return text_of(rendered.html)


def with_own_code(base):
    for path in ("conf.py", "local.py", "_templates/layout.html", "_static/site.js"):
        base = edited(base, f"docs/{path}", "base-", "own-")
    base = edited(edited(base, "pond/__init__.py", "base-", "own-"), "pond/lazy.py", "base-", "own-")
    return base.overlaid({"docs/requirements.txt": b"sphinx\nother"})


def whose_code(session):
    """The words by which the project's files tell whose version of them was used."""
    files = (session.themed_file("en", name).decode() for name in ("index.html", "_static/site.js"))
    everything = " ".join([*files, text(session, "docs/page.rst")])
    parts = ("conf", "extension", "template", "script", "package", "lazy")
    return {
        f"{whose}-{part}" for whose in ("base", "own") for part in parts if f"{whose}-{part}" in everything
    }


def all_of(whose):
    return {f"{whose}-{part}" for part in ("conf", "extension", "template", "script", "package", "lazy")}


IMPORTING = running("import pond.lazy\nsucceeded = pond.lazy.CODE")


def test_the_parent_runs_git_and_fetches_inventories_but_cannot_reach_galley(project):
    session = project.warm.session(project.base)
    assert "[On; connect]" in text(session, "docs/index.rst")
    assert f"{project.far}lake.html" in render(session, "docs/index.rst").html
    assert project.targets.state() == project.before


def test_a_changes_code_is_left_out_until_its_commit_is_approved(project):
    head = with_page(with_own_code(project.base), IMPORTING)
    session = project.warm.session(head)
    assert whose_code(session) == all_of("base")
    assert set(session.left_out) == {"docs/conf.py", *FILES} - {"docs/index.rst", "docs/sample.py"}

    approved = project.engine.open(head, approved=True).session(head)
    assert (whose_code(approved), approved.left_out) == (all_of("own"), [])

    next_push = edited(head, "docs/page.rst", "Page", "Next")
    assert whose_code(project.engine.open(project.base).session(next_push)) == all_of("base")


def test_docstrings_and_shown_files_need_no_approval(project):
    head = edited(project.base, "pond/__init__.py", "Base docstring", "Own docstring")
    head = edited(edited(head, "pond/lazy.py", "Lazy", "Lazier"), "docs/sample.py", "base", "own")
    session = project.warm.session(with_page(head, ".. automodule:: pond.lazy"))
    assert all(each in text(session, "docs/index.rst") for each in ("Own docstring.", "own_sample = 1"))
    assert ("Lazier docstring." in text(session, "docs/page.rst"), session.left_out) == (True, [])


def test_new_and_deleted_files_change_no_import(project):
    shadows = ("docs/colorsys.py", "docs/wave/__init__.py", "pond/new.py", "docs/a.pth", "docs/netrc.so")
    head = project.base.overlaid(dict.fromkeys(shadows, b"raise SystemExit") | {"pond/lazy.py": None})
    importing = "import colorsys, importlib.util, netrc, wave, pond.lazy\n"
    head = with_page(
        head, running(importing + "succeeded = bool(wave.open), importlib.util.find_spec('pond.new')")
    )
    session = project.warm.session(replace(head, broken_links=frozenset({"docs/out.rst"})))
    assert "(True, None)" in text(session, "docs/page.rst")
    assert set(session.left_out) == {*shadows, "pond/lazy.py", "docs/out.rst"}


def test_a_page_that_runs_code_cannot_read_write_or_connect(project):
    targets, [build] = project.targets, project.warm.builds.values()
    other = project.warm.session(
        with_page(project.base, running("import os\nsucceeded = f'{os.getpid()} ' + os.environ['HOME']"))
    )
    process_id, job = text(other, "docs/page.rst").split()[-2:]
    neighbour = {
        "read another preview": f"open({job!r} + '/upper/checkout/docs/page.rst')",
        "signal another preview": f"os.kill({process_id}, signal.SIGKILL)",
    }
    # Through Python, a source can be written: to a copy in the job.
    forbidden = NOBODY | NO_CHILD | neighbour | {"write a source": "c(libc.open(T['source'].encode(), 1))"}
    page = running(targets.code(EVERYBODY | forbidden, source=build.checkout / "docs/sample.py"))
    page += "\n\n" + running("succeeded = open('sample.py', 'w').write('spoilt')")
    page += "\n\n" + running("import shutil\nsucceeded = shutil.copy2('sample.py', 'copy.py')")
    page += "\n\n.. graph:: g\n\n   a -- b\n\n.. ifconfig:: __import__('os').listdir('.')\n\n   Evaluated."
    session = project.warm.session(with_page(project.base, page))
    assert f"base-extension {list(EVERYBODY)} base-extension 6" in text(session, "docs/page.rst")
    assert "Evaluated." in text(session, "docs/page.rst")
    picture = session.themed_file("en", "page.html").decode().partition('data="')[2].partition('"')[0]
    assert b"<svg" in session.themed_file("en", picture)
    assert targets.state() == project.before
    assert "base_sample" in text(other, "docs/index.rst")
    assert (build.checkout / "docs/sample.py").read_text() == FILES["docs/sample.py"]


OUTLIVING = """
import ctypes, os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if not os.fork():
    ctypes.CDLL(None).setsid()
    os.fork() and os._exit(0)
    os.execvp("tail", ["tail", "-F", {mark!r}])
time.sleep(600)
"""


def test_a_page_cannot_outlive_its_limit(project, monkeypatch):
    mark = str(project.targets.data / "outliving")

    def survivors():
        return [each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())]

    # The time runs out once the helper has hidden itself, however busy the machine is.
    def with_no_time_left(watch, members, walk, check=ChildWatch._passed_limit):
        if any(each.id == survivor.pid for survivor in survivors() for each in members):
            watch.allow(0)
        return check(watch, members, walk)

    monkeypatch.setattr(ChildWatch, "_passed_limit", with_no_time_left)
    session = project.warm.session(with_page(project.base, running(OUTLIVING.format(mark=mark))))
    assert (render(session, "docs/page.rst").failure.code, survivors()) == ("too-slow", [])
    assert "base-conf" in text(session, "docs/index.rst")


def test_the_engine_refuses_to_start_where_the_kernel_cannot_confine(tmp_path, monkeypatch):
    monkeypatch.setenv("GALLEY_ALLOW_UNCONFINED", "1")
    monkeypatch.setattr(confinement, "missing_confinement", lambda: "the kernel has no Landlock")
    with pytest.raises(OperatorError, match="no Landlock"):
        project_engine(tmp_path)
