"""Commit as a person: to their pull request's branch, or to a fork from which a pull request is opened.

No branch is ever forced. Each step is stored or can be found again, so a second run goes on from the first.
"""

import base64
from datetime import timedelta
from http import HTTPStatus
from urllib.parse import quote

from django.db import transaction
from django.utils import timezone

from builder.errors import InputError
from webapp.drafts import versions
from webapp.drafts.models import Action, Draft, File
from webapp.failures import Refusal
from webapp.github.client import Client
from webapp.github.discussion import Json
from webapp.github.errors import Refused, Unavailable
from webapp.github.facts import Facts
from webapp.github.models import Push, PushedFile
from webapp.github.outbox import FOR_A_PERSON, errand
from webapp.github.people import APP_USER_PREFIX, speaking_for
from webapp.github.pulls import read_pull
from webapp.previews.models import Project
from webapp.previews.workbench import workbench
from webapp.reviews.models import Thread
from webapp.reviews.threads import set_resolved

_FORKING_TAKES_AT_MOST = timedelta(minutes=15)


def branch_moved(from_draft: bool) -> Refusal:
    en, zh = "Look at its newest commit and try again.", "请查看最新提交后重试。"
    if from_draft:
        en, zh = (
            "Your draft is kept: update it from the pull request and push again.",
            "草稿已保留：请先同步 PR 的更新再推送。",
        )
    return Refusal(
        HTTPStatus.CONFLICT,
        "branch-moved",
        f"The pull request's branch has moved, so nothing was pushed. {en}",
        f"PR 的分支已有变动，本次没有推送任何内容。{zh}",
    )


def check_may_push(facts: Facts, github_id: int) -> None:
    if facts.author_id != github_id:
        en, zh = "Only a pull request's author can commit to it.", "只有 PR 的作者可以向其提交。"
        raise Refusal(HTTPStatus.FORBIDDEN, "forbidden", en, zh)
    if facts.closed or not facts.head_repo:
        en, zh = "This pull request is closed, or its fork is gone.", "此 PR 已关闭，或其 fork 已被删除。"
        raise Refusal(HTTPStatus.CONFLICT, "pr-closed", en, zh)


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
    bench, objects = workbench(push.project_id), f"/repos/{push.repo}/git"
    bench.require(push.parent, push.pr)
    entries = [_entry(client, push, file) for file in push.files.all()]
    base_tree = bench.mirror.text("rev-parse", f"{push.parent}^{{tree}}")
    tree = client.write("POST", f"{objects}/trees", {"base_tree": base_tree, "tree": entries})["sha"]
    commit = {"message": push.title, "tree": tree, "parents": [push.parent]}
    push.change(commit=client.write("POST", f"{objects}/commits", commit)["sha"])


def _add_to_pull_request(client: Client, push: Push) -> None:
    if not push.repo:
        facts = Facts.of(client.get(f"/repos/{push.project.github_repo}/pulls/{push.pr}"))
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


def _fork(client: Client, push: Push) -> str:
    """Asked for a fork that exists, GitHub answers with it."""
    upstream = push.project.github_repo
    if upstream.partition("/")[0].lower() == push.user.github.login.lower():
        return upstream
    try:
        return client.write("POST", f"/repos/{upstream}/forks", {})["full_name"]
    except Refused as refusal:
        if refusal.status != HTTPStatus.FORBIDDEN or not client.token.startswith(APP_USER_PREFIX):
            raise
        raise InputError(
            "cannot-fork",
            "A GitHub App can fork only into an account where it is installed for all repositories. "
            "Install it there, or ask an admin to set up an OAuth App. Your draft is kept.",
            "GitHub App 只能 fork 到已为全部仓库安装了它的账号。"
            "请在你的账号中安装，或请管理员配置 OAuth App。草稿已保留。",
        ) from None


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
            f"GitHub refused a new branch in {push.repo}, most likely because that fork is out of date. "
            "Press “Sync fork” on its page and try again. Your draft is kept.",
            f"GitHub 拒绝在 {push.repo} 中创建分支，很可能是该 fork 已过时。"
            "请在其页面点击“Sync fork”后重试。草稿已保留。",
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
    pulls, head = f"/repos/{push.project.github_repo}/pulls", f"{push.repo.partition('/')[0]}:{push.branch}"
    fields = {"title": push.title, "body": push.body, "head": head, "base": push.target_branch}
    opened = next(client.every(pulls, head=head, state="all"), None) or client.write("POST", pulls, fields)
    push.change(pr=opened["number"])


def _move_draft_onto(push: Push) -> None:
    """The draft now starts from the pushed commit, and holds only what was saved since it was asked for."""
    draft = Draft.objects.select_for_update().filter(pk=push.draft_id, base=push.parent).first()
    if draft is None:
        return
    pushed = {path: File(**fields) for path, fields in push.draft_files.items()}
    undone = {path: File(file.original, file.blob, mode=file.mode) for path, file in pushed.items()}
    saved = {
        path: File(file.blob, pushed[path].blob, file.size, file.mode) if path in pushed else file
        for path, file in draft.files.items()
    }
    facts = {"base": push.commit, "pr": push.pr, "branch": "", "title": draft.title or push.title[:200]}
    versions.commit(draft, undone | saved, Action.UPDATE, "", False, **facts)


@errand(FOR_A_PERSON)
def send_push(project: Project, push_id: int) -> None:
    if (push := Push.objects.filter(pk=push_id, done=False).first()) is None:
        return
    with speaking_for(project, push.user, or_bot=False) as (client, _):
        (_open_pull_request if push.target_branch else _add_to_pull_request)(client, push)
    with transaction.atomic():
        push.change(done=True)
        push.files.all().delete()
        _move_draft_onto(push)
        for thread in Thread.objects.filter(pk__in=push.thread_ids):
            set_resolved(thread, True, push.user)
        read_pull.want(project, push.pr or 0)
