import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.core.errors import OperatorError
from builder.plugins.docstrings.specs import open_package, prepare_package
from builder.site.api_source import NO_API_SOURCE

FILES = {"kiln/__init__.py": 'def fire(pot):\n    """Fire."""\n'}


@pytest.fixture(autouse=True)
def local_index(monkeypatch, tmp_path):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))


def test_a_requirement_is_downloaded_once_and_only_its_python_is_kept(make_wheel, tmp_path):
    wheel = make_wheel(FILES | {"kiln/core.so": "\0" * 1000})
    cache = tmp_path / "cache"
    assert open_package("kiln==1.2", "kiln", cache) is None
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: prepare_package("kiln==1.2", "kiln", cache), range(3)))
    wheel.unlink()
    prepare_package(" kiln == 1.2 ", "kiln", cache)

    assert len(list(cache.rglob("*.json"))) == 1
    [kept] = cache.rglob("*.whl")
    assert "kiln/core.so" not in zipfile.ZipFile(kept).namelist()
    assert open_package("kiln==1.2", "kiln", cache).find("kiln.fire").origin == "kiln 1.2"


def test_a_failed_download_names_its_cause_and_the_next_try_clears_up_after_a_kill(make_wheel, tmp_path):
    with pytest.raises(OperatorError, match="No matching distribution"):
        prepare_package("kiln==1.2", "kiln", tmp_path)
    assert open_package("kiln==1.2", "kiln", tmp_path) is None
    [lock] = tmp_path.glob("wheels/*.lock")
    lock.with_suffix(".part").mkdir()
    (lock.with_suffix(".part") / "kiln-1.2-py3-none-any.whl").write_bytes(b"PK half")

    make_wheel(FILES)
    prepare_package("kiln==1.2", "kiln", tmp_path)
    assert open_package("kiln==1.2", "kiln", tmp_path).find("kiln.fire")
    assert not list(tmp_path.rglob("*.part"))


@pytest.mark.parametrize(
    "spec", ["--pre", "-r list.txt", "kiln --pre", "kiln @ file:///x", "kiln.tar.gz", "a/b.whl"]
)
def test_a_spec_that_is_no_plain_requirement_never_reaches_pip(spec, tmp_path):
    with pytest.raises(OperatorError) as raised:
        prepare_package(spec, "kiln", tmp_path)
    assert raised.value.failure.code == "bad-api-source"


def test_none_is_no_source(tmp_path):
    prepare_package("none", "kiln", tmp_path)
    assert open_package("none", "kiln", tmp_path) is NO_API_SOURCE


@pytest.mark.parametrize(("inside", "given"), [("", ""), ("", "kiln"), ("python", ""), ("src", "")])
def test_a_folder_may_be_the_package_its_parent_or_a_checkout(write, tmp_path, inside, given):
    write(tmp_path / "源 码" / inside, FILES)
    assert open_package(str(tmp_path / "源 码" / given), "kiln", tmp_path).find("kiln.fire")


def test_the_identity_follows_the_content(write, make_wheel, tmp_path):
    edited = {"kiln/__init__.py": 'def fire(jug, lid):\n    """Fire."""\n'}
    for make in (make_wheel, lambda files: write(tmp_path / "code", files)):
        spec = str(make(FILES))
        before = open_package(spec, "kiln", tmp_path)
        assert before.find("kiln.fire") and open_package(spec, "kiln", tmp_path).identity == before.identity
        after = open_package(str(make(edited)), "kiln", tmp_path)
        assert after.identity != before.identity
        assert after.find("kiln.fire").parameters[0].name == "jug"


def test_the_wrong_package_or_a_damaged_wheel_is_refused(make_wheel, tmp_path):
    wheel = make_wheel(FILES)
    for spec in (wheel, wheel.parent):
        with pytest.raises(OperatorError, match="no package named oven"):
            open_package(str(spec), "oven", tmp_path)
    wheel.write_bytes(wheel.read_bytes()[:100])
    with pytest.raises(OperatorError, match="not a readable wheel"):
        open_package(str(wheel), "kiln", tmp_path)


def test_a_damaged_summary_is_made_again(make_wheel, tmp_path):
    wheel = str(make_wheel(FILES))
    prepare_package(wheel, "kiln", tmp_path)
    [summary] = tmp_path.rglob("*.json")
    summary.write_text("{")
    assert open_package(wheel, "kiln", tmp_path).find("kiln.fire")
