import subprocess
import zipfile
from dataclasses import replace

import pytest

from builder.core.errors import InputError, OperatorError
from builder.profiles import ApiSettings, load_profile
from builder.site.api_source import NO_API_SOURCE, fetch_code_pr, named_code_pr, open_code_pr
from builder.site.pairing import generated_text
from tests.support.profiles import SITE_PROFILE

PADDLE = load_profile(SITE_PROFILE)
KILN = replace(PADDLE, api=ApiSettings("kiln", "api", "python", "KILN_PR"))


@pytest.mark.parametrize(
    ("body", "number"),
    [
        ("Adds a page.\r\n  KILN_PR = 41 thanks\r\n", 41),
        ("KILN_PR=1\n<!--\nKILN_PR=2\n-->", 2),
        ("KILN_PR=#41", 41),
        ("KILN_PR=４１", 41),
        ("KILN_PR=https://example.invalid/o/kiln/pull/41/files", 41),
        ("kiln_pr=41\n- KILN_PR=41\n`KILN_PR=41`\nKILN_PR: 41\nMY_KILN_PR=41", None),
        ("KILN_PR=1,2", None),
        ("KILN_PR=", None),
        ("KILN_PR=0", None),
        ("KILN_PR=" + "9" * 5000, None),
    ],
)
def test_the_description_names_the_code_pr(body, number):
    assert named_code_pr(body, "KILN_PR") == number


def function(name, doc):
    return f'def {name}(pot):\n    """{doc}"""\n'


def read(repository, cache, fallback=NO_API_SOURCE, profile=KILN):
    commit = fetch_code_pr(repository.url, 7, profile, cache, fallback)
    return open_code_pr(repository.url, 7, commit, profile, cache, fallback)


def fetched(cache, kind):
    [clone] = cache.glob("code/*.git")
    listing = ["git", "-C", clone, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)"]
    return subprocess.check_output(listing, text=True).split().count(kind)


def test_a_name_comes_from_the_pr_or_else_from_the_release(code_repository, source_of, tmp_path):
    same = {"kiln/same.py": function("dry", "Dry.")}
    release = source_of({"kiln/__init__.py": function("fire", "Old.") + function("cool", "Cool."), **same})
    code_repository.push(1, {"kiln/__init__.py": "", "kiln/photo.png": "x", "../tests/test.py": "y", **same})
    commit = code_repository.push(7, {"kiln/__init__.py": function("fire", "New.")})

    source = read(code_repository, tmp_path / "cache", release)

    fire = source.find("kiln.fire")
    assert (fire.doc[0].text, fire.file) == ("New.", "python/kiln/__init__.py")
    assert fire.origin == f"kiln PR #7 ({commit[:7]})" == source.find("kiln.same.dry").origin
    assert source.find("kiln.cool").origin == release.origin
    assert (fetched(tmp_path / "cache", "commit"), fetched(tmp_path / "cache", "blob")) == (1, 1)


def test_a_force_push_is_seen_and_the_earlier_commit_still_opens_elsewhere(code_repository, tmp_path):
    first = code_repository.push(7, {"kiln/__init__.py": function("fire", "First.")})
    before = read(code_repository, tmp_path / "one")
    code_repository.push(7, {"kiln/__init__.py": function("fire", "Second.")}, "--amend")
    after = read(code_repository, tmp_path / "one")
    elsewhere = open_code_pr(code_repository.url, 7, first, KILN, tmp_path / "two", NO_API_SOURCE)

    texts = [each.find("kiln.fire").doc[0].text for each in (before, after, elsewhere)]
    assert texts == ["First.", "Second.", "First."]
    assert after.identity != before.identity == elsewhere.identity


def test_a_fetched_commit_opens_with_the_remote_gone(code_repository, tmp_path):
    code_repository.push(7, {"kiln/__init__.py": function("fire", "Fire.")})
    commit = fetch_code_pr(code_repository.url, 7, KILN, tmp_path, NO_API_SOURCE)
    code_repository.path.rename(tmp_path / "gone")
    assert open_code_pr(code_repository.url, 7, commit, KILN, tmp_path, NO_API_SOURCE).find("kiln.fire")


def test_each_failure_names_its_cause(code_repository, tmp_path):
    code_repository.push(7, {"other/__init__.py": ""})
    with pytest.raises(InputError, match="has no pull request 8"):
        fetch_code_pr(code_repository.url, 8, KILN, tmp_path, NO_API_SOURCE)
    with pytest.raises(InputError, match="0 Python files in python/kiln"):
        fetch_code_pr(code_repository.url, 7, KILN, tmp_path, NO_API_SOURCE)
    with pytest.raises(OperatorError, match="cannot be fetched"):
        fetch_code_pr(str(tmp_path / "nowhere"), 7, KILN, tmp_path, NO_API_SOURCE)
    for commit in ("a" * 40, "--all"):
        with pytest.raises(InputError, match="has no commit"):
            open_code_pr(code_repository.url, 7, commit, KILN, tmp_path, NO_API_SOURCE)


def test_broken_and_oversized_modules_and_links_are_not_read(code_repository, write, tmp_path):
    outside = write(tmp_path, {"outside.py": function("fire", "Outside.")}) / "outside.py"
    write(code_repository.path / "python", {"kiln/__init__.py": ""})
    (code_repository.path / "python/kiln/link.py").symlink_to(outside)
    modules = {"kiln/bad.py": "def fire(", "kiln/long.py": "#" * 3_000_000, "kiln/dense.py": "a," * 1_000_000}
    code_repository.push(7, modules)
    source = read(code_repository, tmp_path / "cache")
    for name in ("link", "bad", "long", "dense"):
        assert source.find(f"kiln.{name}.fire") is None
    assert "kiln/bad.py could not be read (line 1" in source.why_absent("kiln.bad.fire").en
    assert "over 2 MB" in source.why_absent("kiln.long.fire").en


def test_a_new_paddle_api_is_read_from_a_checkout(code_repository, paddle, paddle_wheel, site_with, tmp_path):
    with zipfile.ZipFile(paddle_wheel) as wheel:
        names = (name for name in wheel.namelist() if name.startswith("paddle/") and name.endswith(".py"))
        files = {name: wheel.read(name) for name in names if not name.startswith("paddle/version/")}
    files["paddle/tensor/stat.py"] += function("twirl", "Twirl a tensor.").encode()
    files["paddle/__init__.py"] += b"from .tensor.stat import twirl\n"
    code_repository.push(7, files)

    site = site_with(read(code_repository, tmp_path / "cache", paddle, PADDLE))

    page = generated_text(site, "paddle.twirl")
    assert "Twirl a tensor." in page.rst and page.origin.startswith("paddle PR #7")
    for generated in ("paddle.version.cuda", "paddle.CPUPlace", "paddle.Tensor", "paddle.Tensor.clone"):
        assert generated_text(site, generated).origin == "paddlepaddle 3.0.0"
    assert fetched(tmp_path / "cache", "blob") == 2
