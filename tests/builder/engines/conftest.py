import pytest

from builder.engines.builtin.protocol import Work
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from tests.support.profiles import SITE_PROFILE
from tests.support.sites import site_with


@pytest.fixture(scope="package")
def renderer():
    with linting_renderer(load_profile(SITE_PROFILE)) as running:
        yield running


@pytest.fixture
def render(renderer):
    def rendered(text, path="docs/guides/page_cn.rst", files=None):
        return Checker(renderer).check(site_with({path: text} | (files or {})), path, Work.RENDER)

    return rendered
