"""Print the matched blocks of a seeded sample of page pairs, for labelling each match right or wrong."""

import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from benchmarks.sites import open_site, repo_options
from builder.compare.alignment import align
from builder.compare.blocks import Element, parse, text_of
from builder.core.errors import InputError
from builder.engines.builtin.protocol import Work
from builder.engines.builtin.renderer import Batch, Renderer
from builder.site.pages import page_of
from builder.site.site import Site


def page_pairs(site: Site) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Chinese and English docnames: of API pages, and of pages committed in both languages."""
    layout, english = site.layout, site.index("en")
    generated = [(page.described_in, docname) for docname, page in english.generated.items()]
    committed = [
        (twin, docname)
        for docname, path in english.documents.items()
        if layout.language(path) == "en" and (twin := layout.twin(path)) and not layout.is_api_page(path)
    ]
    api, guides = (
        sorted((layout.docname(path, "zh") or "", docname) for path, docname in pairs)
        for pairs in (generated, committed)
    )
    return api, guides


def rendered(site: Site, batch: Batch, pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    for chinese, english in pairs:
        try:
            pages = page_of(site, "zh", chinese), page_of(site, "en", english)
        except InputError:
            continue  # no English side
        yield (
            chinese,
            batch.run(site, Work.RENDER, pages[0]).html,
            batch.run(site, Work.RENDER, pages[1]).html,
        )


def excerpt(block: Element, length: int) -> str:
    pictures = " ".join(f"[{picture.get('src', '').rpartition('/')[2]}]" for picture in block.iter("img"))
    return " ".join(f"{text_of(block)} {pictures}".split())[:length]


def listing(chinese_html: str, english_html: str, length: int) -> Iterator[str]:
    """A line for each block: `=` matched, `~` matched out of order, `<` and `>` alone."""
    chinese, english = (
        [each for each in parse(html).iter() if {"data-pair", "data-alone"} & set(each.keys())]
        for html in (chinese_html, english_html)
    )
    places = {block.get("data-pair"): place for place, block in enumerate(english)}
    listed = 0

    def english_alone(stop: int) -> list[str]:
        return [
            f"> {excerpt(each, 2 * length)}" for each in english[listed:stop] if not each.get("data-pair")
        ]

    for block in chinese:
        if not (pair := block.get("data-pair")):
            yield f"< {excerpt(block, length)}"
            continue
        moved = block.get("data-moved") is not None
        if not moved:
            yield from english_alone(places[pair])
            listed = places[pair]
        partner = excerpt(english[places[pair]], 2 * length)
        yield f"{'~' if moved else '='} {excerpt(block, length)} ‖ {partner}"
    yield from english_alone(len(english))


@click.command(help=__doc__)
@repo_options
@click.option("--seed", default=0, show_default=True)
@click.option("--api", "api_count", default=30, show_default=True, help="API pairs to draw.")
@click.option("--guides", "guide_count", default=10, show_default=True, help="Guide pairs to draw.")
@click.option("--length", default=40, show_default=True, help="Characters shown of a Chinese block.")
def main(repo: Path, api_source: str, seed: int, api_count: int, guide_count: int, length: int) -> None:
    site, draw = open_site(repo, api_source), random.Random(seed)
    languages = site.layout.named("zh"), site.layout.named("en")
    suffixes = [site.layout.suffix(each.code) for each in languages]
    with Renderer(site.profile) as renderer, renderer.batch("benchmark") as batch:
        for kind, pairs, count in zip(
            ("API", "guide"), page_pairs(site), (api_count, guide_count), strict=True
        ):
            draw.shuffle(pairs)
            lines, seconds = [], []
            for docname, chinese, english in islice(rendered(site, batch, pairs), count):
                started = time.process_time()
                aligned = align(chinese, english, languages, suffixes=suffixes)
                seconds.append(time.process_time() - started)
                lines += [f"# {docname}", *listing(*aligned, length)]
            marks = Counter(line[0] for line in lines)
            click.echo("\n".join(lines))
            click.echo(
                f"## {marks['#']} {kind} pairs: {marks['='] + marks['~']} matches, {marks['~']} "
                f"out of order; alone, {marks['<']} Chinese and {marks['>']} English blocks; "
                f"median {1000 * statistics.median(seconds or [0]):.0f} ms of CPU"
            )


if __name__ == "__main__":
    main()
