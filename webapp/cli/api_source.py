"""The API source of a command that runs with no server."""

import os

import platformdirs
from rich.console import Console
from rich.markup import escape

from builder.core.errors import OperatorError
from builder.profiles import Profile
from builder.site import NO_API_SOURCE, ApiSource, open_api_source, prepare_api_source


def open_api(spec: str, profile: Profile) -> ApiSource:
    cache = platformdirs.user_cache_path("galley")
    kept = open_api_source(spec, profile, cache)
    if kept and (kept is NO_API_SOURCE or os.path.exists(spec)):  # noqa: PTH110 (never raises)
        return kept
    doing = "Looking for a newer release of" if kept else "Downloading"
    console = Console(stderr=True)
    try:
        # Modules are summarised as they are needed, so only a download must come first.
        with console.status(f"{doing} {escape(spec)} (--api-source none skips it)"):
            prepare_api_source(spec, profile, cache, summarise=False)
    except OperatorError as error:
        if kept is None:
            raise
        console.print(f"Using {kept.origin}. {error}", markup=False)
    return open_api_source(spec, profile, cache) or NO_API_SOURCE
