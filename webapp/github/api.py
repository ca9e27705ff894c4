import secrets
from http import HTTPStatus
from typing import Annotated, Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Router, Schema, Status
from pydantic import Field, StrictInt

from builder.errors import InputError
from webapp.accounts.access import signed_in, with_role
from webapp.accounts.limits import limit
from webapp.accounts.models import Role, User
from webapp.drafts.access import own_draft
from webapp.drafts.models import File, content
from webapp.drafts.versions import check_version
from webapp.failures import Refusal
from webapp.github import edits, outbox
from webapp.github.credentials import credentials, is_connected
from webapp.github.delivery_states import unfinished_errands
from webapp.github.discussion import Json
from webapp.github.facts import Facts
from webapp.github.models import Errand, Identity, Pull, Push, PushedFile
from webapp.github.people import NOT_AUTHORIZED, has_token, identity_of, not_authorized
from webapp.github.pulls import code_pr_key
from webapp.github.pushing import branch_moved, check_may_push, send_push
from webapp.previews.api import absolute
from webapp.previews.models import Preview, Project, main_path
from webapp.previews.models import Status as BuildStatus
from webapp.reviews.api.lookup import find_preview, find_revision
from webapp.reviews.prose import checked_body
from webapp.wording import language

router = Router(tags=["github"])
_ACCEPTED = HTTPStatus.ACCEPTED.value
Title = Annotated[str, Field(max_length=256)]


class AtRevision(Schema):
    revision: str | None = None


class CommitRequest(AtRevision):
    message: Title
    fixes: bool = False
    suggestions: list[StrictInt] = []  # comments' ids


class DraftPushRequest(Schema):
    version: StrictInt
    title: Title
    body: Annotated[str, Field(max_length=60_000)] = ""


def _conflict(code: str, en: str, zh: str) -> Refusal:
    return Refusal(HTTPStatus.CONFLICT, code, en, zh)


def _check_connected(project: Project) -> None:
    if not is_connected(project):
        raise _conflict(
            "github-not-set-up", "This project is not connected to GitHub.", "此项目未连接 GitHub。"
        )


def _preview(preview_id: int) -> Preview:
    preview = find_preview(str(preview_id))
    _check_connected(preview.project)
    return preview


def _writer(user: User) -> Identity:
    if (identity := identity_of(user)) and has_token(identity):
        return identity
    raise not_authorized()


def _facts(project: Project, number: int | None) -> Facts:
    pull = Pull.find(project, number) if number else None
    return Facts(**pull.stored_facts) if pull else Facts()


def _title(typed: str) -> str:
    if title := " ".join(checked_body(typed).split()):
        return title
    raise InputError("no-title", "Say in one line what this changes.", "请用一句话说明此次改动。")


def _push_json(request: HttpRequest, push: Push) -> Json:
    errand = send_push.errands().filter(subject=push.pk).first()
    failure = errand.failure if errand and not push.done else None
    failed = errand and errand.state == Errand.State.FAILED
    return {
        "id": push.pk,
        "status": "done" if push.done else "failed" if failed else "sending",
        "error": failure and {"code": failure.code, "message": failure.message.say(language())},
        "pr": push.pr,
        "commit": push.commit if push.done else None,
        "url": push.pr and f"{settings.GITHUB_URL}/{push.project.github_repo}/pull/{push.pr}",
        "preview_url": push.pr
        and absolute(request, main_path("previews:workspace", push.project.slug, push.pr)),
    }


@transaction.atomic
def _start(push: Push, files: dict[str, File]) -> Push:
    """A second click, or a request sent twice, is answered with the push that is under way."""
    if not files:
        raise InputError("nothing-to-commit", "There is no change to commit.", "没有可提交的改动。")
    User.objects.select_for_update().get(pk=push.user_id)
    same = Push.objects.filter(user=push.user, project=push.project, draft=push.draft, parent=push.parent)
    waiting = send_push.errands().filter(state=Errand.State.WAITING).values("subject")
    if under_way := same.filter(pk__in=waiting).first():
        return under_way
    PushedFile.objects.filter(push__in=same).delete()  # of attempts that failed
    push.created_at = timezone.now()
    push.save()
    for path, file in files.items():
        push.files.create(path=path, mode=file.mode, data=content(file.blob))
    send_push.want(push.project, push.pk)
    return push


@router.get("/previews/{int:preview_id}/github")
def pull_request_state(request: HttpRequest, preview_id: int, revision: str | None = None) -> dict[str, Any]:
    """What the caller can send to GitHub from this revision, and what has not arrived."""
    user, preview = signed_in(request), _preview(preview_id)
    shown, identity = find_revision(preview, revision), identity_of(user)
    facts = _facts(preview.project, preview.pr)
    is_newest = shown.head == facts.head and shown.status == BuildStatus.READY and not facts.closed
    is_author = identity is not None and identity.github_id == facts.author_id
    may_commit = is_newest and is_author and credentials().can_authorize_people
    refused = unfinished_errands(preview).filter(state=Errand.State.FAILED)
    failed = refused.exclude(stored_failure__code=NOT_AUTHORIZED).first()
    return {
        "fixes_to_suggest": len(edits.unsuggested(shown)) if is_newest and user.can_review else 0,
        "fixes_to_commit": len(edits.fixable(shown)) if may_commit else 0,
        "suggestions_to_commit": [
            {"id": each.pk, "path": at.path, "line": at.line, "author": each.author, "text": each.suggestion}
            for each, at in (edits.open_suggestions(shown) if may_commit else [])
        ],
        "undelivered": failed and failed.failure and failed.failure.message.say(language()),
    }


@router.post("/previews/{int:preview_id}/github/suggest-fixes")
def suggest_fixes(request: HttpRequest, preview_id: int, body: AtRevision) -> dict[str, int]:
    """Add the new findings' fixes to the caller's next review, as suggestions."""
    user = with_role(request, Role.REVIEWER)
    limit(request, "comment")
    return {
        "added": edits.suggest_fixes(find_revision(_preview(preview_id), body.revision), user, language())
    }


@router.post("/previews/{int:preview_id}/github/retry")
def retry(request: HttpRequest, preview_id: int) -> dict[str, Any]:
    """Send again the reviews and replies that GitHub refused."""
    signed_in(request)
    limit(request, "comment")
    outbox.try_again(unfinished_errands(_preview(preview_id)))
    return {}


@router.post("/previews/{int:preview_id}/github/commit", response={_ACCEPTED: Json})
def commit(request: HttpRequest, preview_id: int, body: CommitRequest) -> Status[Json]:
    """Commit fixes and suggestions to the caller's own pull request."""
    user, preview = signed_in(request), _preview(preview_id)
    revision, facts = find_revision(preview, body.revision), _facts(preview.project, preview.pr)
    check_may_push(facts, _writer(user).github_id)
    if revision.head != facts.head:
        raise branch_moved(from_draft=False)
    chosen = [pair for pair in edits.open_suggestions(revision) if pair[0].pk in body.suggestions]
    if len(chosen) < len(set(body.suggestions)):
        en, zh = (
            "A suggestion is resolved, or its lines have changed.",
            "有建议已被解决，或其所在的行已有改动。",
        )
        raise _conflict("stale-suggestion", en, zh)
    wanted = edits.Edits(revision.site_ref, edits.replacements(chosen), edits.fixable(revision) * body.fixes)
    push = Push(
        project=preview.project, user=user, pr=preview.pr, parent=revision.head, title=_title(body.message)
    )
    push.thread_ids = [comment.thread_id for comment, _ in chosen]
    return Status(_ACCEPTED, _push_json(request, _start(push, edits.edited_files.call(wanted, seconds=90))))


@router.post("/drafts/{draft_id}/github", response={_ACCEPTED: Json})
def push_draft(request: HttpRequest, draft_id: str, body: DraftPushRequest) -> Status[Json]:
    """Open a pull request or, for a draft on the caller's pull request, add a commit to it."""
    user, draft = signed_in(request), own_draft(request, draft_id)
    _check_connected(draft.project)
    _writer(user)
    limit(request, "comment")
    check_version(draft, body.version)
    if draft.conflicts:
        raise _conflict("conflicts", "Settle the draft's conflicts first.", "请先解决草稿中的冲突。")
    push = Push(project=draft.project, user=user, pr=draft.pr, parent=draft.base, title=_title(body.title))
    push.draft, push.draft_files = draft, draft.stored_files
    if draft.pr is None:
        key = code_pr_key(draft.project)
        lines = [checked_body(body.body), f"{key}={draft.code_pr}" if key and draft.code_pr else ""]
        push.body, push.target_branch = "\n\n".join(filter(None, lines)), draft.branch
        push.branch = f"galley/{secrets.token_hex(4)}"  # not the draft's id, which is its key
    return Status(_ACCEPTED, _push_json(request, _start(push, draft.files)))


@router.get("/github/pushes/{int:push_id}")
def get_push(request: HttpRequest, push_id: int) -> dict[str, Any]:
    return _push_json(request, get_object_or_404(Push, pk=push_id, user=signed_in(request)))
