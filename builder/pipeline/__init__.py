"""What the web application and the commands call: check a page, a paste, a change or a folder."""

from builder.compare.edit_groups import Grouping
from builder.engines.project.pool import Pool
from builder.engines.project.site_conf import BuildFailed
from builder.pipeline.catalog_changes import edited_entry_lines
from builder.pipeline.checking import Checker, mark_new
from builder.pipeline.code_changes import (
    ChangedApi,
    changed_apis,
    changed_code,
    check_api_change,
    code_source,
    earlier_code_path,
    first_edit,
    generated_for,
    unreadable_code,
)
from builder.pipeline.drift import DriftStatus, PageDrift, site_drift
from builder.pipeline.edited_pages import changed_pages, refuse_too_many
from builder.pipeline.grouping import FEWEST_GROUPED, group_api_changes, group_changes
from builder.pipeline.local_files import LocalFiles, LocalPage, find_repository, folder_snapshot, named_pages
from builder.pipeline.notices import CODE_NOT_RUN, change_notices, new_languages
from builder.pipeline.pasting import pasted_page
from builder.pipeline.pipeline import Pipeline
from builder.pipeline.recognition import GENERAL_PROFILE, checked_profile, profile_for
from builder.pipeline.saving import ChangedMeanwhileError, replace_content
from builder.pipeline.searching import pages_to_build
from builder.pipeline.side_effects import (
    MOST_CHECKED,
    lint_beyond_edits,
    newly_broken,
    unchecked,
    without_repeats,
)
from builder.pipeline.stale_pages import Stale, StalePages
from builder.pipeline.trusted import SetUpProgress, Trust, TrustedEngine
from builder.pipeline.whole_catalogs import check_catalog_change

__all__ = [
    "CODE_NOT_RUN",
    "FEWEST_GROUPED",
    "GENERAL_PROFILE",
    "MOST_CHECKED",
    "BuildFailed",
    "ChangedApi",
    "ChangedMeanwhileError",
    "Checker",
    "DriftStatus",
    "Grouping",
    "LocalFiles",
    "LocalPage",
    "PageDrift",
    "Pipeline",
    "Pool",
    "SetUpProgress",
    "Stale",
    "StalePages",
    "Trust",
    "TrustedEngine",
    "change_notices",
    "changed_apis",
    "changed_code",
    "changed_pages",
    "check_api_change",
    "check_catalog_change",
    "checked_profile",
    "code_source",
    "earlier_code_path",
    "edited_entry_lines",
    "find_repository",
    "first_edit",
    "folder_snapshot",
    "generated_for",
    "group_api_changes",
    "group_changes",
    "lint_beyond_edits",
    "mark_new",
    "named_pages",
    "new_languages",
    "newly_broken",
    "pages_to_build",
    "pasted_page",
    "profile_for",
    "refuse_too_many",
    "replace_content",
    "site_drift",
    "unchecked",
    "unreadable_code",
    "without_repeats",
]
