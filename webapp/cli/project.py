"""`galley project`"""

import sys
from importlib import import_module

import click

from builder.pipeline import GENERAL_PROFILE, checked_profile
from webapp.cli.options import data_dir_option, located, plain_errors, start_django
from webapp.cli.trust_options import chosen_trust, trust_options


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"{line}\r", err=True, nl=False)


@click.command("project")
@click.argument("slug")
@click.option("--repo", required=True, metavar="URL_OR_PATH")
@click.option(
    "--profile", default="", help="A profile's name or .toml file. By default, the repository is looked into."
)
@click.option("--name", default="", help="As shown; by default, the slug.")
@click.option("--api-source", default="none", metavar="SPEC", help="Where English API pages come from.")
@click.option("--code-repo", default="", metavar="URL_OR_PATH", help="Where the API's pull requests are.")
@click.option(
    "--source-repo",
    default="",
    metavar="URL_OR_PATH",
    help="Where the pages are, if --repo has only catalogs.",
)
@click.option("--source-branch", default="", help="The branch of --source-repo. By default, its main one.")
@click.option(
    "--check/--no-check", default=True, help="Whether to try the repositories and API source first."
)
@trust_options
@data_dir_option
def command(
    slug: str,
    repo: str,
    profile: str,
    name: str,
    api_source: str,
    code_repo: str,
    source_repo: str,
    source_branch: str,
    check: bool,
    trust: bool,
    python: str,
    conf: str,
) -> None:
    """Add a project, or replace its settings. A running server sees it at once."""
    if source_branch and not source_repo:
        raise click.UsageError("--source-branch needs --source-repo.")
    trusted = chosen_trust(trust, python, conf)
    start_django(migrate=True)
    import_module("webapp.github.tasks")  # which gives git its token
    from webapp.previews.discovery import discover
    from webapp.previews.github_addresses import github_name
    from webapp.previews.models import Project
    from webapp.previews.privacy import note_privacy
    from webapp.previews.projects import add_project, check_slug
    from webapp.previews.remotes import check_sources
    from webapp.previews.trusting import set_trust, start_set_up

    profile = located(profile) if profile.endswith(".toml") else profile
    repo, api_source, code_repo = located(repo), located(api_source), located(code_repo)
    with plain_errors():
        check_slug(slug)
        is_open, profile = not profile, profile or GENERAL_PROFILE
        checked_profile(profile)
        sources = {"repo": repo, "api_source": api_source, "code_repo": code_repo}
        translated = {"source_repo": located(source_repo), "source_branch": source_branch.strip()}
        sources |= translated
        tried = Project(slug=slug, profile=profile, github_repo=github_name(repo), **sources)
        if trusted:
            trusted.check()
        if check:
            check_sources(tried)
        if check and (is_open or trusted or source_repo):
            profile, found = discover(tried, _show_progress, trusted, "" if is_open else profile)
            click.echo(f"{found.describe().en} The profile is {profile}.")
            if profile != GENERAL_PROFILE:  # it may have a use for the API source
                tried.profile = profile
                check_sources(tried)
        project = add_project(slug, name or slug, repo, profile, api_source, code_repo, **translated)
        if tried.privacy_checked_at:
            note_privacy(project, tried.private)
        set_trust(project, trusted)
        if trusted:
            start_set_up(project)
            click.echo("It is trusted. The server builds it now, and /admin/ shows the progress and the log.")
    click.echo(f"The {'private ' * project.private}project {slug} is at /?project={slug}")
