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
@click.option(
    "--link", is_flag=True, help="Print a one-time sign-in link instead, which clears the password."
)
@data_dir_option
def command(name: str, role: str | None, link: bool) -> None:
    """Create the user if needed, and print a new API token."""
    start_django(migrate=True)
    from django.conf import settings

    from webapp.accounts.people import ensure_user, invite
    from webapp.accounts.tokens import issue_token

    try:
        user = ensure_user(name, role)
    except ValidationError as error:
        raise click.BadParameter(error.messages[0], param_hint="NAME") from error
    if not user.is_active:
        raise click.ClickException(f"{user.username} is suspended; an admin can restore the account.")
    if link:
        click.echo(f"Open this on the server's address to sign in as {user.username} ({user.role}), once:")
        click.echo(settings.PUBLIC_URL + invite(None, user=user))
    else:
        click.echo(f"A token for {user.username} ({user.role}). It is shown only this once:")
        click.echo(issue_token(user, "galley token"))
