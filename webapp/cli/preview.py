"""`galley preview`"""

import fcntl
import hashlib
import os
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

import click
import platformdirs
from click.core import ParameterSource

from builder.pipeline import Trust
from builder.sources import WorkingTree
from webapp.cli.options import plain_errors
from webapp.cli.serve import run_services
from webapp.cli.trust_options import located_python
from webapp.cli.web import bind_option, is_loopback, prepare_to_listen

# The others are a server's. A project's own shell may well name its own database, too.
_SETTINGS_KEPT = ("GALLEY_PAGE_", "GALLEY_LOG_", "GALLEY_DEBUG", "GALLEY_BACKGROUND_NICENESS")
_SETTINGS_DROPPED = ("GALLEY_", "DATABASE_URL", "REDIS_URL")
_FOR_ONE_PERSON = {
    "GALLEY_WEB_PROCESSES": "1",
    "GALLEY_BUILDS_PER_MINUTE": "0",
    "GALLEY_RENDERS_PER_MINUTE": "0",
    "GALLEY_FILES_PER_PR": "1000000",
    "GALLEY_PR_MB": "1000000",
    "GALLEY_REMOTE_PICTURES": "true",
}


def chosen_python(given: str, *folders: Path) -> tuple[str, str]:
    """An interpreter, and why it is the one."""
    if given:
        return located_python(given), "from --python"
    environments = [
        (os.environ.get("VIRTUAL_ENV"), "the active virtual environment"),
        (os.environ.get("CONDA_PREFIX"), "the active conda environment"),
        *((str(folder / ".venv"), "the checkout's .venv") for folder in folders),
    ]
    for prefix, reason in environments:
        if prefix and (python := Path(prefix, "bin/python").absolute()).exists():
            return str(python), reason
    return sys.executable, "Galley's own, since no environment is active and the checkout has no .venv"


def require_sphinx(python: str, reason: str) -> None:
    look = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('sphinx'))"
    if subprocess.run([python, "-I", "-c", look], cwd="/", check=False).returncode:
        raise click.ClickException(
            f"Sphinx is not installed for {python} ({reason}). Install the documentation's requirements "
            "there, or name another Python with --python."
        )


def _conf_in(tree: WorkingTree, folder: Path, given: str) -> str:
    """In a repository of several Sphinx projects, the folder that was named chooses one."""
    inside = folder.relative_to(tree.root)
    if given:
        return given if (tree.root / given).exists() else os.path.relpath(folder / given, tree.root)
    near = (inside / each / "conf.py" for each in ("", "source", "docs", "doc", "docs/source", "doc/source"))
    return next((each.as_posix() for each in near if inside.parts and (tree.root / each).is_file()), "")


def _claim_data_folder(data: Path, root: Path) -> IO[str]:
    """It is this process's for as long as the file stays open."""
    if data.is_relative_to(root):
        raise click.ClickException(f"Galley's data would be written into {root}. Give --data-dir outside it.")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (data / "galley.sqlite3").exists() and not (data / "preview.lock").exists():
        raise click.ClickException(f"{data} holds a server's data. Give --data-dir another folder.")
    lock = (data / "preview.lock").open("a+")
    try:
        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        lock.seek(0)
        raise click.ClickException(f"This folder is being previewed already. {lock.read()}") from None
    lock.truncate(0)
    return lock


def _use_own_settings(data: Path) -> None:
    for name in list(os.environ):
        if name.startswith(_SETTINGS_DROPPED) and not name.startswith(_SETTINGS_KEPT):
            del os.environ[name]
    os.environ.update(_FOR_ONE_PERSON, GALLEY_DATA_DIR=str(data))


def _listen(host: str, port: int) -> socket.socket:
    """On any free port if the usual one is taken."""
    try:
        return prepare_to_listen(host, port)
    except click.ClickException:
        if click.get_current_context().get_parameter_source("bind") is not ParameterSource.DEFAULT:
            raise
        return prepare_to_listen(host, 0)


@click.command("preview")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--base", default="", metavar="REF", help="The branch to compare with; by default, the main one."
)
@click.option("--python", default="", metavar="PATH", help="By default, the active environment's or .venv's.")
@click.option("--conf", default="", metavar="PATH", help="conf.py, if the repository has several.")
@bind_option
@click.option("--data-dir", default="", metavar="DIR", help="By default, a folder in your cache.")
def command(folder: str, base: str, python: str, conf: str, bind: tuple[str, int], data_dir: str) -> None:
    """Serve a Sphinx project's working tree, and show each save with its findings and its diff."""
    if not is_loopback(bind[0]):
        raise click.BadParameter("a working tree is served to this machine only", param_hint="--bind")
    with plain_errors():
        tree = WorkingTree(named := Path(folder).resolve(), base)
        python, reason = chosen_python(python, named, tree.root)
        trust = Trust(python, _conf_in(tree, named, conf))
        trust.check()
        require_sphinx(python, reason)
        name = hashlib.sha256(os.fsencode(tree.root / trust.conf)).hexdigest()[:16]
        data = Path(data_dir or platformdirs.user_cache_path("galley") / "previews" / name)
        lock = _claim_data_folder(data := data.expanduser().resolve(), tree.root)
        tree.start(data / "working-tree.git")
        with closing(tree.store):
            trust.check(tree.store.snapshot("main"))
    _use_own_settings(data)
    listener = _listen(*bind)
    from django.conf import settings
    from django.db import connections

    from webapp.cli.watching import watch
    from webapp.previews.working_tree import add_working_tree

    settings.WORKING_TREE = tree
    with plain_errors():
        project = add_working_tree(tree, trust)
    connections.close_all()
    address = f"Galley is at http://{bind[0]}:{listener.getsockname()[1]}/"
    print(address, end="", file=lock, flush=True)
    compared = f"the branch point from {tree.base}" if tree.base else "the files as they are now"
    click.echo(f"Previewing {tree.root}, compared with {compared}.\nPython: {python} ({reason}).")
    announce = partial(click.echo, f"{address} (data in {data}). Ctrl-C stops it.")
    run_services(listener, announce, {"watcher": partial(watch, project, tree)})
