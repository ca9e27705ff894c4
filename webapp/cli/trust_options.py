"""`--trust`, `--python` and `--conf`."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from builder.pipeline import Trust


def trust_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--conf", default="", metavar="PATH", help="With --trust: conf.py, in the repository."),
        click.option(
            "--python", default="", metavar="PATH", help="With --trust: a Python with the docs' requirements."
        ),
        click.option(
            "--trust", is_flag=True, help="Run the code on its own branches: conf.py, extensions and theme."
        ),
    ):
        command = option(command)
    return command


def located_python(python: str) -> str:
    """Not resolved: a virtual environment's Python is a symlink to one that lacks its packages."""
    return str(Path(shutil.which(python) or python).expanduser().absolute())


def chosen_trust(trust: bool, python: str, conf: str) -> Trust | None:
    if (python or conf) and not trust:
        raise click.UsageError("--python and --conf need --trust, since they run the repository's code.")
    return Trust(python and located_python(python), conf) if trust else None
