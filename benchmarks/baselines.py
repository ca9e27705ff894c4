"""What `sphinx-build` takes for the work that Galley is compared with."""

import compileall
import shutil
import statistics
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from benchmarks.plain_sphinx import sphinx_build, write_conf, write_project
from benchmarks.service import edited
from builder.engines.builtin.child import expand
from builder.site.site import Site

RUNS = 3


@dataclass(frozen=True)
class Baselines:
    full: float | None  # None if a site that was built earlier was used
    incremental: float
    paste: float


def measure_baselines(site: Site, page: str, folder: Path, needs_full: bool) -> Baselines:
    """The site is built in a folder of its commit's under `folder`, unless an earlier one will do."""
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)  # or Sphinx would compile as it starts
    folder, full = folder / f"site-{site.snapshot.commit}", None
    if needs_full or not (folder / "built").exists():
        shutil.rmtree(folder, ignore_errors=True)
        full = sphinx_build(write_project(site, folder / "site"), folder / "html")
        (folder / "built").touch()
    incremental, paste = [], []
    for _ in range(RUNS):
        file = folder / "site" / page
        file.write_text(edited(file.read_text("utf-8")), "utf-8")
        incremental.append(sphinx_build(folder / "site" / site.layout.folder("zh"), folder / "html"))
    write_conf(site, folder / "one", root_doc="index")
    for _ in range(RUNS + 2):
        (folder / "one" / "index.rst").write_text(
            edited(expand(site.source(page), site.profile, site.ask).text), "utf-8"
        )
        shutil.rmtree(folder / "one-html", ignore_errors=True)
        paste.append(sphinx_build(folder / "one", folder / "one-html"))
    return Baselines(full, statistics.median(incremental), statistics.median(paste))
