"""The checkout's code comes before the copy that is installed, so that its docstrings are the change's."""

import json
import sys
from importlib import import_module

import click
import pytest

from galley_agent.docstrings import update_docstrings
from galley_agent.packages import CheckoutFinder


@pytest.fixture
def lay_out(tmp_path, monkeypatch):
    def write(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        monkeypatch.syspath_prepend(tmp_path / "site-packages")
        monkeypatch.setattr(sys, "meta_path", [CheckoutFinder(str(tmp_path / "checkout")), *sys.meta_path])

    yield write
    for name in [name for name in sys.modules if name.startswith("reed")]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("name", "source"),
    [("reed", "src"), ("reed.beds.tall", "src"), ("reed", "packages/茎/src"), ("reed.bed", "packages/茎")],
)
def test_a_package_comes_from_the_checkout_and_what_its_build_made_from_the_installation(
    lay_out, name, source
):
    folder = name.replace(".", "/")
    lay_out(
        {
            f"checkout/{source}/{folder}/__init__.py": "PLACE = 'checkout'",
            "checkout/packages/茎/pyproject.toml": "",
            f"site-packages/{folder}/__init__.py": "PLACE = 'installed'",
            f"site-packages/{folder}/_version.py": "VERSION = 3",
            "site-packages/reed-3.dist-info/direct_url.json": json.dumps(
                {"url": "file:///another/clone/packages/%E8%8C%8E"}
            ),
        }
    )
    assert (import_module(name).PLACE, import_module(f"{name}._version").VERSION) == ("checkout", 3)


def test_a_commands_help_follows_its_docstring_unless_it_has_its_own(lay_out, tmp_path):
    command = '@click.command({})\ndef {}():\n    """Cut the reeds."""\n'
    old = "import click\n" + command.format("", "cut") + command.format("help='Its own.'", "mow")
    lay_out({"site-packages/reed.py": old})
    module = import_module("reed")
    update_docstrings("reed", module.__file__, old.encode(), old.replace("Cut", "Trim").encode())
    assert "Trim the reeds." in module.cut.get_help(click.Context(module.cut))
    assert module.mow.help == "Its own."
