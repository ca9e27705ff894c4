"""`galley restore`"""

from pathlib import Path

import click

from webapp.cli.options import data_dir_option, plain_errors, start_django


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
def command(file: Path) -> None:
    """Fill an empty data folder or database from a backup. The next start migrates it."""
    start_django()
    from webapp.operations.backups import restore

    with plain_errors():
        same_key = restore(file)
    click.echo(f"Restored {file}.")
    if not same_key:
        click.echo(
            "Set GALLEY_SECRET_KEY to the backup's secret-key, or stored GitHub tokens cannot be read."
        )
