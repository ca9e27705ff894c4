"""`galley token`"""

import click
from django.core.exceptions import ValidationError

from webapp.cli.options import data_dir_option, start_django


@click.command("token")
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["contributor", "reviewer", "admin"]),
    help="Without it a new user is a contributor, and one who exists keeps their role.",
)
@data_dir_option
def command(name: str, role: str | None) -> None:
    """Create the user if needed, and print a new API token."""
    start_django(migrate=True)
    from webapp.accounts.people import ensure_user
    from webapp.accounts.tokens import issue_token

    try:
        user = ensure_user(name, role)
    except ValidationError as error:
        raise click.BadParameter(error.messages[0], param_hint="NAME") from error
    if not user.is_active:
        raise click.ClickException(f"{user.username} is suspended; an admin can restore the account.")
    click.echo(f"A token for {user.username} ({user.role}). It is shown only this once:")
    click.echo(issue_token(user, "galley token"))
