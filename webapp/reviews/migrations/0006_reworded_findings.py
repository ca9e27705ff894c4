import json

from django.apps.registry import Apps
from django.db import migrations

# How each English message began, and begins now. Both read as the opposite of what they ask.
_BEGINNINGS = {
    "The table leaves out Paddle's ": "Drop this row: the table does not list Paddle's ",
    "A signature leaves out ": "Drop this: a signature does not list ",
}


def reword(apps: Apps, schema_editor: object) -> None:
    """A dismissal holds only for a finding with its message."""
    dismissals = apps.get_model("reviews", "Dismissal").objects
    pages = apps.get_model("previews", "Page")._base_manager
    for old, new in _BEGINNINGS.items():
        for dismissal in dismissals.filter(message__startswith=old):
            dismissal.message = new + dismissal.message.removeprefix(old)
            dismissal.save(update_fields=["message"])
        for page in pages.filter(stored_findings__icontains=old).only("stored_findings").iterator():
            stored = json.dumps(page.stored_findings)
            page.stored_findings = json.loads(stored.replace(f'"en": "{old}', f'"en": "{new}'))
            page.save(update_fields=["stored_findings"])


class Migration(migrations.Migration):
    dependencies = [("reviews", "0005_dismissal_prefixes"), ("previews", "0012_moved_bases")]

    operations = [migrations.RunPython(reword)]
