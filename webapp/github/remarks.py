"""A Galley comment as GitHub's Markdown, and back.

Text from the page stands before anything that the commenter typed, so nothing they leave open can expose it.
"""

import re
import uuid

from django.utils.crypto import salted_hmac

from builder.core.messages import Message
from builder.engines import digest
from webapp.github.audience import Audience
from webapp.github.markdown import LONGEST_COMMENT, code, fenced, plain, quoted, shortened, without_mentions
from webapp.github.models import CommentCopy, ReviewCopy
from webapp.github.reports import link
from webapp.reviews.models import Comment, Placement, Side, Written
from webapp.reviews.prose import lines_of
from webapp.reviews.threads import Remark

_MARKER = re.compile(r"^<!-- galley:([0-9a-f]{32}) -->$", re.MULTILINE)
_OPENING = re.compile(r"(`{3,})(.*)")
_LONGEST_QUOTE = 200
ROOM = LONGEST_COMMENT - 2000  # for what Galley puts around a text


def marker(copy: CommentCopy | ReviewCopy) -> str:
    return f"<!-- galley:{copy.marker.hex} -->"


def marker_for(comment: Comment) -> uuid.UUID:
    """The hidden id in a comment's text. It cannot be guessed, and is the same after a backup is restored."""
    identity = f"{comment.pk} {comment.user_id} {comment.created_at.timestamp()}"
    return uuid.UUID(bytes=salted_hmac(__name__, identity, algorithm="sha256").digest()[:16])


def _bounds(copy: CommentCopy | ReviewCopy) -> tuple[str, str]:
    return f"<!-- galley:from {copy.marker.hex} -->", f"<!-- galley:to {copy.marker.hex} -->"


def section(copy: CommentCopy | ReviewCopy, text: str) -> str:
    """A part of a review's body that can be found again, to edit or delete it."""
    start, end = _bounds(copy)
    return "\n\n".join(filter(None, (start, text, end)))


def find_section(copy: CommentCopy | ReviewCopy, body: str | None) -> str:
    start, end = _bounds(copy)
    inner, found, _ = (body or "").partition(start)[2].partition(end)
    return start + inner + end if found else ""


def with_plain_endings(body: str | None) -> str:
    """GitHub's own editor saves CRLF."""
    return (body or "").replace("\r\n", "\n").strip()


def marker_in(body: str | None) -> str:
    match = _MARKER.search(with_plain_endings(body))
    return match[1] if match else ""


def local_digest(comment: Comment) -> str:
    """Stored digests are of a suggestion's lines joined. That alone would take one blank line for none."""
    lines = lines_of(comment.suggestion or "")
    suggestion = lines if lines == [""] else comment.suggestion and "\n".join(lines)
    return digest(repr((comment.body, suggestion)).encode())


def remote_digest(body: str | None) -> str:
    return digest(with_plain_endings(body).encode(errors="replace"))


def signature(audience: Audience, written: Written) -> str:
    via = audience.say(Message("via", context="before Galley's name"), " ")
    return f"**{plain(written.author)}** · {via} Galley"


def _words(comment: Comment, as_author: bool) -> str:
    """A comment made from a finding quotes the page, and Galley's own account mentions nobody."""
    return comment.body if as_author and not comment.thread.rule else without_mentions(comment.body)


def _lines(text: str) -> str:
    return f"{text}\n" if text else ""


def _as_diff(comment: Comment) -> str:
    marked = [f"-{line}\n" for line in comment.replaces.split("\n")]
    marked += [f"+{line}\n" for line in lines_of(comment.suggestion or "")]
    return fenced("".join(marked), "diff")


def too_long(audience: Audience, address: str) -> str:
    text = audience.say(Message("Too long for GitHub; read it in Galley"))
    return f"[{text}]({link(address)})"


def line_comment(copy: CommentCopy, comment: Comment, as_author: bool, applicable: bool) -> str:
    """`applicable` says that the lines it stands on are those that its suggestion was written for."""
    thread = comment.thread
    audience = Audience.of(thread.preview.project)
    parts = [] if as_author else [signature(audience, comment)]
    if (
        copy.opens_thread
        and comment.suggestion is None
        and thread.quote.strip() not in ("", thread.excerpt.strip())
    ):
        parts.append(quoted(code(shortened(thread.quote, _LONGEST_QUOTE))))
    if copy.opens_thread and (question := thread.comments.filter(pk__lt=comment.pk).first()):
        # It answers a review from before Galley was connected, which GitHub will never have.
        parts.append(
            quoted(f"**{plain(question.author)}**: {plain(shortened(question.body, _LONGEST_QUOTE))}")
        )
    content = [_words(comment, as_author)]
    if comment.suggestion is not None:
        lines = "".join(f"{line}\n" for line in lines_of(comment.suggestion))
        content.insert(0, fenced(lines, "suggestion") if applicable else _as_diff(comment))
    if sum(map(len, content)) > ROOM:
        content = [too_long(audience, thread.get_absolute_url())]
    return "\n\n".join(filter(None, [*parts, marker(copy), *content]))


def summary_entry(comment: Comment, place: Placement | None, as_author: bool, room: int = ROOM) -> str:
    """For a review's body, where a comment goes that can stand on no line of the diff."""
    thread = comment.thread
    at = place if place and not place.outdated else thread
    path, lines = at.path, sorted({at.line, at.end_line})
    if place and (docstring := place.docstring):
        path, lines = docstring["file"], sorted({docstring["line"], docstring["end_line"]})
    where = code(f"{shortened(path, 300)}:{'-'.join(map(str, lines))}")
    heading = f"[{where}]({link(thread.get_absolute_url())})"
    if thread.side == Side.BASE:
        heading += " " + Audience.of(thread.preview.project).say(Message("before", context="a change"), " ")
    excerpt = fenced(_lines(shortened(thread.quote or thread.excerpt, _LONGEST_QUOTE)))
    words = _words(comment, as_author)
    parts = [heading, excerpt if comment.suggestion is None else _as_diff(comment), words and quoted(words)]
    entry = "\n\n".join(filter(None, parts))
    return entry if len(entry) <= room else heading


def parse(body: str) -> Remark:
    """Without what Galley put before its marker, and with the first `suggestion` block taken apart."""
    text = with_plain_endings(body)
    if match := _MARKER.search(text):
        text = text[match.end() :].strip()
    lines, fence, start, suggesting = text.split("\n"), "", 0, False
    for number, line in enumerate(lines):
        if not fence and (opening := _OPENING.fullmatch(line.rstrip())):
            fence, start, suggesting = opening[1], number, opening[2].strip() == "suggestion"
        elif fence and line.startswith(fence) and not line.strip("` "):
            if suggesting:
                words = "\n".join(lines[:start] + lines[number + 1 :]).strip()
                return Remark(words, "".join(f"{each}\n" for each in lines[start + 1 : number]))
            fence = ""
    return Remark(text)
