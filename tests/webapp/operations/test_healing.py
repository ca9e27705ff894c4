"""Each kind of cached file is damaged or deleted in turn, and the next request gives the right answer."""

import re
import shutil
import uuid
from itertools import product

import pytest

from builder.plugins.docstrings import code_pr, kept_wheels, specs, store
from tests.support.damage import damage
from tests.support.github.galley import run_jobs
from tests.support.repos import PIXEL, SMALL_PACKAGE, SMALL_SITE, Repo
from tests.support.wheels import only_index, write_wheel
from webapp.jobs.models import Job
from webapp.operations.expiry import ExpiryRequest, expire
from webapp.previews import loaded_projects
from webapp.previews.models import Project
from webapp.storage import COMMITS

API_PAGE = "docs/api/paddle/twice_cn.rst"
KINDS = {
    "git objects": ("cache/git/*/objects/??/*", "emptied"),
    "git packs": ("cache/git/*/objects/pack/*.pack", "truncated"),
    "code clone": ("cache/code/*/objects/**/*", "garbled"),
    "example": ("cache/example/*/objects/**/*", "emptied"),
    "wheel": ("cache/wheels/*.whl", "garbled"),
    "summaries": ("cache/summaries-*/*", "garbled"),
    "outcomes": ("storage/outcomes/*/*", "garbled"),
    "pictures": ("storage/files/*/*", "truncated"),
    "kept commits": ("storage/commits/*/*", "truncated"),
    "the whole cache": ("cache/**/*", "deleted"),
}


class Instance:
    """With a commented commit that a force-push has taken from the remote."""

    def __init__(self, galley, folder):
        self.galley, self.folder, self.repo = galley, folder, galley.github.repo
        self.reviewer = galley.person("reviewer", "reviewer")
        self.repo.git("gc", "--quiet")
        self.start()
        self.picture = PIXEL + b"new"
        self.first = self.open_pull_request()
        self.reviewer.comment(self.first["pr"], 1, path="docs/new_cn.rst")
        run_jobs()
        self.repo.push(self.first["pr"], {"docs/new_cn.rst": "改写\n====\n"}, parents=["develop"])
        self.repo.git("gc", "--quiet", "--prune=now")
        self.picture_url = self.assert_old_page_shows()
        self.assert_example_builds()

    def stop(self):
        """Forget all that a process holds in memory."""
        while loaded_projects._loaded_projects:
            loaded_projects._loaded_projects.popitem()[1].mirror.close()
        for memory in (code_pr._open, kept_wheels._read, specs._open_kept, store._load):
            memory.cache_clear()

    def start(self):
        loaded_projects.load_project(self.galley.project.pk)._api_keeper.update()

    def get(self, url):
        response = self.reviewer.client.get(url, follow=True)
        assert response.status_code == 200, (url, response.content[-1500:])
        return response

    def preview(self, **fields):
        submitted = self.reviewer.call("POST", "/previews", **fields)
        run_jobs()
        preview = self.reviewer.call("GET", f"/previews/{submitted['id']}")
        assert preview["status"] == "ready", preview
        return preview

    def open_pull_request(self):
        mark = uuid.uuid4().hex
        number = self.repo.pull(
            {
                API_PAGE: SMALL_SITE[API_PAGE] + "\nCOPY-FROM: paddle.thrice\n",
                "docs/new_cn.rst": f"新页\n====\n\n{mark}\n\n.. image:: new.png\n",
                "docs/new.png": self.picture,
            }
        )
        preview = self.preview(pr=number, code_pr=1)
        api, new = (self.get(page["url"]).text for page in preview["pages"][:2])
        assert mark in new and ">21<" in api and ">14<" in api  # from the wheel, and from the code PR
        return preview

    def assert_old_page_shows(self):
        name = f"preview-pr-{self.first['pr']}-{self.first['head']}"
        page = self.get(f"/paddle/{name}/documentation/docs/zh/new_cn.html").text
        [url] = re.findall(r'src="(/_files/[^"]+)"', page)
        assert "新页" in page and self.get(url).content == self.picture
        return url

    def assert_example_builds(self):
        assert self.preview(pr=2, project="example")["pages"]

    def assert_all_is_right(self):
        assert self.get(self.picture_url).content == self.picture  # as a page that is still open asks
        Job.objects.all().delete()  # as after ten minutes
        self.assert_old_page_shows()
        self.open_pull_request()
        expire.function(ExpiryRequest(0))
        run_jobs()
        assert COMMITS.get(self.first["head"])


@pytest.fixture
def instance(galley, settings, monkeypatch, tmp_path):
    settings.CACHE_DIR = tmp_path / "cache"
    storage = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "storage"}}
    settings.STORAGES = settings.STORAGES | {"default": storage}
    for name, value in only_index(tmp_path / "index").items():
        monkeypatch.setenv(name, value)
    write_wheel(tmp_path / "index", "paddlepaddle", "3.0.0", {"paddle/__init__.py": SMALL_PACKAGE})
    code = Repo(tmp_path / "code.git", {"python/paddle/__init__.py": ""})
    code.git("config", "uploadpack.allowFilter", "true")
    code.pull({"python/paddle/__init__.py": SMALL_PACKAGE.replace("twice", "thrice").replace("21", "14")})
    Project.objects.filter(slug="paddle").update(api_source="paddlepaddle==3.0.0", code_repo=code.path)
    galley.disconnect()
    monkeypatch.setattr(loaded_projects, "_loaded_projects", {})
    instance = Instance(galley, tmp_path)
    yield instance
    instance.stop()


def test_the_next_request_is_right(instance, subtests):
    for state, (kind, (pattern, how)) in product(("stopped", "running"), KINDS.items()):
        with subtests.test(f"{kind}, {state}"):
            if state == "stopped":
                instance.stop()
            damage(instance.folder.glob(pattern), how)
            if how == "deleted":
                shutil.rmtree(instance.folder / "cache")
            if state == "stopped":
                instance.start()
            instance.assert_all_is_right()
            if kind in ("example", "the whole cache"):
                instance.assert_example_builds()
