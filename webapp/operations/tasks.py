from typing import Any

from django.dispatch import receiver

from webapp.jobs.signals import worker_ticked
from webapp.operations.expiry import ExpiryRequest, expire


@receiver(worker_ticked)
def expire_when_due(**_: Any) -> None:
    expire.enqueue(ExpiryRequest.now(), retry=False)
