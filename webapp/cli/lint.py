"""`galley lint`. It needs no server, and loads no Django."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeVar

import click
from rich.console import Console
from rich.progress import track

from builder.core.catalogs import interface_languages
from builder.core.errors import GalleyError, InputError
from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.lint import rule_reference
from builder.pipeline import (
    ChangedMeanwhileError,
    LocalFiles,
    LocalPage,
    Pipeline,
    checked_profile,
    find_repository,
    folder_snapshot,
    lint_beyond_edits,
    named_pages,
    profile_for,
    replace_content,
)
from builder.profiles import Profile, load_profile, recognisers
from builder.site import ApiSource, Site
from builder.sources import Change, Repository, Snapshot
from webapp.cli.api_source import open_api
from webapp.cli.lint_report import as_json, explained, for_github, for_terminal, manual, printable

Item = TypeVar("Item")
_PAGES_WORTH_A_BAR = 20


class Misuse(click.ClickException):
    exit_code = 2


@dataclass(frozen=True)
class LintPlan:
    run: LocalFiles
    targets: list[LocalPage]
    base: Site | None = None
    changes: Sequence[Change] = ()


@dataclass(frozen=True)
class LintOptions:
    repository: Repository | None
    folder: Path | None  # the checkout, or a plain folder given as --repo
    rev: str | None
    base: str | None
    paths: Sequence[str]
    profile: Profile
    api: ApiSource

    def plan(self, snapshot: Snapshot) -> LintPlan:
        run = LocalFiles(Site(snapshot, self.profile, self.api), self.folder, on_disk=not self.rev)
        if not (self.base and self.repository):
            if not self.paths and not run.has_anything:
                folder = run.site.layout.folder(run.site.layout.source.code)
                raise InputError(
                    "no-pages",
                    Message(
                        "There are no pages under {folder} here. Give a PATH, --repo or --profile.",
                        folder=folder,
                    ),
                )
            return LintPlan(run, run.pages(self.paths))
        fork = self.repository.merge_base(
            self.repository.commit(self.base), self.repository.commit(self.rev or "HEAD")
        )
        if not fork:
            raise InputError(
                "unrelated",
                Message("{base} shares no history with this commit.", base=self.base),
            )
        base = run.site.derived(self.repository.snapshot(fork))
        changes = run.changes_in(self.paths, base, self.repository.changes(fork, self.rev))
        return LintPlan(run, run.changed(base, changes), base, changes)


def _snapshot(repository: Repository | None, folder: Path | None, rev: str | None) -> Snapshot:
    """The files as they are now."""
    if not repository:
        return folder_snapshot(folder) if folder else Snapshot()
    return repository.snapshot(rev) if rev else repository.working_snapshot()


def _recognised(snapshot: Snapshot, folder: Path | None, paths: Sequence[str]) -> str:
    def is_inside(file: Path) -> bool:
        return folder is not None and file.resolve().is_relative_to(folder)

    outside = named_pages(paths, lambda file: not is_inside(file))
    lone = named_pages(paths, lambda file: not is_inside(file), lone=True)
    return profile_for(snapshot, named_pages(paths, is_inside), outside, lone)


def _locate(repo: Path | None, paths: Sequence[str]) -> tuple[Repository | None, Path | None]:
    first = next((Path(path) for path in paths if Path(path).exists()), Path())
    found = find_repository(repo or (first if first.is_dir() else first.parent)) or (
        not repo and find_repository(Path())
    )
    return found or (None, repo.resolve() if repo else None)


def _with_bar(items: Iterator[Item], count: int, said: Message, language: str) -> Iterable[Item]:
    console = Console(stderr=True)
    hidden = count < _PAGES_WORTH_A_BAR or not console.is_terminal
    return track(items, said.say(language), count, console=console, transient=True, disable=hidden)


def _fixed_files(plan: LintPlan, pipeline: Pipeline, language: str) -> list[tuple[LocalPage, Path, bytes]]:
    """Those that have something to fix, with their new content."""
    texts = plan.run.fixed_texts(pipeline, plan.targets)
    fixed = _with_bar(texts, len(plan.targets), Message("Fixing"), language)
    return [
        (target, target.file, text.encode())
        for target, text in zip(plan.targets, fixed, strict=True)
        if text is not None and target.file
    ]


def _fix(plan: LintPlan, pipeline: Pipeline, language: str) -> bool:
    """False if a file could not be written. None is until all are fixed, since the site is read from them."""
    written: set[bytes] = set()
    count, failed = 0, False
    for target, file, data in _fixed_files(plan, pipeline, language):
        name = printable(target.name)
        try:
            replace_content(file, plan.run.site.snapshot.files[target.path], data)
        except ChangedMeanwhileError:
            if data in written and file.is_file() and file.read_bytes() == data:
                continue  # mended under another of its names
            said = Message(
                "{name} changed while it was being fixed, so it was left as it is. Run --fix again.",
                name=name,
            )
        except OSError as error:
            failed = True
            said = Message(
                "{name} could not be written, and is unchanged: {strerror}.",
                name=name,
                strerror=error.strerror,
            )
        else:
            written.add(data)
            count += 1
            continue
        click.echo(said.say(language), err=True)
    click.echo(Message("Files fixed: {count}.", count=count).say(language), err=True)
    return not failed


def _print(findings: list[Finding], plan: LintPlan, output: str, language: str) -> None:
    paths = {target.name: target.path for target in plan.targets}

    def text_of(name: str) -> str:
        try:
            return plan.run.site.source(paths.get(name, name)).text
        except InputError:
            return ""

    if output == "json":
        click.echo(as_json(findings, language))
    elif output == "github":
        click.echo("".join(f"{for_github(each, language)}\n" for each in findings), nl=False)
    else:
        click.echo("\n".join(for_terminal(findings, text_of, len(plan.targets), language)))


def _explanation(name: str, profile: Profile, is_chosen: bool, language: str) -> str:
    """Unless the user chose the profile, a rule that is asked for by name may be any plug-in's."""
    if name == "all":
        return manual(rule_reference(profile))
    others = () if is_chosen else (load_profile(each.profile) for each in recognisers())
    for rule in chain.from_iterable(map(rule_reference, chain([profile], others))):
        if rule.name == name:
            return explained(rule, language)
    raise InputError(
        "no-such-rule",
        Message("The profile {profile} has no rule {name}.", profile=profile.name, name=name),
    )


def _check_options(
    repository: Repository | None, folder: Path | None, rev: str | None, base: str | None, fix: bool
) -> None:
    if (rev or base) and not repository:
        raise InputError("no-repository", Message("--rev and --base need a git repository."))
    if fix and (rev or (repository and not folder)):
        raise InputError(
            "nothing-to-fix",
            Message("--fix changes working files, so it cannot be used on a commit."),
        )


@click.command("lint")
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The repository. By default, the one around the first PATH.",
)
@click.option("--rev", metavar="REV", help="Lint this commit, not the working files.")
@click.option("--base", metavar="REV", help="Lint the change from the merge base with REV.")
@click.option(
    "--profile",
    "profile_name",
    metavar="NAME",
    help="A profile's name or .toml file. By default, it is recognised.",
)
@click.option(
    "--api-source", default="none", metavar="SPEC", help="A pip requirement, a wheel, a folder or none."
)
@click.option("--format", "output", type=click.Choice(["text", "json", "github"]), default="text")
@click.option("--fix", is_flag=True, help="Apply every certain fix, then report what is left.")
@click.option("--new-only", is_flag=True, help="With --base, leave out the findings that the base has too.")
@click.option(
    "--language", type=click.Choice(interface_languages()), default="en", help="The language of messages."
)
@click.option("--explain", metavar="RULE", help="Print a rule's manual, or all of them, and stop.")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
def command(
    repo: Path | None,
    rev: str | None,
    base: str | None,
    profile_name: str | None,
    api_source: str,
    output: str,
    fix: bool,
    new_only: bool,
    language: str,
    explain: str | None,
    paths: tuple[str, ...],
) -> None:
    """Lint pages and catalogs. Exits with 0 on only hints or nothing, 1 on findings, and 2 on misuse."""
    try:
        with ExitStack() as stack:
            repository, folder = _locate(repo, paths)
            _check_options(repository, folder, rev, base, fix)
            if repository:
                stack.callback(repository.close)
                rev = repository.commit(rev or "HEAD") if rev or not folder else None
            snapshot = _snapshot(repository, folder, rev)
            profile = checked_profile(profile_name or _recognised(snapshot, folder, paths))
            if explain:
                click.echo(_explanation(explain, profile, bool(profile_name), language))
                return
            request = LintOptions(
                repository, folder, rev, base, paths, profile, open_api(api_source, profile)
            )
            plan = request.plan(snapshot)
            pipeline = stack.enter_context(Pipeline(profile))
            all_written = not fix or _fix(plan, pipeline, language)
            if fix:
                plan = request.plan(_snapshot(repository, folder, rev))
            by_page = plan.run.findings(pipeline, plan.targets, plan.base)
            pages = _with_bar(by_page, len(plan.targets), Message("Linting"), language)
            findings = [finding for page in pages for finding in page]
            if plan.base:
                with pipeline.batch("side effects") as checker:
                    findings += lint_beyond_edits(checker, plan.run.site, plan.base, plan.changes)
            findings = [each for each in findings if each.new or not new_only]
            findings.sort(key=lambda each: (each.path, each.line, each.column))
            _print(findings, plan, output, language)
    except GalleyError as error:
        raise Misuse(printable(error.failure.message.say(language))) from error
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        raise Misuse(str(error)) from error
    faulty = any(finding.severity is not Severity.HINT for finding in findings)
    raise SystemExit(int(faulty) if all_written else Misuse.exit_code)
