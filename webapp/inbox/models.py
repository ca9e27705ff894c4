from django.conf import settings
from django.db import models

from webapp.previews.models import Preview


class Assignment(models.Model):
    """A reviewer who was asked in Galley to review a pull request."""

    preview = models.ForeignKey(Preview, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["preview", "user"], name="one_assignment")]

    def __str__(self) -> str:
        return str(self.user)
