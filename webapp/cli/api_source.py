"""The API source of a command that runs with no server."""

import platformdirs
from rich.console import Console

from builder.apidoc import NO_API_SOURCE, ApiSource, open_api_source, prepare_api_source
from builder.profiles import Profile


def open_api(spec: str, profile: Profile) -> ApiSource:
    cache = platformdirs.user_cache_path("galley")
    # Modules are summarised as they are needed, so only a download must come first.
    if (api := open_api_source(spec, profile.api.package, cache)) is None:
        with Console(stderr=True).status(f"Downloading {spec} (once; --api-source none skips it)"):
            prepare_api_source(spec, profile.api.package, cache, summarise=False)
        api = open_api_source(spec, profile.api.package, cache)
    return api or NO_API_SOURCE
