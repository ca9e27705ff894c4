"""Looks into the repository of a project that is being added with no profile."""

from collections.abc import Callable
from contextlib import closing

from django.conf import settings

from builder.pipeline import profile_for
from builder.profiles import load_profile
from builder.site import LayoutSummary, Site, summarise
from builder.sources import Mirror
from webapp.previews.models import Project
from webapp.previews.remotes import docs_remote


def discover(project: Project, progress: Callable[[str], None]) -> tuple[str, LayoutSummary]:
    """The profile that fits the default branch, and what it finds there. Workers reuse the mirror."""
    docs = docs_remote(project)
    with closing(Mirror(docs.url, settings.CACHE_DIR, settings.FETCH_SECONDS, docs.token)) as mirror:
        if mirror.exists:
            mirror.fetch_branches()
        mirror.ensure(progress)
        snapshot = mirror.snapshot(mirror.default_head()[1])
        profile = profile_for(snapshot)
        return profile, summarise(Site(snapshot, load_profile(profile)))
