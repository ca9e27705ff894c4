"""What was stored before there were quotas counts against the instance's, and against no client's."""

from typing import Any

from django.db import migrations
from django.db.models.functions import Length

_ROW_BYTES = 1024


def count(apps: Any, _: Any) -> None:
    charges = apps.get_model("quotas.Charge")
    for label, field in (
        ("previews.blob", "data"),
        ("previews.paste", "source"),
        ("reviews.comment", "body"),
    ):
        rows = apps.get_model(label).objects.values_list("pk", Length(field))
        found = [charges(key=f"{label} {pk}", size=size + _ROW_BYTES) for pk, size in rows]
        charges.objects.bulk_create(found, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("quotas", "0001_initial"), ("previews", "0002_expiry"), ("reviews", "0001_initial")]
    operations = [migrations.RunPython(count, migrations.RunPython.noop)]
