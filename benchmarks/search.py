"""How often a phrase, drawn at random from a rendered page, finds that page among the first five results."""

import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import click
import lxml.html

from benchmarks.sites import pass_site
from builder.core.errors import InputError
from builder.pipeline import Pipeline
from builder.search import search
from builder.search.words import words_of
from builder.site.site import Site

_FIRST = 5
# Six words, or twelve characters of Chinese with its punctuation.
_PHRASE = re.compile(
    r"(?=((?<!\S)(?>(?:[!-~]+\s+){5})[!-~]+(?!\S)|[\u4e00-\u9fff][\u3001-\u9fff，；：]{11}))"
)


def _phrases(html: str) -> list[str]:
    blocks = lxml.html.fragment_fromstring(html, create_parent="div").iter("p")
    return [" ".join(phrase.split()) for block in blocks for phrase in _PHRASE.findall(block.text_content())]


@click.command(help=__doc__)
@pass_site
@click.option("--phrases", default=100, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(site: Site, phrases: int, seed: int) -> None:
    chance, languages = random.Random(seed), site.layout.codes
    pipeline = Pipeline(site.profile, site.limits)
    seconds: list[float] = []
    found: list[bool] = []  # for every phrase that was drawn
    found_if_rare: list[bool] = []
    chances: list[float] = []  # that five of the pages which have the phrase include the one that was meant
    with tempfile.TemporaryDirectory() as folder, pipeline.batch("search") as checker:
        for language in languages:
            started = time.process_time()
            search(Path(folder), site, language, "")
            click.echo(f"Indexing {language}: {time.process_time() - started:.1f} s of CPU")
        while len(found_if_rare) < phrases:
            language = languages[len(seconds) % len(languages)]
            docname = chance.choice(sorted(site.navigation(language).titles))
            try:
                choices = _phrases(checker.render(site, checker.page_of(site, language, docname)).html or " ")
            except InputError:
                continue
            if not choices:
                continue
            phrase, started = chance.choice(choices), time.process_time()
            hits = search(Path(folder), site, language, phrase)
            seconds.append(time.process_time() - started)
            found.append(docname in [hit.docname for hit in hits[:_FIRST]])
            # Of a phrase that many pages have, no search can tell which page was meant.
            holders = sum(words_of(hit.excerpt[1]) == words_of(phrase) for hit in hits)
            chances.append(_FIRST / max(holders, _FIRST))
            if holders <= _FIRST:
                found_if_rare.append(found[-1])
                if not found[-1]:
                    click.echo(f"Missed in {language}/{docname}: “{phrase}”")
    pipeline.close()
    click.echo(f"Of the first {phrases} phrases, found their page: {sum(found[:phrases])}")
    click.echo(f"At most to be expected of any search, since pages share them: {sum(chances[:phrases]):.0f}")
    click.echo(f"Of {phrases} that at most {_FIRST} pages have, found their page: {sum(found_if_rare)}")
    click.echo(f"A query: {statistics.median(seconds) * 1000:.0f} ms of CPU (median)")


if __name__ == "__main__":
    main()
