"""Read-only views of files: a commit, a folder, or either with files laid over it."""

from builder.sources.catalog_repositories import SourceBranch
from builder.sources.changes import Change, ChangeKind, overlay_changes
from builder.sources.git import GitError, Repository, is_blob, object_hash
from builder.sources.git_environment import OLDEST_GIT
from builder.sources.history import renamed_earlier
from builder.sources.mirror import History, Mirror, is_local
from builder.sources.pull_requests import (
    CommitRange,
    TargetBranch,
    commit_messages,
    find_span,
    parse_number,
    refuse_too_heavy,
)
from builder.sources.refs import RefRange, fetch_refs, parse_refs
from builder.sources.remote import Remote, settings_for_reaching, without_credentials
from builder.sources.snapshot import Snapshot, blob_id, too_large
from builder.sources.typed_input import checked_page_or_catalog, checked_page_path, checked_path, checked_text
from builder.sources.working_tree import WorkingTree

__all__ = [
    "OLDEST_GIT",
    "Change",
    "ChangeKind",
    "CommitRange",
    "GitError",
    "History",
    "Mirror",
    "RefRange",
    "Remote",
    "Repository",
    "Snapshot",
    "SourceBranch",
    "TargetBranch",
    "WorkingTree",
    "blob_id",
    "checked_page_or_catalog",
    "checked_page_path",
    "checked_path",
    "checked_text",
    "commit_messages",
    "fetch_refs",
    "find_span",
    "is_blob",
    "is_local",
    "object_hash",
    "overlay_changes",
    "parse_number",
    "parse_refs",
    "refuse_too_heavy",
    "renamed_earlier",
    "settings_for_reaching",
    "too_large",
    "without_credentials",
]
