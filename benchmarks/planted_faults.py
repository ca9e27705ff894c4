"""Plants faults of meaning, one to a page, in real API pages, and counts those that draw a new finding."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from string import ascii_lowercase

import click

from benchmarks.sites import pass_site
from builder import lint
from builder.core.findings import Severity
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.markup.parse import parse
from builder.site.pages import page_at
from builder.site.pairing import generated_text
from builder.site.site import Site

LEAST_FOUND = 0.7
Edit = tuple[int, int, str]
Planter = Callable[[str, str, random.Random], Iterator[Edit]]

_TYPES = ("Tensor", "int", "float", "bool", "str", "list", "tuple", "dict")
_TYPED = re.compile(r"\*\* *[(（][^()（）\n]*|^返回\n:+\n\W*\w+", re.MULTILINE | re.ASCII)
_NUMBER = re.compile(r"(?<![A-Za-z\d_.])\d+(?:\.\d+)?|[一二三四五](?=维)")
_NOTE = re.compile(r"^( *)\.\. (?:note|warning) ?::.*\n(?:\1 .*\n|\n)*", re.MULTILINE)
_ENGLISH_NOTE = re.compile(r"\.\. (?:note|warning)::|rubric:: Notes|\bNotes?\W{0,2}:", re.IGNORECASE)


def _read_text(text: str) -> str:
    """Paragraphs with their inline code and formulas, at the same offsets, but no targets of links."""
    document = parse(text, is_rst=True)
    kept = [" "] * len(text)
    for line in (line for run in document.runs for line in run.lines):
        kept[line.start : line.end] = document.read(line)
    for link in document.links:
        kept[link.span.start : link.span.end] = " " * (link.span.end - link.span.start)
    return "".join(kept)


def changed_types(text: str, english: str, chance: random.Random) -> Iterator[Edit]:
    for typed in _TYPED.finditer(text):
        for word in re.compile(rf"\b(?:{'|'.join(_TYPES)})\b", re.ASCII).finditer(text, *typed.span()):
            yield *word.span(), chance.choice([each for each in _TYPES if each not in typed[0]] or ["set"])


def changed_numbers(text: str, english: str, chance: random.Random) -> Iterator[Edit]:
    for number in _NUMBER.finditer(_read_text(text)):
        digits = "0123456789" if number[0].isascii() else "一二三四五"
        yield *number.span(), number[0][:-1] + chance.choice(digits.replace(number[0][-1], ""))


def misspellings(text: str, english: str, chance: random.Random) -> Iterator[Edit]:
    prose = parse(text, is_rst=True).prose
    for found in re.finditer(r"(?<![A-Za-z_])[A-Za-z][a-z]{3,}(?![A-Za-z_])", prose):
        word, at = found[0], chance.randrange(1, len(found[0]) - 1)
        if re.match(r" *[-*] ", text[text.rfind("\n", 0, found.start()) + 1 :]) and text[found.end()] == "*":
            continue  # a parameter's name, which the signature would give away
        swapped, doubled = word[at + 1] + word[at], word[at] + word[at : at + 2]
        other = chance.choice(ascii_lowercase) + word[at + 1]
        wrong = word[:at] + chance.choice([swapped, doubled, other, word[at + 1]]) + word[at + 2 :]
        if wrong != word and not text.startswith("COPY-FROM", text.rfind("\n", 0, found.start()) + 1):
            yield *found.span(), wrong


def dropped_notes(text: str, english: str, chance: random.Random) -> Iterator[Edit]:
    """Only where the English has a note: without one, the page would then agree with it."""
    if _ENGLISH_NOTE.search(english):
        yield from ((*note.span(), "") for note in _NOTE.finditer(text))


PLANTERS: dict[str, Planter] = {
    "changed type": changed_types,
    "changed number": changed_numbers,
    "misspelt word": misspellings,
    "dropped note": dropped_notes,
}


def _findings(site: Site, page: PageInput) -> Counter[tuple[str, Severity, str]]:
    found = lint.lint_page(page, site.profile, site.ask)
    return Counter((each.rule, each.severity, each.message.en) for each in found)


def _pages_with_english(site: Site, chance: random.Random) -> Iterator[tuple[PageInput, str]]:
    paths = sorted(path for path in site.scans if site.layout.is_api_page(path) and site.scans[path].objects)
    for path in chance.sample(paths, len(paths)):
        if english := generated_text(site, site.scans[path].objects[0][0]).rst:
            yield page_at(site, path), english


@click.command(help=__doc__)
@pass_site
@click.option("--pages", default=200, show_default=True, help="The most faults of each kind.")
@click.option("--seed", default=0, show_default=True)
@click.option("--missed", is_flag=True, help="Print each fault that drew no finding.")
def main(site: Site, pages: int, seed: int, missed: bool) -> None:
    chance = random.Random(seed)
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    warned: Counter[str] = Counter()
    for page, english in _pages_with_english(site, chance):
        text, before = page.source.text, None
        for kind, planter in PLANTERS.items():
            if planted[kind] == pages or not (edits := list(planter(text, english, chance))):
                continue
            start, end, wrong = chance.choice(edits)
            before = _findings(site, page) if before is None else before
            faulty = Source(page.source.path, text[:start] + wrong + text[end:])
            new = _findings(site, replace(page, source=faulty)) - before
            planted[kind] += 1
            found[kind] += bool(new)
            warned[kind] += any(severity is not Severity.HINT for _, severity, _ in new)
            if missed and not new:
                edit = f"{text[:start][-30:]}[{text[start:end][:60]} → {wrong}]{text[end:][:20]}"
                click.echo(f"{kind}\t{page.source.path}\t{' '.join(edit.split())}")
    for kind, count in planted.items():
        click.echo(
            f"{kind:15} {found[kind] / count:.1%} of {count} draw a new finding; "
            f"{warned[kind] / count:.1%} an error or warning"
        )
    raise SystemExit(any(found[kind] < LEAST_FOUND * max(planted[kind], 1) for kind in PLANTERS))


if __name__ == "__main__":
    main()
