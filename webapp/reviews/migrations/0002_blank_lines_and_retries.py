from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models.functions import Concat


def end_blank_last_lines(apps: Apps, schema_editor: object) -> None:
    """A stored line break at the end meant a blank line after it. Now it only ends the line before it."""
    ending_blank = apps.get_model("reviews", "Comment").objects.filter(suggestion__endswith="\n")
    ending_blank.update(suggestion=Concat("suggestion", models.Value("\n"), output_field=models.TextField()))


class Migration(migrations.Migration):
    dependencies = [("reviews", "0001_initial")]

    operations = [
        migrations.AddField("review", "nonce", models.CharField(blank=True, max_length=64)),
        migrations.RunPython(end_blank_last_lines),
    ]
