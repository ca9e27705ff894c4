"""Looks into the repository of a project that is being added with no profile."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from django.conf import settings

from builder.pipeline import Trust, profile_for
from builder.profiles import load_profile
from builder.site import LayoutSummary, Site, summarise
from builder.sources import Mirror
from webapp.previews.models import Project
from webapp.previews.remotes import docs_remote, source_branch


def discover(
    project: Project, progress: Callable[[str], None], trust: Trust | None = None, profile: str = ""
) -> tuple[str, LayoutSummary]:
    """The profile that fits the default branch, and what it finds there. Workers reuse the mirror."""
    docs = docs_remote(project)
    mirror = Mirror(docs.url, settings.CACHE_DIR, settings.FETCH_SECONDS, docs.token)
    with closing(mirror), ExitStack() as others:
        if mirror.exists:
            mirror.fetch_branches()
        mirror.ensure(progress)
        snapshot = mirror.snapshot(mirror.default_head()[1])
        if sources := source_branch(project):
            others.callback(sources.mirror.close)
            sources.mirror.ensure(progress)
            snapshot = sources.under(snapshot)
        profile = profile or profile_for(snapshot)
        loaded = load_profile(profile)
        if trust:
            trust.check(snapshot)
        return profile, summarise(Site(snapshot, trust.fitted(loaded) if trust else loaded))
