"""A project's own `sphinx-build`, as the yardstick for the project engine."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import click
import lxml.html
from lxml.html import HtmlElement
from pydantic import TypeAdapter

from builder.engines.cache import digest
from builder.engines.project.checkouts import check_out, differing, write_files
from builder.engines.project.interpreters import Environment
from builder.engines.project.site_conf import SiteConf
from builder.sandbox.watch import remove_folder
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

NO_NETWORK = "intersphinx_mapping = {}"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "galley-benchmarks"
_MAIN_PARTS = ("//article", "//*[@role='main']", "//main", "//body")
# These show the page's neighbours, which are the theme's business.
_NAVIGATION = ".//*[contains(@class, 'prev-next') or contains(@class, 'related-pages')]"
_CHECKOUT = re.compile(r"(?:/[\w.-]+)+/checkout(?=/)")  # some extensions print it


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


def content_of(html: bytes) -> Content:
    """The main part of a whole page."""
    page: HtmlElement = lxml.html.fromstring(_CHECKOUT.sub("", html.decode(errors="replace")).encode())
    main = next(found[0] for found in map(page.xpath, _MAIN_PARTS) if found)
    for navigation in main.xpath(_NAVIGATION):
        navigation.drop_tree()
    return Content(text_of(main), tuple(main.xpath(".//a/@href | .//img/@src")))


@dataclass(frozen=True)
class Run:
    seconds: float
    memory_bytes: int


@dataclass(frozen=True)
class Reference:
    """What a clean build gives."""

    pages: dict[str, Content]  # by docname
    warnings: str


_REFERENCE = TypeAdapter(Reference)


class OwnBuild:
    """Of one language. `others` are the folders of the other languages, which it is taken not to read."""

    def __init__(
        self,
        folder: Path,
        cache: Path,
        repository: Repository,
        site_conf: SiteConf,
        environment: Environment,
        others: tuple[str, ...],
        is_installed: bool = False,
    ) -> None:
        """With `is_installed`, the environment was made from this very code, with whatever that generates."""
        self._packages = () if is_installed else ("src", "")
        self._checkout, self._output, self._log = folder / "checkout", folder / "html", folder / "log"
        self._folder, self._cache, self._repository = folder, cache, repository
        self._site_conf, self._environment, self._others = site_conf, environment, others
        self._built: Snapshot | None = None
        self.clean_runs: list[Run] = []

    def _key(self, snapshot: Snapshot) -> str:
        files = {path: blob for path, blob in snapshot.files.items() if not path.startswith(self._others)}
        facts = [files, self._site_conf.name, self._environment.identity]
        return digest(json.dumps(facts, sort_keys=True).encode())

    def tells_apart(self, base: Snapshot, head: Snapshot) -> bool:
        return self._key(base) != self._key(head)

    def reference(self, snapshot: Snapshot) -> Reference:
        """It is kept on disk, so no state of the files is built twice."""
        file = self._cache / f"{self._key(snapshot)}.json"
        if not file.exists():
            self.clean(snapshot)
            self._cache.mkdir(parents=True, exist_ok=True)
            reference = Reference(self._pages(), self._log.read_text(errors="replace"))
            file.write_bytes(_REFERENCE.dump_json(reference))
        return _REFERENCE.validate_json(file.read_bytes())

    def clean(self, snapshot: Snapshot) -> None:
        remove_folder(self._folder)
        self._built = None
        check_out(snapshot, self._checkout, self._repository)
        self.clean_runs.append(self._run(snapshot))

    def incremental(self, base: Snapshot, head: Snapshot) -> Run:
        if self._built is None:
            self.clean(base)
        elif self.tells_apart(self._built, base):
            self._update(base)
        return self._update(head)

    def _update(self, snapshot: Snapshot) -> Run:
        assert self._built
        paths = differing(self._built.files, snapshot.files)
        for path in paths - snapshot.files.keys():
            (self._checkout / path).unlink()
        write_files(snapshot, paths & snapshot.files.keys(), self._checkout)
        return self._run(snapshot)

    def _run(self, snapshot: Snapshot) -> Run:
        arguments, python = self._site_conf.as_json(), self._environment.python
        conf_folder = (self._checkout / arguments["conf"]).parent
        options = [f"-D{name}={value}" for name, value in arguments["overrides"].items()]
        options += ["-q", "-d", str(self._output / ".doctrees"), "-c", str(conf_folder)]
        # As with an editable install, the checkout's packages come before the installed ones.
        packages = os.pathsep.join(str(self._checkout / each) for each in self._packages)
        variables = {"PATH": f"{python.parent}:/usr/bin:/bin", "HOME": str(self._folder), "LANG": "C.UTF-8"}
        # Or a page that prints a set would differ from one build to the next.
        variables["PYTHONHASHSEED"] = "0"
        started = time.perf_counter()
        with self._log.open("wb") as output:
            for folder, *words in self._site_conf.apidoc_runs if self._built is None else ():
                apidoc = [str(python), "-m", "sphinx.ext.apidoc", *words]
                subprocess.run(apidoc, cwd=self._checkout / folder, stdout=output, check=True)
            process = subprocess.Popen(
                [python, "-m", "sphinx", *options, self._checkout / arguments["source"], self._output],
                cwd=conf_folder,
                env=variables | {"PYTHONPATH": packages},
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            ending = self._log.read_text(errors="replace")[-2000:]
            raise click.ClickException(f"sphinx-build failed:\n{ending}")
        self._built = snapshot
        return Run(time.perf_counter() - started, usage.ru_maxrss * 1024)

    def _pages(self) -> dict[str, Content]:
        doctrees = self._output / ".doctrees"
        names = (str(each.relative_to(doctrees).with_suffix("")) for each in doctrees.rglob("*.doctree"))
        files = {name: self._output / f"{name}.html" for name in names}
        return {name: content_of(file.read_bytes()) for name, file in files.items() if file.exists()}
