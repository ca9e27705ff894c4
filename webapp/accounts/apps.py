from typing import Any

import click
from django.apps import AppConfig

from webapp.signals import serving


def print_owner_link(url: str, **_: Any) -> None:
    from webapp.accounts.people import owner_link

    if path := owner_link():
        click.echo(f"Sign in as the owner with this link, which works once: {url}{path}")


class AccountsConfig(AppConfig):
    name = "webapp.accounts"

    def ready(self) -> None:
        serving.connect(print_owner_link)
