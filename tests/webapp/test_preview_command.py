import sys
import venv

import pytest
from click.testing import CliRunner

from webapp.cli.preview import chosen_python, command


@pytest.fixture(autouse=True)
def nothing_active(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)


def test_the_environment_is_the_given_one_else_the_active_one_else_the_checkouts(tmp_path, monkeypatch):
    def made(name):
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/python").symlink_to(sys.executable)
        return str(tmp_path / name / "bin/python")

    assert chosen_python("", tmp_path)[0] == sys.executable
    assert made(".venv") == chosen_python("", tmp_path)[0]
    for variable in ("CONDA_PREFIX", "VIRTUAL_ENV"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
        assert made(variable) == chosen_python("", tmp_path)[0]
    assert chosen_python(given := made("given"), tmp_path) == (given, "from --python")


def test_what_cannot_be_previewed_is_refused_with_its_cause(tmp_path):
    (root := tmp_path / "kiln").mkdir()

    def refusal(*options):
        result = CliRunner().invoke(command, [str(root), "--data-dir", str(tmp_path / "data"), *options])
        assert result.exit_code
        return result.output

    assert "No conf.py" in refusal()
    assert "no branch or commit main" in refusal("--base", "main")
    assert "this machine only" in refusal("--bind", "0.0.0.0:0")
    assert "outside it" in refusal("--data-dir", str(root / "data"))
    assert not list(root.iterdir())
    venv.create(root / ".venv", symlinks=True)
    assert f"Sphinx is not installed for {root}/.venv/bin/python (the checkout's .venv)" in refusal()
