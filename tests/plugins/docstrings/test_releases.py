"""Which release of a requirement is read."""

import shutil

import pytest

from builder.plugins.docstrings.specs import open_package, prepare_package
from tests.support.wheels import only_index, write_wheel

FILES = {"kiln/__init__.py": 'def fire(pot):\n    """Fire."""\n'}


@pytest.fixture
def index(monkeypatch, tmp_path):
    for name, value in only_index(tmp_path / "index").items():
        monkeypatch.setenv(name, value)
    return tmp_path / "index"


def test_the_newest_release_is_followed_whichever_python_it_is_for(index, tmp_path):
    def origin(spec, **options):
        prepare_package(spec, "kiln", tmp_path, summarise=False, **options)
        return open_package(spec, "kiln", tmp_path).origin

    write_wheel(index, "kiln", "1.0", FILES, "cp38-cp38-manylinux1_s390x")
    assert origin("kiln==1.0") == "kiln 1.0"
    assert open_package("kiln", "kiln", tmp_path).origin == "kiln 1.0"  # it stands in until a download
    write_wheel(index, "kiln", "1.9", FILES)
    write_wheel(index, "kiln", "1.10", FILES, "cp399-cp399-win_arm64")
    write_wheel(index, "kiln", "2.0rc1", FILES)
    assert origin("kiln") == "kiln 1.10"
    write_wheel(index, "kiln", "2.0", FILES)
    assert origin("kiln") == "kiln 1.10"  # the index was asked only just now
    assert origin("kiln", fresh_seconds=0) == "kiln 2.0"
    assert origin("kiln==1.0", fresh_seconds=0) == "kiln 1.0"
    shutil.rmtree(index)
    assert origin("kiln", fresh_seconds=0) == "kiln 2.0"
