"""A package outside Galley adds to it through an entry point."""

import json
import os
import subprocess
from textwrap import dedent

import pytest

from tests.support.server import GALLEY

MODULE = '''
    import os
    from collections.abc import Iterator
    from pathlib import Path

    from builder.core.findings import Severity
    from builder.core.messages import Message
    from builder.core.plugins import Plugin
    from builder.lint.page import Page
    from builder.lint.rule import Problem, RuleSet, rule
    from builder.markup.document import Span
    from builder.profiles.from_plugins import Recogniser
    from builder.site.questions import Questions
    from builder.site.site import Site


    def banned_word(site: Site) -> tuple[str, int]:
        return site.source("docs/kiln.txt").text.strip(), os.getpid()


    @rule(Severity.WARNING)
    def kiln_word(page: Page) -> Iterator[Problem]:
        """This word is banned."""
        word, answered_in = page.ask(banned_word)
        if (start := page.prose.find(word)) >= 0:
            where = "a child" if answered_in != os.getpid() else "the command"
            yield Problem(Span(start, start + len(word)), Message("Found in {where}.", where=where))


    PLUGIN = Plugin(
        Path(__file__).parent,
        parts=[
            RuleSet("kiln", Message("Kiln's style"), [kiln_word]),
            Questions([banned_word]),
            Recogniser("kiln", lambda paths: "docs/kiln.txt" in paths),
        ],
    )
'''
# What pip leaves behind when it installs a wheel.
DISTRIBUTION = {
    "galley_kiln-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: galley-kiln\nVersion: 1.0\n",
    "galley_kiln-1.0.dist-info/entry_points.txt": (
        "[galley.plugins]\nkiln = galley_kiln:PLUGIN\ncracked = galley_cracked:PLUGIN\n"
    ),
    "galley_cracked.py": "raise RuntimeError('too hot')\n",
    "galley_kiln/__init__.py": dedent(MODULE),
    "galley_kiln/profiles/kiln.toml": 'name = "kiln"\nextends = ["sphinx"]\nplugins = ["kiln"]\n',
    "galley_kiln/locale/zh.po": 'msgid "Found in {where}."\nmsgstr "发现于 {where}。"\n',
}
PROJECT = {"docs/index.rst": "Pots\n====\n\nSimply fire them.\n", "docs/kiln.txt": "Simply\n"}


@pytest.fixture
def lint(tmp_path):
    for folder, files in (("site-packages", DISTRIBUTION), ("project", PROJECT)):
        for name, text in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_text(text, "utf-8")
    path = os.pathsep.join(filter(None, [str(tmp_path / "site-packages"), os.environ.get("PYTHONPATH")]))

    def run(*arguments):
        command = [*GALLEY, "lint", "--repo", tmp_path / "project", "--format", "json", *arguments]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)

    return run


def test_its_rule_runs_in_the_confined_child_with_its_own_profile_question_and_catalog(lint):
    done = lint("--language", "zh")
    assert done.returncode == 1, done.stderr
    [finding] = json.loads(done.stdout)
    assert (finding["rule"], finding["path"], finding["line"]) == ("kiln-word", "docs/index.rst", 4)
    assert finding["message"] == "发现于 a child。"


def test_it_is_off_in_a_profile_that_does_not_name_it(lint):
    done = lint("--profile", "sphinx", "--explain", "kiln-word")
    assert done.returncode == 2 and "has no rule kiln-word" in done.stderr


@pytest.mark.parametrize(
    ("name", "said"), [("cracked", "RuntimeError: too hot"), ("klin", "klin is not installed")]
)
def test_a_profile_that_names_an_unusable_one_says_why(lint, tmp_path, name, said):
    (tmp_path / "own.toml").write_text(f'plugins = ["{name}"]\n')
    done = lint("--profile", tmp_path / "own.toml")
    assert done.returncode == 2 and said in done.stderr and "Traceback" not in done.stderr
