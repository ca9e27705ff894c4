"""The one comment on each pull request, edited in place."""

from typing import Any
from urllib.parse import quote

from builder.core.messages import Message
from builder.engines import digest
from builder.languages import Language
from builder.sources import ChangeKind
from webapp.github.audience import Audience
from webapp.github.bot import bot
from webapp.github.client import Client
from webapp.github.credentials import credentials
from webapp.github.errors import Refused
from webapp.github.facts import field
from webapp.github.markdown import LONGEST_COMMENT, code, fenced, plain, quoted, shortened
from webapp.github.models import Pull
from webapp.github.outbox import FOR_A_PULL_REQUEST, outbox_task
from webapp.github.reports import Report, link, report_on, site_link
from webapp.previews.models import Page, Project, Status

_STATES: dict[str, tuple[str, Message]] = {
    Status.BUILDING: ("⏳", Message("Building")),
    Status.READY: ("✅", Message("Ready")),
    Status.FAILED: ("❌", Message("Failed", context="a build")),
}
_CHANGES: dict[str, Message] = {
    ChangeKind.ADDED: Message("added"),
    ChangeKind.MODIFIED: Message("modified"),
    ChangeKind.RENAMED: Message("renamed", context="a page"),
    ChangeKind.DELETED: Message("deleted"),
}
_SHOWN_UNFOLDED = 10
_ROOM_FOR_THE_REST = 1000


def _marker(project: Project) -> str:
    return f"<!-- galley:preview {project.slug} -->"


def _page_line(audience: Audience, page: Page, site: str) -> str:
    change = audience.say(_CHANGES[page.kind], " ")
    name = code(shortened(page.path, 300))
    title = f" {plain(shortened(page.title, 60))}" if page.title else ""
    if page.revision.code_change:  # a generated page goes by its API's name
        name, title = code(shortened(page.title, 300)), ""
    if page.kind == ChangeKind.DELETED:
        return f"- {change} {name}"
    other = ""
    if address := page.counterpart_address:
        other = f" · [{plain(Language.of(address.partition('/')[0]).name)}]({site}{quote(address)})"
    return f"- {change} [{name}]({site}{quote(page.address)}){title}{other}"


def _page_list(audience: Audience, pages: list[Page], site: str, workspace: str, room: int) -> str:
    if not pages:
        return audience.say(Message("No page changed"))
    lines: list[str] = []
    for page in pages:
        line = _page_line(audience, page, site)
        if (room := room - len(line) - 1) < 0:
            rest = audience.say(Message("and {count} more", context="pages", count=len(pages) - len(lines)))
            lines.append(f"- [{rest}]({workspace})")
            break
        lines.append(line)
    title = audience.say(Message("Changed pages", context="on GitHub"))
    listed, heading = "\n".join(lines), f"{title} ({len(pages)})"
    if len(pages) <= _SHOWN_UNFOLDED:
        return f"**{heading}**\n\n{listed}"
    return f"<details><summary>{heading}</summary>\n\n{listed}\n\n</details>"


def comment_body(pull: Pull, report: Report) -> str:
    preview = pull.preview
    site, workspace = site_link(preview), link(preview.get_absolute_url())
    audience, (sign, state) = Audience.of(preview.project), _STATES[report.status]
    commit, review = (audience.say(each, " ") for each in (Message("commit"), Message("Review workspace")))
    parts = [
        _marker(preview.project),
        "### " + audience.say(Message("Documentation preview")),
        f"**{sign} {audience.say(state)}** · {commit} {code(pull.head[:7])}",
        f"[{preview.site_name}]({site}) · [{review}]({workspace})",
    ]
    if failure := report.failure:
        parts.append(fenced(audience.lines(failure.message, 2000) + "\n"))
    if report.revision:
        parts.append(audience.say(report.tally))
        for notice in report.revision.notices:  # they hold the names of strangers' files
            lines = audience.lines(notice.message, 1000).split("\n")
            parts.append(quoted("\n\n".join(map(plain, lines))))
        pages = list(report.revision.pages.exclude(kind=ChangeKind.AFFECTED).defer("stored_findings"))
        room = LONGEST_COMMENT - _ROOM_FOR_THE_REST - sum(map(len, parts))
        parts.append(_page_list(audience, pages, site, workspace, room))
    return "\n\n".join(parts)


def _posted_before(client: Client, project: Project, number: int) -> int | None:
    """Anyone can copy the marker, so the author has to be Galley too."""
    comments = client.every(f"/repos/{project.github_repo}/issues/{number}/comments")
    marked = [each for each in comments if (each.get("body") or "").startswith(_marker(project))]
    own = credentials()

    def is_own(comment: dict[str, Any]) -> bool:
        if not own.is_app:
            return field(comment, "user", "id") == account
        app = comment.get("performed_via_github_app") or {}
        return field(comment, "user", "type") == "Bot" and own.app_id in (
            str(app.get("id")),
            app.get("client_id"),
        )

    account = client.get("/user")["id"] if marked and not own.is_app else None
    return next((each["id"] for each in marked if is_own(each)), None)


@outbox_task("update_link", FOR_A_PULL_REQUEST)
def update_link(project: Project, number: int) -> None:
    if (pull := Pull.find(project, number)) is None:
        return
    body = comment_body(pull, report_on(pull))
    if (wanted := digest(body.encode())) == pull.comment_digest:
        return
    client, issues = bot(project), f"/repos/{project.github_repo}/issues"
    comment_id = pull.comment_id or _posted_before(client, project, number)
    pull.change(comment_digest="")  # unknown, should the answer be lost
    if comment_id:
        try:
            client.write("PATCH", f"{issues}/comments/{comment_id}", {"body": body})
        except Refused as refusal:
            if not refusal.is_missing or not pull.comment_id:
                raise
            pull.change(comment_id=None)  # someone deleted it
            update_link.want(project, number)
            return
    elif not pull.preview.closed:
        comment_id = client.write("POST", f"{issues}/{number}/comments", {"body": body})["id"]
    pull.change(comment_id=comment_id, comment_digest=wanted if comment_id else "")
