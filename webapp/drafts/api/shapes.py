"""A draft as the API gives it."""

from typing import Any

from django.http import HttpRequest

from builder.drafting import EXPLANATIONS
from webapp import wording
from webapp.drafts.models import Draft
from webapp.previews.api import absolute


def draft_json(request: HttpRequest, draft: Draft) -> dict[str, Any]:
    files, language = draft.files, wording.language()
    shared = draft.preview if draft.shared else None
    return {
        "id": draft.pk,
        "version": draft.version,
        "url": absolute(request, draft.get_absolute_url()),
        "project": draft.project.slug,
        "title": draft.name,
        "pr": draft.pr,
        "branch": draft.branch or None,
        "base": draft.base,
        "folders": draft.folders,
        "files": [
            {
                "path": each.path,
                "change": each.kind,
                "base_path": each.base_path,
                "blob": files[each.path].blob,
            }
            for each in draft.changes
        ],
        "conflicts": [
            {"path": path, "kind": kind, "message": EXPLANATIONS[kind].say(language)}
            for path, kind in draft.conflicts.items()
        ],
        "shared_url": shared and absolute(request, shared.get_absolute_url()),
    }
