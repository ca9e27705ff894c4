from django.apps.registry import Apps
from django.db import migrations, models


def find_viewed_revisions(apps: Apps, schema_editor: object) -> None:
    """A mark held the page's blob, or the head for an unedited page, and then the code PR's commit."""
    pages = apps.get_model("previews", "Page").objects.order_by("revision")
    for mark in apps.get_model("reviews", "Viewed").objects.all():
        content, _, mark.code_commit = mark.code_commit.partition(" ")
        same = models.Q(revision__head=content) | models.Q(blob=content)
        page = pages.filter(same, revision__preview=mark.preview_id, path=mark.path).last()
        mark.revision_id = page.revision_id if page else None
        mark.save()


class Migration(migrations.Migration):
    dependencies = [("reviews", "0003_viewed_revision")]

    operations = [migrations.RunPython(find_viewed_revisions)]
