"""Chooses a profile where the user names none."""

from collections.abc import Iterable

from builder.core.text import Source
from builder.profiles import load_profile
from builder.profiles.from_plugins import profile_of_page, recognised_profile
from builder.site.layout import Layout
from builder.sources.snapshot import Snapshot

GENERAL_PROFILE = "sphinx"


def profile_for(snapshot: Snapshot, pages: Iterable[Source] = (), outside: Iterable[Source] = ()) -> str:
    """A plug-in's, if it recognises the tree, or else the general one.

    Pages can speak for themselves only if they are `outside` the tree, or if the tree is not a whole
    site: one page of another project may well quote a plug-in's markup.
    """
    if name := recognised_profile(snapshot.files) or profile_of_page(outside):
        return name
    layout = Layout(load_profile(GENERAL_PROFILE), snapshot)
    is_site = any(layout.path(layout.home(code), code) for code in layout.codes)
    return (None if is_site else profile_of_page(pages)) or GENERAL_PROFILE
