"""Drafting: templates for new pages, editing commands, three-way merges and patches."""

from builder.drafting.checks import check_picture, checked_draft_path, is_picture
from builder.drafting.commands import fit_underline, realign_table
from builder.drafting.diff_view import read_diff
from builder.drafting.line_endings import editor_text, saved_like
from builder.drafting.merging import EXPLANATIONS, Conflict, has_markers, merge_text, rebase
from builder.drafting.patch import PLAIN_MODE, ChangedFile, make_patch
from builder.drafting.templates import (
    Field,
    Started,
    Template,
    place_for_paste,
    source_folders,
    spelt_labels,
    start_page,
    templates_of,
)
from builder.drafting.translating import ShownEntry, shown_entry, translating_edits

__all__ = [
    "EXPLANATIONS",
    "PLAIN_MODE",
    "ChangedFile",
    "Conflict",
    "Field",
    "ShownEntry",
    "Started",
    "Template",
    "check_picture",
    "checked_draft_path",
    "editor_text",
    "fit_underline",
    "has_markers",
    "is_picture",
    "make_patch",
    "merge_text",
    "place_for_paste",
    "read_diff",
    "realign_table",
    "rebase",
    "saved_like",
    "shown_entry",
    "source_folders",
    "spelt_labels",
    "start_page",
    "templates_of",
    "translating_edits",
]
