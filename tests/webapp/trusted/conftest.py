import sys
from itertools import count
from urllib.parse import urlsplit

import pytest

from tests.support.repos import Repo

CONF = 'project = "Kiln"\nrst_epilog = ".. |motto| replace:: the motto of the base"\n'
SITE = {
    "docs/conf.py": CONF,
    "docs/index.rst": "Kiln\n====\n\nIt says |motto|.\n\n.. toctree::\n\n   firing\n",
    "docs/firing.rst": "Firing\n======\n\nHeat it slowly.\n",
}
EDIT = {"docs/firing.rst": "Firing\n======\n\nHeat it gently, under |motto|.\n"}
NEW_CONF = {"docs/conf.py": CONF.replace("the base", "the change")}
_numbers = count(1)


def add_trusted(server, folder, files=SITE, *options):
    repo, slug = Repo(folder / "kiln.git", files, "main"), f"trusted{next(_numbers)}"
    server.galley("project", slug, "--repo", repo.path, "--trust", "--python", sys.executable, *options)
    repo.slug = slug
    return repo


def visit(server, url, **headers):
    """Not every resolver knows that names under localhost are loopback."""
    parts = urlsplit(url)
    return server.http.get(parts.path, headers={"Host": parts.netloc, **headers}, follow_redirects=False)


@pytest.fixture(scope="session")
def kiln(server, tmp_path_factory):
    return add_trusted(server, tmp_path_factory.mktemp("trusted"))
