"""`galley doctor`"""

import logging
import re
from contextlib import closing

import click
from rich.cells import cell_len, set_cell_size

from builder.core.catalogs import interface_languages
from builder.core.messages import Message
from webapp.cli.options import data_dir_option, start_django
from webapp.operations.doctor.examination import CheckStatus, DoctorCheck, Result, examine, without_secrets
from webapp.operations.doctor.round_trip.steps import STEPS, RoundTripStep

_MARKS = {
    CheckStatus.OK: (Message("ok"), "green"),
    CheckStatus.WARNING: (Message("warning"), "yellow"),
    CheckStatus.FAILED: (Message("FAILED"), "red"),
}
_MARK_WIDTH = 9


def _print(check: DoctorCheck | RoundTripStep, result: Result, width: int, language: str) -> None:
    mark, colour = _MARKS[result.status]
    lines = [" ".join(without_secrets(result.found.say(language)).split())]
    if result.status is not CheckStatus.OK:
        lines.append(f"-> {(result.remedy or check.remedy).say(language)}")
    heading = click.style(set_cell_size(mark.say(language), _MARK_WIDTH), fg=colour)
    heading += set_cell_size(check.name.say(language), width)
    click.echo(heading + f"\n{' ' * (_MARK_WIDTH + width)}".join(lines))


def _repository_name(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", name, re.ASCII):
        raise click.BadParameter("Give it as OWNER/NAME.")
    return name


def _round_trip(name: str, seconds: float, language: str) -> bool:
    from webapp.operations.doctor.round_trip.spare import needs, round_trip

    click.echo(f"\n{needs(name).say(language)}\n")
    width, sound = max(cell_len(step.name.say(language)) for step in STEPS.values()) + 2, True
    with closing(round_trip(name, seconds)) as outcomes:
        for key, result in outcomes:
            _print(STEPS[key], result, width, language)
            sound &= result.status is not CheckStatus.FAILED
    return sound


@click.command("doctor")
@click.option(
    "--language", type=click.Choice(interface_languages()), default="en", help="The language of the report."
)
@click.option(
    "--timeout",
    type=click.FloatRange(1, 3600),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="For all the checks. The round trip waits half of it for a webhook.",
)
@click.option(
    "--round-trip",
    "spare",
    metavar="OWNER/NAME",
    callback=_repository_name,
    help="Also open, preview, review and close a pull request in this spare repository on GitHub. "
    "It needs write permission there for Contents, Pull requests and Checks.",
)
@data_dir_option
def command(language: str, timeout: float, spare: str | None) -> None:
    """Check this machine and its settings, and say what to do. Exits with 1 if a check fails."""
    try:
        start_django()
    except Exception as error:
        cause = without_secrets(str(error))
        said = Message("The settings cannot be used: {cause}", cause=cause)
        raise click.ClickException(said.say(language)) from None
    from webapp.operations.doctor.checks import CHECKS

    logging.disable()  # the report says it all, and with no secret
    width, sound = max((cell_len(check.name.say(language)) for check in CHECKS), default=0) + 2, True
    for check, result in examine(CHECKS, timeout):
        _print(check, result, width, language)
        sound &= result.status is not CheckStatus.FAILED
    if spare:
        sound &= _round_trip(spare, timeout / 2, language)
    raise SystemExit(0 if sound else 1)
