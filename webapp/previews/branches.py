"""A branch or tag as a preview, by itself or compared with another."""

from dataclasses import replace

from django.conf import settings

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.pipeline import refuse_too_many
from builder.sources import CommitRange, Mirror, RefRange, fetch_refs, parse_refs, refuse_too_heavy
from webapp.previews.building import Plan
from webapp.previews.loaded_projects import LoadedProject
from webapp.previews.models import Preview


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


def pages_with_another_base(loaded: LoadedProject, preview: Preview, plan: Plan) -> set[str]:
    """Of a comparison `a..b`, those whose earlier version has changed since `a` was last looked up."""
    last, base = preview.current, plan.revision.base
    if not (preview.refs and last and last.base != base):
        return set()
    if not (refs := parse_refs(preview.refs)).against or refs.since_parting:
        return set()
    pages = {
        *last.pages.values_list("path", "base_path"),
        *((each.path, each.base_path) for each in plan.pages),
    }
    if not loaded.mirror.find_commit(last.base):  # the cache was lost, and so any page may differ
        return {path for path, _ in pages}
    changed = {
        path for each in loaded.mirror.changes(last.base, base) for path in (each.path, each.base_path)
    }
    return {path for path, base_path in pages if path in changed or (base_path and base_path in changed)}
