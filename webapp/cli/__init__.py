"""The `galley` command."""

from importlib import import_module

import click

from webapp.cli.memory import collect_seldom

COMMANDS = (
    "backup",
    "beat",
    "build",
    "doctor",
    "health",
    "lint",
    "preview",
    "project",
    "restore",
    "serve",
    "token",
    "web",
    "worker",
)


class _LazyGroup(click.Group):
    """Imports only the command that runs, so that `galley lint` never loads Django."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        collect_seldom()  # or collecting takes a sixth of a command's start
        return import_module(f"webapp.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup)
@click.version_option(package_name="galley")
def main() -> None:
    """Preview, compare and lint Sphinx documentation and its translations."""
