"""The events that pages may watch for: that a preview has been resolved, or its build has ended."""

import re

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from webapp.jobs.streams import topic
from webapp.previews.models import FETCHED, Preview
from webapp.previews.readers import require_reader


@topic("preview")
def readable_preview_id(request: HttpRequest, key: str) -> int:
    """`key` is a preview's id, or a shared draft's token. A choice gives its pull request's."""
    previews = Preview.with_choices.select_related("project")
    if re.fullmatch("[0-9]{1,18}", key):
        preview = get_object_or_404(previews, FETCHED, pk=key)
    elif re.fullmatch("[0-9a-f]{20}", key):
        preview = get_object_or_404(previews, token=key)
    else:
        raise Http404
    require_reader(request, preview.project)
    return preview.choice_of_id or preview.pk


# The `reviews` app publishes it, to the same readers.
topic("review")(readable_preview_id)
