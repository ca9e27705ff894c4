import pytest

from builder.lint import fix_page, lint_page
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.site.api_source import NO_API_SOURCE
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.profiles import SITE_PROFILE

PAGE = "docs/guides/page_cn.rst"


def make_site(files, profile=SITE_PROFILE, api=NO_API_SOURCE):
    snapshot = Snapshot().overlaid({path: text.encode() for path, text in files.items()})
    return Site(snapshot, load_profile(profile) if isinstance(profile, str) else profile, api)


@pytest.fixture(scope="session")
def site_of():
    return make_site


@pytest.fixture(scope="session")
def lint():
    """The findings of one page, without a render."""

    def findings(text, path=PAGE, files=None, warnings=(), **more):
        site = make_site({path: text, **(files or {})}, **more)
        return lint_page(page_at(site, path), site.profile, site.ask, warnings)

    return findings


@pytest.fixture(scope="session")
def fix():
    def fixed(text, path=PAGE, files=None):
        site = make_site({path: text, **(files or {})})
        return fix_page(page_at(site, path), site.profile, site.ask)

    return fixed


@pytest.fixture(scope="session")
def checker():
    with linting_renderer(load_profile(SITE_PROFILE)) as renderer, renderer.batch("lint tests") as batch:
        yield Checker(batch)


@pytest.fixture(scope="session")
def check(checker):
    """The outcome of one page, rendered by Sphinx in a confined child."""

    def outcome(text, path=PAGE, files=None, **more):
        return checker.check(make_site({path: text, **(files or {})}, **more), path)

    return outcome


@pytest.fixture(scope="module")
def general():
    with linting_renderer(load_profile("sphinx")) as renderer, renderer.batch("unrun") as batch:
        yield Checker(batch)


@pytest.fixture(scope="module")
def project(site_of):
    def site(conf, files, profile="sphinx"):
        return site_of({"docs/conf.py": conf, "docs/index.rst": "Home\n====\n", **files}, profile)

    return site


@pytest.fixture(scope="module")
def findings(general, project):
    def found(conf, path, body, files=None):
        text = ("Page\n====\n\n" if path.endswith(".rst") else "# Page\n\n") + body + "\n"
        return general.check(project(conf, {path: text, **(files or {})}), path).findings

    return found
