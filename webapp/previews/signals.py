from django.dispatch import Signal

from webapp.jobs.events import publish
from webapp.previews.models import Preview

# Sent in a worker, with `preview`, when a pull request has been resolved and when a build has ended.
preview_changed = Signal()
# Sent in a transaction, with `preview` and the `paths` that differ, when a branch gets a new base.
base_moved = Signal()


def tell_of_change(preview_id: int) -> None:
    """Open pages first, since someone is waiting at those."""
    publish("preview", preview_id)
    if preview := Preview.objects.select_related("project").filter(pk=preview_id).first():
        preview_changed.send(None, preview=preview)
