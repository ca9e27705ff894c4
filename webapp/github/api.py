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

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.access import signed_in, with_role
from webapp.accounts.limits import limit
from webapp.accounts.models import Role, User
from webapp.drafts.access import own_draft
from webapp.drafts.models import Draft, File, content
from webapp.drafts.updating import leave_pull_request
from webapp.drafts.versions import check_version
from webapp.failures import Refusal
from webapp.github import edits, outbox
from webapp.github.commits import OPEN_ON_GITHUB, branch_moved, check_may_push, form_on_github
from webapp.github.conversation import conversation_json
from webapp.github.credentials import is_connected
from webapp.github.delivery_states import deletions_left, pull_request_delivery, unfinished_entries
from webapp.github.discussion import Json
from webapp.github.facts import Facts
from webapp.github.models import Identity, Push, PushedFile, ReviewCopy, ThreadCopy
from webapp.github.people import can_commit_to, has_token, identity_of, not_authorized
from webapp.github.pulls import code_pr_key
from webapp.github.pushed_drafts import store_files
from webapp.github.pushing import send_push, under_way
from webapp.github.reviews_out import send_review
from webapp.github.threads_out import send_thread
from webapp.previews.api import absolute
from webapp.previews.models import Preview, Project, main_path
from webapp.previews.models import Status as BuildStatus
from webapp.reviews.api.lookup import find_preview, find_revision
from webapp.reviews.models import Activity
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
    findings: list[str] = []  # keys of findings whose uncertain edit is accepted


class DraftPushRequest(Schema):
    version: StrictInt
    title: Title
    body: Annotated[str, Field(max_length=60_000)] = ""


def _conflict(code: str, message: Message) -> Refusal:
    return Refusal(HTTPStatus.CONFLICT, code, message)


def _check_connected(project: Project) -> None:
    if not is_connected(project):
        raise _conflict("github-not-set-up", Message("This project is not connected to GitHub."))


def _preview(preview_id: int) -> Preview:
    preview = find_preview(str(preview_id))
    _check_connected(preview.project)
    return preview


def _writer(user: User, project: Project) -> Identity:
    if (identity := identity_of(user)) and has_token(identity, project):
        return identity
    raise not_authorized()


def _title(typed: str) -> str:
    if title := " ".join(checked_body(typed).split()):
        return title
    raise InputError("no-title", Message("Say in one line what this changes."))


def _push_json(request: HttpRequest, push: Push) -> Json:
    entry = send_push.entries().filter(subject=push.pk).first()
    failure = entry.failure if entry and not push.done else None
    failed = entry and entry.is_given_up
    return {
        "id": push.pk,
        "status": "done" if push.done else "failed" if failed else "sending",
        "error": failure and {"code": failure.code, "message": failure.message.say(language())},
        "next_url": form_on_github(push) if failure and failure.code == OPEN_ON_GITHUB else None,
        "pr": push.pr,
        "commit": push.commit if push.done else None,
        "url": push.pr and f"{settings.GITHUB_URL}/{push.project.github_repo}/pull/{push.pr}",
        "preview_url": push.pr
        and absolute(request, main_path("previews:workspace", push.project.slug, push.pr)),
    }


def _repeats(push: Push, files: dict[str, File], earlier: Push) -> bool:
    sent = {each.path: each.data if each.data is None else bytes(each.data) for each in earlier.files.all()}
    return earlier.parent == push.parent and sent == {
        path: content(file.blob) for path, file in files.items()
    }


@transaction.atomic
def _start(push: Push, files: dict[str, File]) -> Push:
    """A second click, or a request sent twice, is answered with the push that is under way."""
    if not files:
        raise InputError("nothing-to-commit", Message("There is no change to commit."))
    User.objects.select_for_update(no_key=True).get(pk=push.user_id)
    same = Push.objects.filter(user=push.user, project=push.project, draft=push.draft)
    if push.draft:  # an earlier push may have arrived and moved it since it was read
        check_version(Draft.objects.select_for_update().get(pk=push.draft.pk), push.draft.version)
    else:
        same = same.filter(pr=push.pr)
    earlier = (same & under_way()).last()
    if earlier and _repeats(push, files, earlier):
        return earlier
    if earlier and not push.draft:
        raise _conflict(
            "push-under-way",
            Message("Your earlier commit is still on its way to GitHub. Choose again once it has arrived."),
        )
    PushedFile.objects.filter(push__in=same).exclude(push__in=under_way()).delete()  # of attempts that failed
    push.created_at = timezone.now()
    push.save()
    store_files(push, files)
    send_push.want(push.project, push.pk)
    return push


@router.get("/previews/{int:preview_id}/github")
def pull_request_state(request: HttpRequest, preview_id: int, revision: str | None = None) -> dict[str, Any]:
    """What the caller can send to GitHub from this revision, and what has not arrived."""
    user, preview = signed_in(request), _preview(preview_id)
    shown, identity = find_revision(preview, revision), identity_of(user)
    facts = Facts.known(preview.project, preview.pr)
    is_newest = shown.head == facts.head and shown.status == BuildStatus.READY and not facts.closed
    is_author = identity is not None and identity.github_id == facts.author_id
    may_commit = (
        is_newest and is_author and not shown.code_change and can_commit_to(preview.project, facts.head_repo)
    )
    return {
        "fixes_to_suggest": len(edits.unsuggested(shown)) if is_newest and user.can_review else 0,
        "fixes_to_commit": len(edits.fixable(shown)) if may_commit else 0,
        "suggestions_to_commit": [
            {"id": each.pk, "path": at.path, "line": at.line, "author": each.author, "text": each.suggestion}
            for each, at in (edits.open_suggestions(shown) if may_commit else [])
        ],
        "findings_to_commit": [
            {"key": key, "path": each.path, "line": each.line, "message": each.message.say(language())}
            for key, each in (edits.uncertain_fixes(shown) if may_commit else {}).items()
        ],
        **pull_request_delivery(preview, user),
    }


@router.get("/previews/{int:preview_id}/github/conversation")
def conversation(request: HttpRequest, preview_id: int) -> list[Json]:
    """As it was last read from GitHub, oldest first."""
    return conversation_json(find_preview(str(preview_id)))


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
    """Send again the reviews, replies and resolved states that GitHub refused."""
    user, preview = signed_in(request), _preview(preview_id)
    limit(request, "comment")
    for thread in ThreadCopy.objects.filter(pull=preview.pk, resolving_refused=True, resolver=user):
        thread.change(resolving_refused=False)
        send_thread.want(preview.project, thread.pk)
    outbox.try_again(unfinished_entries(preview))
    Activity.note(preview.pk)
    return {}


@router.post("/previews/{int:preview_id}/github/reviews/{int:review_id}/through-bot")
def send_through_bot(request: HttpRequest, preview_id: int, review_id: int) -> dict[str, Any]:
    """Let Galley's account post, as a comment, the caller's verdict that cannot go under their own name."""
    user, preview = with_role(request, Role.REVIEWER), _preview(preview_id)
    limit(request, "comment")
    sent = get_object_or_404(ReviewCopy, review=review_id, review__preview=preview, review__user=user)
    sent.change(own_name_only=False)
    send_review.want(preview.project, review_id)
    Activity.note(preview.pk)
    return {}


@router.delete("/previews/{int:preview_id}/github/left/{int:left_id}")
def dismiss_left_comment(request: HttpRequest, preview_id: int, left_id: int) -> dict[str, Any]:
    """Stop telling the caller that a comment which they deleted is still on GitHub."""
    user = signed_in(request)
    deletions_left(_preview(preview_id), user).filter(pk=left_id).update(deleted_by=None)
    return {}


@router.post("/previews/{int:preview_id}/github/commit", response={_ACCEPTED: Json})
def commit(request: HttpRequest, preview_id: int, body: CommitRequest) -> Status[Json]:
    """Commit fixes and suggestions to the caller's own pull request."""
    user, preview = signed_in(request), _preview(preview_id)
    revision, facts = find_revision(preview, body.revision), Facts.known(preview.project, preview.pr)
    if revision.code_change:
        raise _conflict("code-pr", Message("Galley makes no commits to a code repository."))
    check_may_push(facts, _writer(user, preview.project).github_id)
    if revision.head != facts.head:
        raise branch_moved(from_draft=False)
    chosen = [pair for pair in edits.open_suggestions(revision) if pair[0].pk in body.suggestions]
    uncertain = edits.uncertain_fixes(revision) if body.findings else {}
    if len(chosen) < len(set(body.suggestions)) or set(body.findings) - uncertain.keys():
        message = Message("A suggestion is resolved, or its lines have changed.")
        raise _conflict("stale-suggestion", message)
    fixes = [each for key, each in uncertain.items() if key in body.findings] + edits.fixable(
        revision
    ) * body.fixes
    wanted = edits.Edits(revision.site_ref, edits.replacements(chosen), fixes)
    push = Push(
        project=preview.project, user=user, pr=preview.pr, parent=revision.head, title=_title(body.message)
    )
    push.thread_ids = [comment.thread_id for comment, _ in chosen]
    return Status(_ACCEPTED, _push_json(request, _start(push, edits.edited_files.call(wanted, seconds=90))))


@router.post("/drafts/{draft_id}/github", response={_ACCEPTED: Json})
def push_draft(request: HttpRequest, draft_id: str, body: DraftPushRequest) -> Status[Json]:
    """Open a pull request or, for a draft on the caller's open pull request, add a commit to it."""
    user, draft = signed_in(request), own_draft(request, draft_id)
    _check_connected(draft.project)
    _writer(user, draft.project)
    limit(request, "comment")
    check_version(draft, body.version)
    title, facts = _title(body.title), Facts.known(draft.project, draft.pr)
    if facts.merged and not draft.conflicts:  # its commits may be in the target branch under other ids
        leave_pull_request(draft)
    if draft.conflicts:
        raise _conflict("conflicts", Message("Settle the draft's conflicts first."))
    push = Push(
        project=draft.project,
        user=user,
        pr=None if facts.closed else draft.pr,
        parent=draft.base,
        title=title,
    )
    push.draft, push.draft_files = draft, draft.stored_files
    if push.pr is None:
        key = code_pr_key(draft.project)
        lines = [checked_body(body.body), f"{key}={draft.code_pr}" if key and draft.code_pr else ""]
        push.body, push.target_branch = "\n\n".join(filter(None, lines)), draft.branch or facts.base_branch
        push.branch = f"galley/{secrets.token_hex(4)}"  # not the draft's id, which is its key
    return Status(_ACCEPTED, _push_json(request, _start(push, draft.files)))


@router.get("/github/pushes/{int:push_id}")
def get_push(request: HttpRequest, push_id: int) -> dict[str, Any]:
    return _push_json(request, get_object_or_404(Push, pk=push_id, user=signed_in(request)))
