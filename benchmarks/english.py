"""How many API pages have an English side, and how many COPY-FROM lines resolve."""

import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from builder.apidoc import NO_API_SOURCE, open_api_source, prepare_api_source
from builder.apidoc.copy_from import copy_from_lines, expand_copy_from
from builder.apidoc.english import english_page
from builder.errors import GalleyError
from builder.profiles import load_profile
from builder.site import Site
from builder.sources.git import Repository
from builder.text import Format


@contextmanager
def opened_site(repo: Path, rev: str, profile_name: str, spec: str, cache: Path | None) -> Iterator[Site]:
    try:
        profile = load_profile(profile_name)
        with tempfile.TemporaryDirectory() as scratch, closing(Repository(repo)) as repository:
            cache = cache or Path(scratch)
            prepare_api_source(spec, profile.api.package, cache)
            api = open_api_source(spec, profile.api.package, cache) or NO_API_SOURCE
            yield Site(repository.snapshot(repository.commit(rev)), profile, api)
    except GalleyError as error:
        raise click.ClickException(str(error)) from error


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def site_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--cache", type=click.Path(path_type=Path), help="Keep the download and summaries here."
        ),
        click.option("--profile", default="paddle", show_default=True),
        click.option("--rev", default="HEAD", show_default=True),
        click.option("--api-source", required=True),
        click.option("--repo", required=True, type=click.Path(exists=True, path_type=Path)),
    ):
        command = option(command)
    return command


@click.command(help=__doc__)
@site_options
@click.option("--misses", is_flag=True, help="List what does not resolve.")
def main(repo: Path, api_source: str, rev: str, profile: str, cache: Path | None, misses: bool) -> None:
    with opened_site(repo, rev, profile, api_source, cache) as site:
        names = sorted(page.api_name for page in site.index("en").generated.values())
        chinese = sorted(site.index("zh").documents.values())
        texts = {path: site.source(path).text for path in chinese if path.endswith(Format.RST)}

        started = time.process_time()
        pages = [english_page(site, name) for name in names]
        drawn = time.process_time()
        problems = [
            (path, each) for path, text in texts.items() for each in expand_copy_from(text, site.ask)[1]
        ]
        expanded = time.process_time()

        documented = sum(bool(api and api.doc) for api in map(site.api.find_for_page, names))
        lines = sum(len(copy_from_lines(text)) for text in texts.values())
        if misses:
            for page in pages:
                if page.reason:
                    click.echo(page.reason.en)
            for path, problem in problems:
                click.echo(f"{path}:{problem.line}: {problem.reason.en}")
        click.echo(f"API source: {site.api.origin}")
        click.echo(
            f"API pages with an English side: {_share(sum(bool(page.rst) for page in pages), len(names))}"
        )
        click.echo(f"  with a docstring, not a signature alone: {_share(documented, len(names))}")
        click.echo(f"COPY-FROM lines that resolve: {_share(lines - len(problems), lines)}")
        click.echo(
            f"CPU time: {drawn - started:.2f} s for the pages, then {expanded - drawn:.2f} s for COPY-FROM"
        )
        click.echo(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
