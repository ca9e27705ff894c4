"""Parents as the branch moves, fails, is left behind, and as workers come and go."""

import os
import re
import signal
import venv
from textwrap import dedent

import psutil
import pytest

from builder.core.errors import OperatorError
from builder.core.limits import Limits
from builder.engines.project.checkouts import differing
from builder.engines.project.engine import ProjectEngine
from builder.engines.project.interpreters import given_environment
from builder.engines.project.pool import Pool
from builder.engines.project.site_conf import BuildFailed, SiteConf
from builder.sources.git import Repository
from tests.support.project_engine import edited, project_engine, render, text_of, with_files
from tests.support.repos import Repo
from tests.support.server import eventually

pytestmark = pytest.mark.slow

FILES = {
    "docs/conf.py": 'extensions = ["sphinx.ext.ifconfig"]\nrst_epilog = ".. |mood| replace:: calm"\n',
    "docs/index.rst": "Home\n====\n\n.. toctree::\n\n   one\n   two\n",
    "docs/one.rst": "One\n===\n\nThe first page is |mood|.\n",
    "docs/two.rst": "Two\n===\n\nAfter :doc:`one`.\n",
}
FIRST = with_files(FILES)
SECOND = edited(FIRST, "docs/one.rst", "One\n===", "Uno\n===")


def shown(warm, head, path, language="en"):
    return text_of(render(warm.session(head), path, language).html)


def pages_read(steps):
    pages = [each.page for each in steps if each.page]
    steps.clear()
    return pages


def test_the_life_of_a_branch(tmp_path):
    steps = []
    with project_engine(tmp_path, on_progress=steps.append) as engine:
        engine.follow(FIRST)
        assert [each.step for each in steps if not each.page] == ["checkout", "configure", "read", "save"]
        assert pages_read(steps) == ["index", "one", "two"]

        moved = engine.follow(SECOND)
        assert pages_read(steps) == ["one"]
        assert len(engine.pool.parents) == 1
        assert shown(moved, SECOND, "docs/two.rst") == "Two After Uno."

        broken = edited(
            edited(SECOND, "docs/conf.py", "ifconfig", "nothing"), "docs/two.rst", "After", "Behind"
        )
        stale = engine.follow(broken)
        assert stale.failure.step == "configure" and "Traceback" in stale.failure.log
        assert "docs/conf.py" in str(stale.failure) and "sphinx.ext.nothing" in str(stale.failure)
        assert shown(stale, broken, "docs/two.rst") == "Two Behind Uno."

    with project_engine(tmp_path, on_progress=steps.append) as restarted:
        assert shown(restarted.open(SECOND), SECOND, "docs/two.rst") == "Two After Uno."
        assert pages_read(steps) == []

        [parent] = restarted.pool.parents
        os.kill(parent.tree.pid, signal.SIGKILL)
        parent.tree.process.wait()
        assert shown(restarted.open(SECOND), SECOND, "docs/index.rst") == "Home Uno Two"


def test_a_change_shows_nothing_of_what_its_branch_gained_since(tmp_path):
    with project_engine(tmp_path, pool=Pool(most_parents=1)) as engine:
        tip = engine.follow(SECOND)
        old = engine.open(FIRST)
        assert old.builds["en"].folder == tip.builds["en"].folder

        def affected(head):
            edits = differing(FIRST.files, head.files)
            return [name for _, name in old.session(head).affected_documents(old.session(FIRST), edits)]

        prose = edited(FIRST, "docs/two.rst", "After", "Behind")
        assert shown(old, prose, "docs/two.rst") == "Two Behind One."
        assert affected(prose) == []
        assert affected(SECOND) == ["index", "two"]  # though these are the very files that the parent has

        other_branch = edited(FIRST, "docs/conf.py", "calm", "wild")
        assert engine.is_built(prose, False, ()) and not engine.is_built(other_branch, False, ())
        assert not engine.is_built(with_files({"docs/needs.txt": "furo"}, FIRST), False, ["docs/needs.txt"])
        assert "wild" in shown(engine.open(other_branch), other_branch, "docs/one.rst")
        assert [each.build.folder for each in engine.pool.parents] == [
            engine.open(other_branch).builds["en"].folder
        ]
        assert "calm" in shown(tip, other_branch, "docs/one.rst")
        assert tip.session(other_branch).left_out == ["docs/conf.py"]


def test_a_page_that_a_toctree_was_waiting_for_affects_it(tmp_path):
    without = with_files({"docs/two.rst": None}, FIRST)
    with project_engine(tmp_path) as engine:
        warm = engine.open(without)
        session = warm.session(FIRST)
        assert list(session.affected_documents(warm.session(without), ["docs/two.rst"])) == [("en", "index")]
        assert shown(warm, FIRST, "docs/index.rst") == "Home One Two"


def test_approved_code_serves_no_other_base(tmp_path):
    with project_engine(tmp_path) as engine:
        approved = engine.open(SECOND, approved=True)
        assert engine.open(FIRST).builds["en"].folder != approved.builds["en"].folder


def test_a_page_that_ends_its_child_fails_alone(tmp_path):
    fatal = "One\n===\n\n.. ifconfig:: __import__('os')._exit(1)\n\n   Never.\n"
    with project_engine(tmp_path) as engine:
        session = engine.open(FIRST).session(with_files({"docs/one.rst": fatal}, FIRST))
        assert render(session, "docs/one.rst").failure.code == "child-died"
        assert "After" in render(session, "docs/two.rst").html


def test_a_first_build_that_fails_names_the_step(tmp_path):
    with project_engine(tmp_path) as engine, pytest.raises(BuildFailed) as raised:
        engine.open(with_files({"docs/index.rst": None}, FIRST))
    assert raised.value.step == "read" and "master document" in raised.value.log
    assert engine.pool.parents == []


def test_languages_by_folder_and_by_catalog_and_a_conf_that_runs_git(tmp_path):
    catalog = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\nmsgid "Two"\nmsgstr "Deux"\n'
    files = {
        "docs/locales/fr/LC_MESSAGES/two.po": catalog,
        "ja/conf.py": """\
            import subprocess
            language = "ja"
            release = subprocess.check_output(["git", "describe", "--tags", "--dirty"], text=True)
            """,
        "ja/index.rst": "家\n==\n\n版 |release|\n",
    }
    repo = Repo(tmp_path / "repository", {path: dedent(text) for path, text in (FILES | files).items()})
    repo.git("tag", "v7", "develop")
    repository = Repository(repo.path)
    base = repository.snapshot("develop")
    sites = {"fr": SiteConf("docs/conf.py", overrides={"language": "fr"}), "ja": SiteConf("ja/conf.py")}
    with project_engine(tmp_path / "builds", sites=sites, repository=repository) as engine:
        warm = engine.open(base)
        assert shown(warm, base, "ja/index.rst", "ja") == "家 版 v7"
        assert shown(warm, base, "docs/two.rst", "fr").startswith("Deux")
        head = edited(base, "docs/locales/fr/LC_MESSAGES/two.po", "Deux", "Seconde")
        assert shown(warm, head, "docs/two.rst", "fr").startswith("Seconde")
        reached = warm.session(head).affected_documents(warm.session(base), ())
        assert list(reached) == [("fr", "index"), ("fr", "two")]
    repository.close()


GENERATING = with_files(
    {
        "docs/conf.py": """\
            import os, sys
            sys.path.insert(0, os.path.abspath(".."))
            import multiprocessing
            extensions = ["sphinx.ext.autosummary", "sphinx.ext.graphviz"]
            if not os.path.exists("menu"):
                os.mkdir("menu")
                for dish in open("../dishes.txt").read().split():
                    open(f"menu/{dish}.rst", "w").write(f"{dish}\\n====\\n")
            """,
        "docs/index.rst": "Home\n====\n\n.. digraph:: flow\n\n   a -> b\n",
        "docs/old.rst": "Old\n===\n\n.. autosummary::\n   :toctree: made\n\n   pot.boil\n   pot.stir\n",
        "dishes.txt": "soup stew",
        "multiprocessing.py": "raise BaseException('sphinx-build never imports this one')",
        "pot.py": "def boil(): pass\ndef stir(): pass\ndef rest(): pass\n",
    }
)


def test_a_build_has_the_generated_pages_of_its_own_commit_and_reads_only_those_that_changed(tmp_path):
    new_page = "New\n===\n\n.. autosummary::\n   :toctree: made\n\n   pot.rest\n"
    later = with_files({"dishes.txt": "soup tart", "docs/new.rst": new_page}, GENERATING)
    later, steps = edited(later, "docs/old.rst", "   pot.stir\n", ""), []
    with project_engine(tmp_path, on_progress=steps.append) as engine:
        engine.follow(GENERATING)
        steps.clear()
        session = engine.follow(later).session(later)
        assert pages_read(steps) == ["made/pot.rest", "menu/tart", "new", "old"]
        generated = [name for name in session.inventory("en").documents if "/" in name]
        assert sorted(generated) == ["made/pot.boil", "made/pot.rest", "menu/soup", "menu/tart"]

        [picture] = re.findall(
            r'src="(_images/graphviz[^"]+)', session.themed_file("en", "index.html").decode()
        )
        session.forks["en"].release_child()
        assert session.themed_file("en", picture).startswith(b"\x89PNG")


def test_a_gallery_is_kept_until_one_of_its_examples_goes(tmp_path):
    conf = """\
        import os
        os.makedirs("gallery", exist_ok=True)
        for name in os.listdir("../examples"):
            if not os.path.exists(f"gallery/{name}.md5"):
                open(f"gallery/{name}.md5", "w").close()
                open(f"gallery/{name}.rst", "w").write(f"Run {os.urandom(8).hex()}")
        """
    first = with_files({"docs/conf.py": conf, "examples/a.py": "", "examples/b.py": ""}, FIRST)
    second = edited(first, "docs/two.rst", "After", "Behind")
    third = with_files({"examples/b.py": None}, second)
    with project_engine(tmp_path) as engine:
        runs = [shown(engine.follow(each), each, "docs/gallery/a.py.rst") for each in (first, second)]
        assert runs[0] == runs[1]
        assert "gallery/b.py" not in engine.follow(third).session(third).inventory("en").documents


def test_an_answer_past_the_limit_fails_its_page_alone(tmp_path):
    with project_engine(tmp_path, limits=Limits(page_bytes=2000)) as engine:
        repeated = "One\n===\n\n.. |a| replace:: " + "word " * 100 + "\n\n" + "|a| " * 50
        session = engine.open(FIRST).session(with_files({"docs/one.rst": repeated}, FIRST))
        assert render(session, "docs/one.rst").failure.code == "too-large"
        assert "After" in render(session, "docs/two.rst").html


def test_a_python_without_sphinx_is_named(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    bare = given_environment(tmp_path / "bare/bin/python")
    engine = ProjectEngine(tmp_path / "builds", {"en": SiteConf("docs/conf.py")}, lambda *_: bare)
    with engine, pytest.raises(OperatorError, match=r"Sphinx is not installed for .*bare/bin/python"):
        engine.open(FIRST)


def test_a_sphinx_that_is_too_old_is_named(tmp_path):
    venv.create(tmp_path / "old", symlinks=True)
    [packages] = tmp_path.glob("old/lib/*/site-packages")
    (packages / "sphinx.py").write_text("__version__, version_info = '4.3.2', (4, 3, 2)")
    old = given_environment(tmp_path / "old/bin/python")
    engine = ProjectEngine(tmp_path / "builds", {"en": SiteConf("docs/conf.py")}, lambda *_: old)
    with engine, pytest.raises(OperatorError, match=r"^The project has Sphinx 4\.3\.2, and --trust needs 7"):
        engine.open(FIRST)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_spare_child_serves_one_change_unless_it_has_died(tmp_path, monkeypatch, is_killed):
    monkeypatch.setattr("builder.engines.project.spare._SECONDS_KEPT", 600)
    with project_engine(tmp_path) as engine:
        warm = engine.follow(FIRST)
        [parent] = engine.pool.parents
        engine.pool.expect_change(tmp_path)
        eventually(lambda: engine.pool.spare_of(parent)._child)
        [spare] = psutil.Process(parent.tree.pid).children()
        if is_killed:
            spare.kill()
            eventually(lambda: spare.status() == psutil.STATUS_ZOMBIE)

        assert shown(warm, SECOND, "docs/two.rst") == "Two After Uno."
        [used] = psutil.Process(parent.tree.pid).children()
        assert (used.pid == spare.pid) is not is_killed
        assert (
            shown(warm, edited(FIRST, "docs/two.rst", "After", "Behind"), "docs/two.rst") == "Two Behind One."
        )
        assert len(psutil.Process(parent.tree.pid).children()) == 2
