"""Check that there is room, and keep count of what is stored."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import Model, QuerySet, Sum
from django.utils import timezone

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from webapp.jobs.clients import GALLEY_ITSELF, VISITOR, current_client
from webapp.quotas.models import Charge

_ROW_BYTES = 1024  # so that countless tiny things fill a quota too
# Large files, and visitors with no account, stop short of the end, which is kept for people's typing.
_LARGE_BYTES, _SHARE_FOR_THOSE = MEGABYTE, 0.9


def _key(model: type[Model], pk: object) -> str:
    return f"{model._meta.label_lower} {pk}"


def _total(charges: QuerySet[Charge]) -> int:
    return charges.aggregate(total=Sum("size"))["total"] or 0


def stored_bytes() -> int:
    return _total(Charge.objects.all())


def _fits(charges: QuerySet[Charge], size: int, quota: int, stops_short: bool) -> bool:
    return not quota or _total(charges) + size + _ROW_BYTES <= quota * (
        _SHARE_FOR_THOSE if stops_short else 1
    )


def require_room(size: int) -> None:
    """What Galley stores by itself, such as a comment made on GitHub, is counted but never refused."""
    client, large = current_client(), size > _LARGE_BYTES
    if client == GALLEY_ITSELF:
        return
    today = Charge.objects.filter(client=client, at__gt=timezone.now() - timedelta(days=1))
    if not _fits(today, size, settings.CLIENT_QUOTA_BYTES, large):
        quota = f"{settings.CLIENT_QUOTA_BYTES / MEGABYTE:g} MB"
        raise InputError(
            "over-quota",
            Message(
                "This was not saved: one account or address may store {quota} in a day. All that you "
                "saved before is kept. Try again later.",
                quota=quota,
            ),
        )
    if not _fits(
        Charge.objects.all(), size, settings.INSTANCE_QUOTA_BYTES, large or client.startswith(VISITOR)
    ):
        raise InputError(
            "over-quota",
            Message(
                "This was not saved: the server's storage quota is used up. All that was saved before is "
                "kept. Ask its operator to raise GALLEY_INSTANCE_QUOTA_MB."
            ),
        )


def record(model: type[Model], pk: object, size: int) -> None:
    charge = Charge(_key(model, pk), current_client(), size + _ROW_BYTES)
    Charge.objects.bulk_create([charge], update_conflicts=True, unique_fields=["key"], update_fields=["size"])


def release(model: type[Model], pks: Iterable[object]) -> None:
    Charge.objects.filter(key__in=[_key(model, pk) for pk in pks]).delete()


def growth(model: type[Model], pk: object, size: int) -> int:
    """How much more a stored row would take at this size."""
    return size + _ROW_BYTES - _total(Charge.objects.filter(key=_key(model, pk)))
