"""Accept a reviewer's suggestion into a shared draft."""

from http import HTTPStatus

from django.shortcuts import get_object_or_404

from builder.compare.anchoring import Anchor, carry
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


def _cannot(code: str, en: str, zh: str) -> Refusal:
    return Refusal(HTTPStatus.CONFLICT, code, en, zh)


def _outdated() -> Refusal:
    return _cannot(
        "outdated-suggestion",
        "These lines have changed since the suggestion was made. Make the change in the editor.",
        "提出建议之后这几行已被修改，请在编辑器中手动修改。",
    )


def accept(draft: Draft, comment_id: int) -> str:
    """Only where the lines still read as the reviewer saw them. Gives the page's path."""
    suggested = Comment.objects.filter(thread__preview__draft=draft, suggestion__isnull=False)
    comment = get_object_or_404(suggested.select_related("thread"), pk=comment_id)
    thread, revision = comment.thread, draft.preview and draft.preview.current
    if thread.is_generated or thread.side != Side.HEAD:
        raise _cannot("not-in-draft", "This text is in no file of the draft.", "这段文本不在草稿的文件中。")
    if thread.resolved:
        raise _cannot("resolved", "This thread is resolved. Reopen it first.", "此讨论已解决，请先重新打开。")
    place = placements(revision, [thread]).get(thread.pk) if revision else None
    if not revision or not place or place.gone:
        raise _outdated()
    path = editing.page_path(draft, place.path)
    # The draft may have been edited since it was last published.
    text = editing.text_of(path, file_at(draft, path))
    [now] = carry(
        [Anchor(place.line, place.end_line)], document_at(revision, path).text, with_plain_lines(text)
    )
    lines, span = text.split("\n"), slice(now.line - 1, now.end_line)
    if now.outdated or with_plain_lines("\n".join(lines[span])) != comment.replaces:
        raise _outdated()
    lines[span] = comment.suggested_lines
    editing.save_texts(draft, {path: "\n".join(lines)}, Action.SUGGESTION, path)
    set_resolved(thread, True, draft.owner or say("the author", "作者"))
    publish_if_changed(draft)
    return path
