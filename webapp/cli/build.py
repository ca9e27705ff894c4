"""`galley build`"""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click
import platformdirs

from builder.core.errors import GalleyError
from builder.core.findings import Finding
from builder.pipeline import (
    BuildFailed,
    Pipeline,
    SetUpProgress,
    TrustedEngine,
    change_notices,
    changed_pages,
    checked_profile,
    lint_beyond_edits,
    profile_for,
    refuse_too_many,
)
from builder.profiles import Profile
from builder.site import NO_API_SOURCE, ApiSource, Site
from builder.sources import Change, Mirror, Snapshot, find_span, is_local, parse_number, refuse_too_heavy
from webapp.cli.api_source import open_api
from webapp.cli.options import plain_errors, start_django
from webapp.cli.trust_options import chosen_trust, trust_options


def _api_source(spec: str | None, usual: str, profile: Profile) -> ApiSource:
    """One that was asked for must work. Without the usual one, the pages only lack their examples."""
    try:
        return open_api(spec or usual, profile)
    except GalleyError as error:
        if spec:
            raise
        click.echo(f"No English API pages: {error}", err=True)
        return NO_API_SOURCE


def _elsewhere(findings: Sequence[Finding], changes: Sequence[Change]) -> list[Finding]:
    """Those on pages that the change does not edit, where its author would not think to look."""
    edited = {each.path for each in changes}
    return sorted(
        (each for each in findings if each.path not in edited), key=lambda each: (each.path, each.line)
    )


def _printable(line: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _show_step(progress: SetUpProgress) -> None:
    click.echo(_printable(progress.step.en if progress.line is None else progress.line), err=True)


def _build_base(engine: TrustedEngine, base: Snapshot) -> None:
    try:
        engine.follow(base)
    except BuildFailed as error:
        click.echo("\n".join(map(_printable, error.log.splitlines())), err=True)
        raise


@click.command("build")
@click.option("--repo", required=True, metavar="URL_OR_PATH")
@click.option("--pr", required=True, metavar="N")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--profile", "profile_name", metavar="NAME", help="By default, it is recognised.")
@click.option("--api-source", metavar="SPEC", help="A pip requirement, a wheel, a folder or none.")
@trust_options
def command(
    repo: str,
    pr: str,
    out: Path,
    profile_name: str | None,
    api_source: str | None,
    trust: bool,
    python: str,
    conf: str,
) -> None:
    """Write a pull request's changed pages as a static site."""
    trusted = chosen_trust(trust, python, conf)
    data_dir = Path(os.environ.get("GALLEY_DATA_DIR") or platformdirs.user_data_path("galley")).expanduser()
    with plain_errors(), tempfile.TemporaryDirectory(prefix="galley-build-") as scratch, ExitStack() as stack:
        os.environ["GALLEY_DATA_DIR"] = scratch  # only the templates are needed, and no data is kept
        start_django()
        from django.conf import settings

        from webapp.previews.descriptions import describe
        from webapp.previews.models import Project
        from webapp.previews.project_engines import galleys_secrets
        from webapp.previews.projects import github_name
        from webapp.site.static_site import StaticSite

        number = parse_number(pr, github_name(repo))
        named = checked_profile(profile_name) if profile_name else None
        cache = platformdirs.user_cache_path("galley")
        mirror = Mirror(repo, Path(scratch) if is_local(repo) else cache, settings.FETCH_SECONDS)
        mirror.ensure(lambda line: click.echo(f"{line}\r", err=True, nl=False))
        head = mirror.fetch_pull_request(number)
        described = describe(Project(repo=repo, github_repo=github_name(repo)), number)
        span = find_span(mirror, head, described.target if described else None)
        changes = mirror.changes(span.base, span.head)
        refuse_too_many(changes, settings.LIMITS)
        refuse_too_heavy(mirror, span, len(changes), settings.LIMITS)
        snapshot = mirror.snapshot(span.head)
        profile = named or checked_profile(profile_for(snapshot))
        profile = trusted.fitted(profile) if trusted else profile
        api = _api_source(api_source, settings.PADDLE_API_SOURCE, profile)
        site = Site(snapshot, profile, api, settings.LIMITS)
        base = site.derived(mirror.snapshot(span.base))
        engine = None
        if trusted:
            trusted.check(base.snapshot)
            secrets = galleys_secrets(data_dir)
            engine = TrustedEngine(
                Path(scratch, "project"),
                profile,
                trusted,
                mirror,
                limits=settings.LIMITS,
                secrets=secrets,
                on_progress=_show_step,
            )
            stack.callback(engine.close)
            _build_base(engine, base.snapshot)
            site, base = site.based_on(base.snapshot), base.based_on(base.snapshot)
        with (
            Pipeline(profile, settings.LIMITS, engine=engine) as pipeline,
            pipeline.batch("build") as checker,
        ):
            affected = checker.affected_pages(site, base, changes)
            pages = changed_pages(site, base, changes) + affected
            broken = _elsewhere(lint_beyond_edits(checker, site, base, changes, affected), changes)
            notices = change_notices(
                site, base, changes, [each.path for each in pages], checker.left_out(site)
            )
            try:
                written = StaticSite(site, pages, number, span.head, out, notices).write(checker)
            except OSError as error:
                raise click.ClickException(f"Cannot write to {out}: {error}") from error
        mirror.close()
    for notice in notices:
        click.echo(_printable(notice.message.en), err=True)
    for page in written:
        if page.notice:
            click.echo(f"{page.place.address}: {page.notice.en}", err=True)
    for each in broken:
        line = f"{each.path}:{each.line}:{each.column}: {each.severity}: {each.message.en} [{each.rule}]"
        click.echo(_printable(line), err=True)
    click.echo(f"Wrote {len(written)} pages; open {out / 'index.html'}")
