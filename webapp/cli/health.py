"""`galley health`"""

import click

from webapp.cli.options import data_dir_option, start_django


@click.command("health")
@data_dir_option
def command() -> None:
    """Exit 0 if a worker or beat on this host is alive: a container's health check."""
    start_django()
    from webapp.jobs.models import Worker

    if not Worker.objects.on_this_host().alive().filter(warm=True).exists():
        raise click.ClickException("Nothing on this host has reported lately.")
