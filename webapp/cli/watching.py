"""The process of `galley preview` that notices saves, and tells the terminal how each was built."""

import click
import watchfiles

from builder.core.errors import GalleyError
from builder.core.messages import Message
from builder.sources import WorkingTree
from webapp.previews.models import Preview, Project, Status
from webapp.previews.working_tree import build_failure, is_setting_up, mending_advice, show_saves

_QUIET_MS = 30  # long enough for an editor to write a new file and rename it over the old
_LONGEST_WAIT_MS = 1000
_TICK_MS = 300


def _may_matter(_change: watchfiles.Change, path: str) -> bool:
    """git says which files are ignored. Of its own, the refs matter, since they move the branch point."""
    _, in_git, rest = path.partition("/.git/")
    return not in_git or rest.startswith(("HEAD", "refs/", "packed-refs"))


def _outcome(project: Project) -> str | None:
    """None while it is being built."""
    preview = Preview.objects.select_related("current").get(project=project)
    if failure := build_failure(project):
        return f"{failure.message.en}\n{mending_advice().en}"
    if preview.failure:
        return preview.failure.message.en
    if preview.status != Status.READY or not preview.current:
        return None
    pages, new = preview.current.pages.count(), sum(each.new for each in preview.current.all_findings())
    summary = Message(
        "Ready: {pages}, {findings}.",
        pages=Message("{count} changed page", plural="{count} changed pages", count=pages),
        findings=Message("{count} new finding", plural="{count} new findings", count=new),
    )
    return summary.en


def watch(project: Project, tree: WorkingTree) -> None:
    events = watchfiles.watch(
        tree.root,
        watch_filter=_may_matter,
        step=_QUIET_MS,
        debounce=_LONGEST_WAIT_MS,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    told, is_awaited = None, True
    for number, changes in enumerate(events):
        try:
            # The first look finds what was saved before the watch began.
            is_awaited |= bool(changes or number == 0) and show_saves(project, tree, retry=bool(changes))
        except (GalleyError, OSError) as error:
            click.echo(error.failure.message.en if isinstance(error, GalleyError) else error, err=True)
        if is_awaited and not is_setting_up(project) and (outcome := _outcome(project)):
            is_awaited = False
            if outcome != told:  # or a log that is kept in the checkout would set off build after build
                click.echo(told := outcome)
