from django.apps.registry import Apps
from django.db import migrations


def give_prefixes(apps: Apps, schema_editor: object) -> None:
    """So that a dismissal is carried with its own occurrence of the text that it marks."""
    for dismissal in apps.get_model("reviews", "Dismissal").objects.all():
        dismissal.prefix = dismissal.excerpt[: dismissal.column - 1]
        dismissal.save(update_fields=["prefix"])


class Migration(migrations.Migration):
    dependencies = [("reviews", "0004_find_viewed_revisions")]

    operations = [migrations.RunPython(give_prefixes)]
