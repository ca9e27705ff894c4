"""Chooses a profile where the user names none, and checks one that they do name."""

from collections.abc import Iterable
from itertools import chain, islice

from builder.core.text import Source
from builder.lint.rulebook import rulebook
from builder.profiles import Profile, load_profile
from builder.profiles.from_plugins import profile_of_page, profile_suiting, recognised_profile
from builder.site.layout import Layout
from builder.sources.snapshot import Snapshot

GENERAL_PROFILE = "sphinx"
_PAGES_SAMPLED = 50


def checked_profile(name: str) -> Profile:
    """With every table checked, so that a mistake is said at once and not for each page."""
    profile = load_profile(name)
    rulebook(profile)
    if name.endswith(".toml") and profile.sphinx != load_profile(GENERAL_PROFILE).sphinx:
        # Only here, since it loads Sphinx's application, which costs every process 10 MB.
        from builder.engines.builtin.setting_names import check_setting_names

        check_setting_names(profile)
    return profile


def profile_for(
    snapshot: Snapshot,
    pages: Iterable[Source] = (),
    outside: Iterable[Source] = (),
    lone: Iterable[Source] = (),
) -> str:
    """A plug-in's, if it recognises the tree, or else the general one.

    Pages can speak for themselves only if they are `outside` the tree, or if the tree is not a whole
    site: one page of another project may well quote a plug-in's markup. A weaker sign is enough for the
    latter, and for the `lone` ones: those outside that are not in another project's folder either.
    """
    if name := recognised_profile(snapshot.files) or profile_of_page(outside):
        return name
    own = [] if _is_site(snapshot) else list(pages)
    sample = list(islice(chain(own, lone), _PAGES_SAMPLED))
    return profile_of_page(own) or profile_suiting(sample) or GENERAL_PROFILE


def _is_site(snapshot: Snapshot) -> bool:
    layout = Layout(load_profile(GENERAL_PROFILE), snapshot)
    return any(layout.path(layout.home(code), code) for code in layout.codes)
