"""The site that a benchmark reads, and the options that name it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
import platformdirs

from builder.core.errors import GalleyError
from builder.profiles import load_profile
from builder.site.api_source import NO_API_SOURCE, open_api_source, prepare_api_source
from builder.site.site import Site
from builder.sources.git import Repository

Command = Callable[..., None]


def open_site(
    repo: Path, api_source: str, rev: str = "HEAD", profile: str = "paddle", cache: Path | None = None
) -> Site:
    try:
        loaded, repository = load_profile(profile), Repository(repo)
        cache = cache or platformdirs.user_cache_path("galley")
        prepare_api_source(api_source, loaded, cache)
        api = open_api_source(api_source, loaded, cache) or NO_API_SOURCE
        return Site(repository.snapshot(repository.commit(rev)), loaded, api)
    except GalleyError as error:
        raise click.ClickException(str(error)) from error


def repo_options(command: Command) -> Command:
    repo = click.option(
        "--repo", required=True, type=click.Path(exists=True, path_type=Path), help="A mirror of the docs."
    )
    return repo(click.option("--api-source", default="paddlepaddle==3.0.0", show_default=True)(command))


def pass_site(command: Command) -> Command:
    """Call a command with the site that its options name."""

    @repo_options
    @click.option("--rev", default="HEAD", show_default=True)
    @click.option("--profile", default="paddle", show_default=True)
    @click.option("--cache", type=click.Path(path_type=Path), help="Keep the download and summaries here.")
    @wraps(command)
    def with_site(
        repo: Path, api_source: str, rev: str, profile: str, cache: Path | None, **rest: Any
    ) -> None:
        command(open_site(repo, api_source, rev, profile, cache), **rest)

    return with_site
