"""What a checkout has of its repository, and what is said of the rest."""

import pytest

from builder.core.errors import OperatorError
from builder.core.limits import Limits
from builder.engines.project.checkouts import check_out, showable_origin
from builder.pipeline import Trust, TrustedEngine
from builder.profiles import load_profile
from builder.sandbox.policy import Secrets
from builder.sources.git import Repository
from tests.support.project_engine import with_files
from tests.support.repos import Repo

STAND_IN = "https://repository.invalid/local/project.git"


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://code.test/pond/docs.git", "https://code.test/pond/docs.git"),
        ("https://me:se@cr/et@code.test:8443/pond/docs?token=secret", "https://code.test:8443/pond/docs"),
        ("ssh://me:secret@code.test/pond/docs", "ssh://git@code.test/pond/docs"),
        ("me@code.test:pond/docs.git", "git@code.test:pond/docs.git"),
        ("localhost:/srv/docs", STAND_IN),
        ("/srv/a:b", STAND_IN),
        ("file:///srv/docs", STAND_IN),
        ("", STAND_IN),
    ],
)
def test_the_origin_has_no_credentials_and_no_local_path(address, expected):
    assert showable_origin(address) == expected


def test_a_checkout_has_an_origin(tmp_path):
    repo = Repo(tmp_path / "repository", {"conf.py": ""})
    repo.git("remote", "add", "origin", "https://me:secret@code.test/pond/docs")
    repository = Repository(repo.path)
    check_out(repository.snapshot("develop"), tmp_path / "checkout", repository)
    repository.close()
    assert (
        Repository(tmp_path / "checkout").text("remote", "get-url", "origin") == "https://code.test/pond/docs"
    )


def test_a_failed_set_up_names_the_submodules_that_were_left_out(tmp_path):
    listed = '[submodule "a"]\n\tpath = docs\r\n[submodule "b"]\n\tpath = "my theme"\n'
    listed += '[submodule "c"]\n\tpath = lib\n'
    files = with_files({".gitmodules": listed, "lib/present.py": ""})
    engine = TrustedEngine(
        tmp_path, load_profile("sphinx"), Trust(), Repository(tmp_path), limits=Limits(), secrets=Secrets()
    )
    with pytest.raises(OperatorError, match=r"left out: docs, my theme\. .* No conf\.py"):
        engine.follow(files)
