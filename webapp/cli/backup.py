"""`galley backup`"""

from pathlib import Path

import click

from webapp.cli.options import data_dir_option, plain_errors, start_django


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
def command(file: Path) -> None:
    """Write all that cannot be made again to FILE. Galley may be running."""
    start_django()
    from django.db import connection

    from webapp.operations.backups import back_up

    with plain_errors():
        if not connection.introspection.table_names():
            raise click.ClickException("There is no data to back up. Is --data-dir or DATABASE_URL right?")
        back_up(file.absolute())
    click.echo(f"Wrote {file}. It holds the secret key, so keep it private.")
