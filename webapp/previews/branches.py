"""A branch or tag as a preview, by itself or compared with another."""

from dataclasses import replace

from django.conf import settings

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.pipeline import refuse_too_many
from builder.sources import CommitRange, Mirror, RefRange, fetch_refs, refuse_too_heavy
from webapp.previews.loaded_projects import LoadedProject


def _is_within_limits(mirror: Mirror, span: CommitRange) -> bool:
    changes = mirror.changes(span.base, span.head)
    try:
        refuse_too_many(changes, settings.LIMITS)
        refuse_too_heavy(mirror, span, len(changes), settings.LIMITS)
    except InputError:
        return False
    return True


def find_refs(loaded: LoadedProject, refs: RefRange) -> tuple[CommitRange, dict[str, object]]:
    """Their commits, and the fields of their preview."""
    mirror = loaded.mirror
    span = fetch_refs(mirror, refs)
    loaded.note_default_branch()
    if not refs.against and not _is_within_limits(mirror, span):
        span = replace(span, base=span.head)  # nobody asked for the comparison, and the site can do without
    if loaded.engine and not mirror.branches(f"--contains={span.base}"):
        said = Message(
            "This project runs the code of its branches only, and commit {commit} is on none.",
            commit=span.base[:10],
        )
        raise InputError("not-on-a-branch", said)
    mirror.keep(span.base)  # a tag may be moved or deleted
    author, _, title = mirror.text("log", "-1", "--format=%an%n%s", span.head).partition("\n")
    return span, {
        "branch": span.branch,
        "newest_head": span.head,
        "title": title[:300],
        "author": author[:200],
    }
