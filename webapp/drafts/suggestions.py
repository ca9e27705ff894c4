"""Accept a reviewer's suggestion into a shared draft."""

from http import HTTPStatus

from django.shortcuts import get_object_or_404

from builder.compare import LineAnchor, carry
from builder.core.messages import Message
from builder.core.text import with_plain_lines
from webapp.drafts import editing
from webapp.drafts.bases import file_at
from webapp.drafts.models import Action, Draft
from webapp.drafts.sharing import publish_if_changed
from webapp.failures import Refusal
from webapp.reviews.models import Comment, Side
from webapp.reviews.placing import placements
from webapp.reviews.sources import document_at
from webapp.reviews.threads import set_resolved
from webapp.wording import say


def _cannot(code: str, message: Message) -> Refusal:
    return Refusal(HTTPStatus.CONFLICT, code, message)


def _outdated() -> Refusal:
    return _cannot(
        "outdated-suggestion",
        Message("These lines have changed since the suggestion was made. Make the change in the editor."),
    )


def accept(draft: Draft, comment_id: int) -> str:
    """Only where the lines still read as the reviewer saw them. Gives the page's path."""
    suggested = Comment.objects.filter(thread__preview__draft=draft, suggestion__isnull=False)
    comment = get_object_or_404(suggested.select_related("thread"), pk=comment_id)
    thread, revision = comment.thread, draft.preview and draft.preview.current
    if thread.is_generated or thread.side != Side.HEAD:
        raise _cannot("not-in-draft", Message("This text is in no file of the draft."))
    if thread.resolved:
        raise _cannot("resolved", Message("This thread is resolved. Reopen it first."))
    place = placements(revision, [thread]).get(thread.pk) if revision else None
    if not revision or not place or place.gone:
        raise _outdated()
    path = editing.page_path(draft, place.path)
    # The draft may have been edited since it was last published.
    text = editing.text_of(path, file_at(draft, path))
    [now] = carry(
        [LineAnchor(place.line, place.end_line)], document_at(revision, path).text, with_plain_lines(text)
    )
    lines, span = text.split("\n"), slice(now.line - 1, now.end_line)
    if now.outdated or with_plain_lines("\n".join(lines[span])) != comment.replaces:
        raise _outdated()
    lines[span] = comment.suggested_lines
    editing.save_texts(draft, {path: "\n".join(lines)}, Action.SUGGESTION, path)
    set_resolved(thread, True, draft.owner or say("the author"))
    publish_if_changed(draft)
    return path
