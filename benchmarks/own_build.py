"""A project's own `sphinx-build`, as the yardstick for the project engine."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import click
import lxml.html
from lxml.html import HtmlElement

from builder.engines.project.checkouts import check_out, differing, write_files
from builder.engines.project.site_conf import SiteConf
from builder.sandbox.watch import remove_folder
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

_MAIN_PARTS = ("//article", "//*[@role='main']", "//main", "//body")
# These show the page's neighbours, which are the theme's business.
_NAVIGATION = ".//*[contains(@class, 'prev-next') or contains(@class, 'related-pages')]"


@dataclass(frozen=True)
class Content:
    text: str  # without white space
    targets: tuple[str, ...]


def text_of(element: HtmlElement) -> str:
    for unread in element.xpath(
        ".//script | .//style | .//svg | .//object/* | .//a[contains(@class, 'headerlink')]"
    ):
        unread.drop_tree()
    return "".join(element.text_content().split())


def content_of(html: bytes, folder: Path) -> Content:
    """The main part of a themed page. `folder` is the checkout, which some extensions print."""
    page: HtmlElement = lxml.html.fromstring(html.decode(errors="replace").replace(str(folder), "").encode())
    main = next(found[0] for found in map(page.xpath, _MAIN_PARTS) if found)
    for navigation in main.xpath(_NAVIGATION):
        navigation.drop_tree()
    return Content(text_of(main), tuple(main.xpath(".//a/@href | .//img/@src")))


@dataclass(frozen=True)
class Run:
    seconds: float
    memory_bytes: int
    warnings: str


class OwnBuild:
    def __init__(self, folder: Path, repository: Repository, site_conf: SiteConf) -> None:
        self._checkout, self._output = folder / "checkout", folder / "html"
        self._folder, self._repository, self._site_conf = folder, repository, site_conf

    def clean(self, snapshot: Snapshot, python: Path) -> Run:
        remove_folder(self._folder)
        check_out(snapshot, self._checkout, self._repository)
        return self._run(python)

    def incremental(self, built: Snapshot, snapshot: Snapshot, python: Path) -> Run:
        paths = differing(built.files, snapshot.files)
        for path in paths - snapshot.files.keys():
            (self._checkout / path).unlink()
        write_files(snapshot, paths & snapshot.files.keys(), self._checkout)
        return self._run(python)

    def _run(self, python: Path) -> Run:
        arguments, log = self._site_conf.as_json(), self._folder / "warnings.txt"
        conf_folder = (self._checkout / arguments["conf"]).parent
        options = [f"-D{name}={value}" for name, value in arguments["overrides"].items()]
        command: list[str | Path] = [
            python,
            "-m",
            "sphinx",
            "-q",
            "-d",
            self._output / ".doctrees",
            "-c",
            conf_folder,
            *options,
        ]
        # As with an editable install, the checkout's packages come before the installed ones.
        packages = os.pathsep.join(str(self._checkout / each) for each in ("src", ""))
        variables = {
            "PATH": f"{python.parent}:/usr/bin:/bin",
            "HOME": str(self._folder),
            "PYTHONPATH": packages,
        }
        started = time.perf_counter()
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*command, self._checkout / arguments["source"], self._output],
                cwd=conf_folder,
                env=variables | {"LANG": "C.UTF-8"},
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise click.ClickException(f"sphinx-build failed:\n{log.read_text(errors='replace')[-2000:]}")
        return Run(time.perf_counter() - started, usage.ru_maxrss * 1024, log.read_text(errors="replace"))

    def pages(self) -> dict[str, Content]:
        """By docname."""
        doctrees = self._output / ".doctrees"
        names = (str(each.relative_to(doctrees).with_suffix("")) for each in doctrees.rglob("*.doctree"))
        files = {name: self._output / f"{name}.html" for name in names}
        return {
            name: content_of(file.read_bytes(), self._checkout)
            for name, file in files.items()
            if file.exists()
        }
