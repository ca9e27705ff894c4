"""Which rows count against the quotas. Files count too, in `Blob.keep`."""

from typing import Any

from django.db.models import Model
from django.db.models.signals import post_delete, post_save, pre_save

from webapp.quotas.ledger import growth, record, release, require_room

# With the fields that people can make large.
METERED = {
    "previews.Paste": ("source", "path"),
    "reviews.Comment": ("body", "suggestion", "replaces"),
    "reviews.Review": ("body",),
    "github.ConversationEntry": ("body",),
    "drafts.Draft": (),
    "drafts.Version": ("stored_files",),
}


def _size(row: Model) -> int:
    return sum(len(str(getattr(row, name) or "").encode()) for name in METERED[row._meta.label])


def _check(sender: type[Model], instance: Model, **_: Any) -> None:
    if instance._state.adding:
        require_room(_size(instance))
    elif (more := growth(sender, instance.pk, _size(instance))) > 0:
        require_room(more)


def _record(sender: type[Model], instance: Model, **_: Any) -> None:
    record(sender, instance.pk, _size(instance))


def _release(sender: type[Model], instance: Model, **_: Any) -> None:
    release(sender, [instance.pk])


for _label in METERED:
    pre_save.connect(_check, sender=_label)
    post_save.connect(_record, sender=_label)
    post_delete.connect(_release, sender=_label)
