"""A change may come to show other edits with no push: its target is changed, or `a` moves in `a..b`."""

from builder.site import pages_including, pages_showing
from builder.sources import Mirror, parse_refs
from webapp.previews.models import Preview
from webapp.previews.planning import Plan


def _only_takes_commits_away(preview: Preview, mirror: Mirror, earlier: str, base: str) -> bool:
    """As when a pull request is rebased, or its first commits are merged."""
    refs = parse_refs(preview.refs) if preview.refs else None
    starts_where_they_part = refs is None or refs.since_parting or not refs.against
    return starts_where_they_part and mirror.merge_base(earlier, base) == earlier


def pages_with_another_base(preview: Preview, plan: Plan) -> set[str]:
    """Those whose earlier version has changed since the preview's current revision was planned."""
    last, base, site, mirror = preview.current, plan.revision.base, plan.sides.site, plan.sides.loaded.mirror
    if last is None or last.base == base:
        return set()
    pages = {
        *last.pages.values_list("path", "base_path"),
        *((each.path, each.base_path) for each in plan.pages),
    }
    if last.code_change:  # its commits are another repository's
        return {path for path, _ in pages} if last.head == plan.revision.head else set()
    if not mirror.find_commit(last.base):  # the cache was lost, and so any page may differ
        return {path for path, _ in pages}
    if _only_takes_commits_away(preview, mirror, last.base, base):
        return set()
    changed = {
        path for each in mirror.changes(last.base, base) for path in (each.path, each.base_path) if path
    }
    moved = {path for path, base_path in pages if path in changed or base_path in changed}
    showing = (pages_showing(site, language, changed) for language in site.layout.written_codes)
    return moved.union(pages_including(site, changed), *showing)
