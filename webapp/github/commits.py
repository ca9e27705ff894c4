"""Commit as a person: to their pull request's branch, or to a fork from which a pull request is opened.

No branch is ever forced. Each step is stored or can be found again, so a second run goes on from the first.
"""

import base64
from datetime import timedelta
from http import HTTPStatus
from urllib.parse import quote, urlencode

from django.conf import settings
from django.utils import timezone

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.github.client import Client
from webapp.github.discussion import Json
from webapp.github.errors import Refused, Restricted, Unavailable
from webapp.github.facts import Facts, field
from webapp.github.models import Options, Push, PushedFile
from webapp.github.people import APP_USER_PREFIX
from webapp.github.pulls import note_facts
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Project
from webapp.previews.submitting import submit

OPEN_ON_GITHUB = "open-on-github"
_LONGEST_QUERY = 6000  # GitHub refuses a much longer address
_FORKING_TAKES_AT_MOST = timedelta(minutes=15)


def branch_moved(from_draft: bool) -> Refusal:
    advice = Message("Look at its newest commit and try again.")
    if from_draft:
        advice = Message("Your draft is kept: update it from the pull request and push again.")
    return Refusal(
        HTTPStatus.CONFLICT,
        "branch-moved",
        Message("The pull request's branch has moved, so nothing was pushed. {advice}", advice=advice),
    )


def check_may_push(facts: Facts, github_id: int) -> None:
    if facts.author_id != github_id:
        message = Message("Only a pull request's author can commit to it.")
        raise Refusal(HTTPStatus.FORBIDDEN, "forbidden", message)
    if facts.closed or not facts.head_repo:
        message = Message("This pull request is closed, or its fork is gone.")
        raise Refusal(HTTPStatus.CONFLICT, "pr-closed", message)


def _tip(client: Client, repo: str, branch: str) -> str | None:
    try:
        return client.get(f"/repos/{repo}/git/ref/heads/{quote(branch)}")["object"]["sha"]
    except Refused as refusal:
        if refusal.is_missing or refusal.status == HTTPStatus.CONFLICT:
            return None
        raise


def _entry(client: Client, push: Push, file: PushedFile) -> Json:
    """Text travels within the tree, which saves a write for each file."""
    entry = {"path": file.path, "mode": file.mode, "type": "blob"}
    if file.data is None:
        return entry | {"sha": None}
    data = bytes(file.data)
    text = data.decode(errors="replace")
    if text and "\0" not in text and text.encode() == data:
        return entry | {"content": text}
    if not file.uploaded:
        blob = {"content": base64.b64encode(data).decode(), "encoding": "base64"}
        file.change(uploaded=client.write("POST", f"/repos/{push.repo}/git/blobs", blob)["sha"])
    return entry | {"sha": file.uploaded}


def _make_commit(client: Client, push: Push) -> None:
    """With no author named, GitHub takes the token's owner."""
    if push.commit:
        return
    loaded, objects = load_project(push.project_id), f"/repos/{push.repo}/git"
    loaded.require(push.parent, push.pr or (push.draft.pr if push.draft else None))
    entries = [_entry(client, push, file) for file in push.files.all()]
    base_tree = loaded.mirror.text("rev-parse", f"{push.parent}^{{tree}}")
    tree = client.write("POST", f"{objects}/trees", {"base_tree": base_tree, "tree": entries})["sha"]
    commit = {"message": push.title, "tree": tree, "parents": [push.parent]}
    push.change(commit=client.write("POST", f"{objects}/commits", commit)["sha"])


def _closed_meanwhile(project: Project, number: int, facts: Facts) -> Refusal:
    """Record that the pull request has been closed, and give the refusal of this push.

    The draft's next push opens a new pull request.
    """
    if not project.previews.filter(pr=number).exists():
        submit(project, number)
    note_facts(project, number, facts)
    return Refusal(
        HTTPStatus.CONFLICT,
        "pr-closed",
        Message(
            "#{number} is closed, so nothing was pushed. Reload this page to open a new pull request.",
            number=number,
        ),
    )


def _add_to_pull_request(client: Client, push: Push) -> None:
    if not push.repo:
        facts = Facts.of(client.get(f"/repos/{push.project.github_repo}/pulls/{push.pr}"))
        if facts.closed and push.draft_id and push.pr:
            raise _closed_meanwhile(push.project, push.pr, facts)
        check_may_push(facts, push.user.github.github_id)
        push.change(repo=facts.head_repo, branch=facts.head_branch)
    tip = _tip(client, push.repo, push.branch)
    if tip != push.parent:
        comparison = f"/repos/{push.repo}/compare/{push.commit}...{tip}"
        if tip and push.commit and client.get(comparison)["status"] in ("identical", "ahead"):
            return  # an earlier attempt arrived
        raise branch_moved(push.draft_id is not None)
    _make_commit(client, push)
    try:
        path = f"/repos/{push.repo}/git/refs/heads/{quote(push.branch)}"
        client.write("PATCH", path, {"sha": push.commit, "force": False})
    except Refused as refusal:
        if refusal.is_invalid and _tip(client, push.repo, push.branch) != push.parent:
            raise branch_moved(push.draft_id is not None) from None
        raise


def _existing_fork(client: Client, push: Push) -> str:
    """The fork that the person already has, for organizations that do not let the OAuth App make one."""
    upstream = push.project.github_repo
    try:
        found = client.get(f"/repos/{push.user.github.login}/{upstream.partition('/')[2]}")
    except Refused as refusal:
        if not refusal.is_missing:
            raise
        found = None
    if (field(found, "parent", "full_name") or "").lower() == upstream.lower():
        return found["full_name"]
    raise InputError(
        "fork-on-github",
        Message(
            "The organization has not approved Galley's OAuth App, so Galley cannot fork {upstream} for "
            "you. Fork it on GitHub under the same name and try again. Your draft is kept.",
            upstream=upstream,
        ),
    )


def _fork(client: Client, push: Push) -> str:
    """Asked for a fork that exists, GitHub answers with it."""
    upstream = push.project.github_repo
    if upstream.partition("/")[0].lower() == push.user.github.login.lower():
        return upstream
    if push.project.private and not (found := client.get(f"/repos/{upstream}")).get("allow_forking", True):
        if field(found, "permissions", "push"):
            return upstream
        raise InputError(
            "forking-off",
            Message(
                "{upstream} cannot be forked, and you may not push to it. Ask its owner for write access, "
                "or download the patch. Your draft is kept.",
                upstream=upstream,
            ),
        )
    try:
        return client.write("POST", f"/repos/{upstream}/forks", {})["full_name"]
    except Restricted:
        Options.of(push.project).change(oauth_app_refused=True)
        return _existing_fork(client, push)


def _make_branch(client: Client, push: Push) -> None:
    """Without the `workflow` scope, a branch may not bring changed workflows into a fork. That is a 404."""
    branch = {"ref": f"refs/heads/{push.branch}", "sha": push.commit}
    try:
        client.write("POST", f"/repos/{push.repo}/git/refs", branch)
    except Refused as refusal:
        if not refusal.is_missing or push.repo == push.project.github_repo:
            raise
        raise InputError(
            "fork-behind",
            Message(
                "GitHub refused a new branch in {repo}, most likely because that fork is out of date. "
                "Press “Sync fork” on its page and try again. Your draft is kept.",
                repo=push.repo,
            ),
        ) from None


def _open_pull_request(client: Client, push: Push) -> None:
    if not push.repo:
        push.change(repo=_fork(client, push))
    if not push.commit:
        default_branch = client.get(f"/repos/{push.repo}")["default_branch"]
        if _tip(client, push.repo, default_branch) is None:
            if timezone.now() - push.created_at < _FORKING_TAKES_AT_MOST:
                raise Unavailable("the fork is not ready yet")
            raise Refused(HTTPStatus.NOT_FOUND, f"{push.repo} has no branch {default_branch}")
        _make_commit(client, push)
    if _tip(client, push.repo, push.branch) is None:
        _make_branch(client, push)
    pulls = f"/repos/{push.project.github_repo}/pulls"
    fields = {"title": push.title, "body": push.body, "head": _head(push), "base": push.target_branch}
    try:
        opened = next(client.every(pulls, head=_head(push), state="all"), None) or client.write(
            "POST", pulls, fields
        )
    except Restricted:
        Options.of(push.project).change(oauth_app_refused=True)
        raise InputError(
            OPEN_ON_GITHUB,
            Message(
                "Your commit is in {repo}. The organization has not approved Galley's OAuth App, so open "
                "the pull request on GitHub. The draft will then follow it.",
                repo=push.repo,
            ),
        ) from None
    push.change(pr=opened["number"])


def _head(push: Push) -> str:
    return f"{push.repo.partition('/')[0]}:{push.branch}"


def form_on_github(push: Push) -> str:
    """GitHub's own page for opening this pull request, filled in."""
    fields = {"quick_pull": "1", "title": push.title}
    query = urlencode(fields | {"body": push.body})
    span = quote(f"{push.target_branch}...{_head(push)}", safe="/:")
    page = f"{settings.GITHUB_URL}/{push.project.github_repo}/compare/{span}"
    return f"{page}?{query if len(query) <= _LONGEST_QUERY else urlencode(fields)}"


def send_commit(push: Push, client: Client, _: User | None) -> None:
    try:
        (_open_pull_request if push.target_branch else _add_to_pull_request)(client, push)
    except Refused as refusal:
        on_a_fork = push.repo.lower() != push.project.github_repo.lower()
        if not (
            refusal.status == HTTPStatus.FORBIDDEN and on_a_fork and client.token.startswith(APP_USER_PREFIX)
        ):
            raise
        raise InputError(
            "cannot-fork",
            Message(
                "A GitHub App writes only in accounts where it is installed, so nothing was pushed. "
                "Install it for all your repositories, or ask an admin to add an OAuth App."
            ),
        ) from None
