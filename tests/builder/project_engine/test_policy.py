"""Which of a change's files are used before a reviewer allows its code."""

from dataclasses import replace

import pytest

from builder.core.limits import Limits
from builder.engines.project.policy import usable_files
from builder.sources.snapshot import Snapshot

MODULE = b'"""Pond."""\nDEPTH = 1\ndef swim(far=True):\n    pass\n'
LOADED = [
    "docs/conf.py",
    "docs/local.py",
    "docs/_templates",
    "docs/_static",
    "CHANGES.rst",
    "docs/versions.json",
]
CODE = [
    "docs/conf.py",
    "docs/local.py",
    "docs/_templates/layout.html",
    "docs/_templates/autosummary/class.rst",
    "docs/_templates/notes.txt",
    "docs/_static/site.js",
    "docs/_static/site.css",
    "docs/versions.json",
    "docs/docutils.conf",
    "themes/own/theme.toml",
    "themes/own/page.html",
    "docs/requirements.txt",
    "requirements/docs.in",
    "pyproject.toml",
    "setup.py",
    ".readthedocs.yaml",
    "pond/templates/page.rst",
    "pond/fast.pyx",
]
TEXT = [
    "docs/index.rst",
    "docs/guide.md",
    "docs/_static/logo.png",
    "docs/_static/sample.json",
    "docs/table.csv",
    "CHANGES.rst",
    "pond/README.md",
    "docs/locale/ja/LC_MESSAGES/index.po",
    "docs/tutorial/pyproject.toml",
    "docs/requirements.rst",
    "docs/models/constraints.txt",
]
BASE = Snapshot().overlaid(dict.fromkeys([*CODE, *TEXT, "pond/__init__.py", "examples/swim.py"], MODULE))


def usable(changes):
    return usable_files(BASE, BASE.overlaid(changes), "docs/conf.py", LOADED, Limits())


@pytest.mark.parametrize("content", [b"import os", None], ids=["changed", "deleted"])
def test_code_is_left_out_and_text_is_used(content):
    found = usable(dict.fromkeys(CODE + TEXT, content))
    assert found.left_out == tuple(sorted(CODE))
    assert found.snapshot.files == BASE.overlaid(dict.fromkeys(TEXT, content)).files
    assert found.snapshot.read("docs/conf.py", 100) == MODULE


def test_a_requirements_file_is_left_out_whatever_its_name():
    config = b"version: 2\npython:\n  install:\n    - requirements: docs/tools.txt\n"
    base = Snapshot().overlaid({".readthedocs.yaml": config, "docs/tools.txt": b"sphinx"})
    head = base.overlaid({"docs/tools.txt": b"other"})
    assert usable_files(base, head, "docs/conf.py", LOADED, Limits()).left_out == ("docs/tools.txt",)


def test_new_files_cannot_shadow_a_module():
    binary = [
        *("docs/a.pth", "docs/json.pyc", "pond/__init__.cpython-311-x86_64-linux-gnu.so", "docs/.git/config"),
        *("pond/__pycache__/a", "docs/x.dist-info/entry_points.txt", "docs/_templates/page.html"),
    ]
    python = ["docs/json.py", "yaml.py", "docs/local/__init__.py", "pond/new.pyi", "src/space/new.py"]
    found = usable(dict.fromkeys(binary + python, b""))
    assert found.left_out == tuple(sorted(binary + python))
    assert found.snapshot.files.keys() - BASE.files.keys() == found.text_only == set(python)


def test_python_can_be_shown_but_is_not_imported():
    changes = dict.fromkeys(["examples/swim.py", "docs/sample.py", "pond/__init__.py"], b"import os")
    found = usable(changes | {"docs/new/page.md": b"```{literalinclude} ../sample.py\r\n```"})
    assert (found.text_only, found.left_out) == (changes.keys(), ("pond/__init__.py",))
    assert found.snapshot.read("examples/swim.py", 100) == b"import os"


def test_a_symlink_that_leads_out_is_left_out():
    head = replace(BASE.overlaid({"docs/index.rst": None}), broken_links=frozenset({"docs/index.rst", "out"}))
    found = usable_files(BASE, head, "docs/conf.py", LOADED, Limits())
    assert found.left_out == ("docs/index.rst", "out")
    assert (found.snapshot.files, found.snapshot.broken_links) == (BASE.files, set())


def test_a_folder_cannot_take_the_place_of_code():
    found = usable({"docs/conf.py": None, "docs/conf.py/a.rst": b"", "pond/__init__.py": None, "pond": b""})
    assert found.snapshot.files.keys() == BASE.files.keys() - {"pond/__init__.py"}


def test_only_docstrings_and_comments_may_differ():
    same = {
        "reworded": MODULE.replace(b"Pond.", "池塘。".encode()),
        "added": MODULE.replace(b"pass", b'"""Swim."""').replace(b"= 1\n", b'= 1\n"""Metres."""\n'),
        "removed": MODULE.partition(b"\n")[2],
        "comment": MODULE.replace(b"DEPTH", b"#: Metres.\nDEPTH"),
        "windows": b"\xef\xbb\xbf" + MODULE.replace(b"\n", b"\r\n"),
    }
    different = {
        "value": MODULE.replace(b"= 1", b"= True"),
        "default": MODULE.replace(b"True", b"False"),
        "formatted": MODULE.replace(b'"""Pond."""', b'f"""{print()}"""'),
        "after": MODULE.replace(b'."""', b'."""; print()'),
        "cookie": b"# coding: utf-7\n#+AAo-print()\n" + MODULE,
        "cookie_alone": b"# coding: latin-1\n" + MODULE,
        "unknown_cookie": b"# coding: rot13\n" + MODULE,
        "carriage_return": b"#\rprint()\n" + MODULE,
        "null": MODULE + b"#\0\nprint()",
        "broken": MODULE + b"def",
        "deep": MODULE + b"x = " + b"1+" * 20_000 + b"1",
        "large": MODULE + b"#" * 100_000,
    }
    changes = {f"pond/{name}.py": content for name, content in (same | different).items()}
    base = BASE.overlaid(dict.fromkeys(changes, MODULE))
    found = usable_files(base, base.overlaid(changes), "docs/conf.py", LOADED, Limits(page_bytes=50_000))
    assert found.docstrings_only == {f"pond/{name}.py" for name in same}
    assert set(found.left_out) == found.text_only == {f"pond/{name}.py" for name in different}
