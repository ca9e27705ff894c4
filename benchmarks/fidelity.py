"""Compare every page of the Chinese site with a plain whole-site `sphinx-build`."""

import difflib
import posixpath
import re
import tempfile
from pathlib import Path
from urllib.parse import unquote

import click
import lxml.html

from benchmarks.plain_sphinx import LANGUAGE, sphinx_build, write_project
from benchmarks.sites import open_site, repo_options
from builder.markup.placeholders import OPAQUE_TAGS, PLACEHOLDER_CLASS, UNKNOWN_ROLE_CLASS
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import Pipeline

TARGET = 0.995
_BODY = re.compile(
    r'<div class="body" role="main">(.*)<div class="clearer"></div>\s*</div>\s*</div>', re.DOTALL
)


def text_and_links(html: str) -> list[str]:
    """What a reader gets: the words in order, then the link targets in order."""
    body = lxml.html.fragment_fromstring(html, create_parent="div")
    # Galley's placeholders stand where Sphinx shows nothing, or an element whose content is not text.
    placeholders = [*body.find_class(PLACEHOLDER_CLASS), *body.find_class(UNKNOWN_ROLE_CLASS)]
    for unseen in [*placeholders, *body.iter(*OPAQUE_TAGS)]:
        unseen.drop_tree()
    links = []
    for link in body.xpath(".//a[@href]"):
        target = unquote(link.get("href"))
        # Sphinx copies a download into a folder named by a hash; Galley links it where it lies.
        download = "download" in link.classes and "internal" in link.classes
        links.append(f"-> {posixpath.basename(target) if download else target}")
    return [*body.text_content().split(), *links]


def _first_difference(expected: list[str], found: list[str]) -> str:
    changes = difflib.SequenceMatcher(None, expected, found).get_opcodes()
    _, start, end, other_start, other_end = next(change for change in changes if change[0] != "equal")
    theirs, ours = " ".join(expected[start:end]), " ".join(found[other_start:other_end])
    return f"Sphinx {theirs[:100]!r}, Galley {ours[:100]!r}"


@click.command(help=__doc__)
@repo_options
@click.option("--keep", type=click.Path(path_type=Path), help="Keep Sphinx's build here, and reuse it.")
def main(repo: Path, api_source: str, keep: Path | None) -> None:
    site = open_site(repo, api_source)
    with tempfile.TemporaryDirectory() as scratch, Pipeline(site.profile) as pipeline:
        folder = keep or Path(scratch)
        if not (folder / "html").exists():
            seconds = sphinx_build(write_project(site, folder / "source"), folder / "html")
            click.echo(f"sphinx-build took {seconds:.0f} s")

        def difference(checker: Checker, docname: str) -> str | None:
            outcome = checker.render(site, checker.page_of(site, LANGUAGE, docname))
            if outcome.failure:
                return outcome.failure.message.en
            body = _BODY.search((folder / "html" / f"{docname}.html").read_text("utf-8"))
            assert body
            expected, found = text_and_links(body[1]), text_and_links(outcome.html)
            return None if expected == found else _first_difference(expected, found)

        index = site.index(LANGUAGE)
        docnames = sorted(name for name, path in index.documents.items() if not index.excludes(path))
        equal = 0
        differences = pipeline.map("fidelity", difference, docnames, threads=2)
        for docname, found in zip(docnames, differences, strict=True):
            equal += found is None
            if found:
                click.echo(f"{docname}: {found}")
    click.echo(
        f"{equal} of {len(docnames)} pages are equal ({equal / len(docnames):.2%}; target {TARGET:.1%})"
    )
    raise SystemExit(equal / len(docnames) < TARGET)


if __name__ == "__main__":
    main()
