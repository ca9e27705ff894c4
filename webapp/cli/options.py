"""Options that stand for settings, and starting Django with them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import django
from django.db import OperationalError

from builder.core.errors import GalleyError


def located(value: str) -> str:
    """A path that exists is made absolute, since other processes start elsewhere."""
    return str(Path(value).absolute()) if os.path.exists(value) else value  # noqa: PTH110 (never raises)


def setting_option(flag: str, variable: str, metavar: str, help: str) -> Callable[[Any], Any]:
    """It reaches the settings, and every process started from this one, through the environment."""

    def export(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value:
            os.environ[variable] = (
                str(Path(value).expanduser().absolute()) if metavar == "DIR" else located(value)
            )

    return click.option(flag, metavar=metavar, help=help, callback=export, expose_value=False)


data_dir_option = setting_option("--data-dir", "GALLEY_DATA_DIR", "DIR", "Where Galley keeps its data.")


def start_django(migrate: bool = False) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}") from error
    if migrate:
        _migrate()


def _migrate() -> None:
    from django.conf import settings
    from django.core.management import call_command

    from builder.core.locking import locked

    with plain_errors(), locked(settings.DATA_DIR / "migrate.lock"):
        call_command("migrate", verbosity=0, skip_checks=True)


def require_confinement(consequence: str) -> None:
    from django.conf import settings

    from builder.sandbox import missing_confinement

    if (reason := missing_confinement()) and not settings.ALLOW_UNCONFINED:
        raise click.ClickException(
            f"Pages cannot be confined here ({reason}), so {consequence}. "
            "Set GALLEY_ALLOW_UNCONFINED=true if you trust everyone who can reach it or open a pull request."
        )


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except GalleyError as error:
        raise click.ClickException(error.failure.message.en) from error
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be reached: {error}") from error
    except OSError as error:
        raise click.ClickException(str(error)) from error
