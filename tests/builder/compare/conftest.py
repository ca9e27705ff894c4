import pytest

from builder.engines.builtin.protocol import Work
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.profiles import SITE_PROFILE


@pytest.fixture(scope="session")
def html_of():
    """Renders the text of a page with real Sphinx."""
    profile = load_profile(SITE_PROFILE)
    with linting_renderer(profile) as renderer, renderer.batch("tests") as batch:

        def html_of(text, name="page_cn.rst"):
            path = f"docs/{name}"
            site = Site(Snapshot().overlaid({path: text.encode()}), profile)
            outcome = batch.run(site, Work.RENDER, page_at(site, path))
            assert not outcome.failure
            return outcome.html

        yield html_of
