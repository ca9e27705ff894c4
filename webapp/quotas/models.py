from django.db import models
from django.utils import timezone


class Charge(models.Model):
    """One stored thing, counted against the client who stored it."""

    key = models.CharField(max_length=100, primary_key=True)  # the model's label and the row's id
    client = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField(db_index=True)  # the index makes the sum quick
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["client", "at"])]

    def __str__(self) -> str:
        return self.key
