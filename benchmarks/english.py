"""How many API pages have an English side, and how many COPY-FROM lines resolve."""

import resource
import time

import click

from benchmarks.sites import pass_site
from builder.core.text import Format
from builder.plugins.docstrings.source import docstrings_in
from builder.plugins.paddle.copy_from import copy_from_lines, expand_copy_from
from builder.site.pairing import generated_text
from builder.site.site import Site


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


@click.command(help=__doc__)
@pass_site
@click.option("--misses", is_flag=True, help="List what does not resolve.")
def main(site: Site, misses: bool) -> None:
    names = sorted(page.api_name for page in site.index("en").generated.values())
    chinese = sorted(site.index("zh").documents.values())
    texts = {path: site.source(path).text for path in chinese if path.endswith(Format.RST)}

    started = time.process_time()
    pages = [generated_text(site, name) for name in names]
    drawn = time.process_time()
    problems = [(path, each) for path, text in texts.items() for each in expand_copy_from(text, site.ask)[1]]
    expanded = time.process_time()

    documented = sum(bool(api and api.doc) for api in map(docstrings_in(site.api).find_for_page, names))
    lines = sum(len(copy_from_lines(text)) for text in texts.values())
    if misses:
        for page in pages:
            if page.reason:
                click.echo(page.reason.en)
        for path, problem in problems:
            click.echo(f"{path}:{problem.line}: {problem.reason.en}")
    click.echo(f"API source: {site.api.origin}")
    click.echo(f"API pages with an English side: {_share(sum(bool(page.rst) for page in pages), len(names))}")
    click.echo(f"  with a docstring, not a signature alone: {_share(documented, len(names))}")
    click.echo(f"COPY-FROM lines that resolve: {_share(lines - len(problems), lines)}")
    click.echo(
        f"CPU time: {drawn - started:.2f} s for the pages, then {expanded - drawn:.2f} s for COPY-FROM"
    )
    click.echo(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
