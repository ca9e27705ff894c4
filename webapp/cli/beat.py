"""`galley beat`"""

import click

from webapp.cli.options import data_dir_option, start_django


@click.command("beat")
@data_dir_option
def command() -> None:
    """Queue periodic work: expiry, and catching up with GitHub. Run one."""
    start_django()
    from webapp.celery import app
    from webapp.jobs.heartbeat import Heartbeat

    app.loader.import_default_modules()
    Heartbeat("beat", ticking=True, warm=True).keep_beating()
