"""Run by `make core`, in a copy that lacks the `paddle` plug-in, and by the whole suite beside it."""

import pytest

from tests.support.profiles import HAS_PADDLE
from tests.support.repos import Repo
from tests.support.server import Server

PAGE = "docs/guide.rst"


@pytest.mark.no_paddle
def test_the_server_starts_and_previews_a_plain_project(tmp_path):
    docs = Repo(tmp_path / "docs.git", {"docs/index.rst": "Kiln\n====\n"})
    number = docs.pull({PAGE: "Firing\n======\n\nCOPY-FROM: kiln.fire\n\nSee :ref:`glazes`.\n"})
    with Server(tmp_path / "server", docs.path) as server:
        assert ("There is no project to show" in server.http.get("/").text) is not HAS_PADDLE
        assert server.http.get("/rules/").status_code == 200
        server.galley("project", "kiln", "--repo", docs.path)
        preview = server.preview(number, project="kiln")
        assert preview["status"] == "ready", preview
        [page] = preview["pages"]
        body = server.http.get(page["url"]).text
        assert "COPY-FROM: kiln.fire</p>" in body and "copy-from" not in body
        assert 'value="kiln"' in server.http.get("/").text
        assert "Traceback" not in server.log
