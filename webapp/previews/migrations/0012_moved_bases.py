from django.apps.registry import Apps
from django.db import migrations, models


def note_earlier_moves(apps: Apps, schema_editor: object) -> None:
    """A comparison of branches had its revision dated anew when its base moved."""
    revisions = apps.get_model("previews", "Revision")._base_manager
    revisions.exclude(preview__refs="").update(base_moved_at=models.F("created_at"))


class Migration(migrations.Migration):
    dependencies = [("previews", "0011_private_code")]

    operations = [
        migrations.AddField("revision", "base_moved_at", models.DateTimeField(blank=True, null=True)),
        migrations.RunPython(note_earlier_moves),
    ]
