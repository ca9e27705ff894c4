import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def go_on_from_the_last_poll(apps: Apps, _: object) -> None:
    """So that a pull request opened during the upgrade is not taken for one from before connecting."""
    apps.get_model("github", "Options").objects.update(connected_at=models.F("polled_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("github", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="allowance",
            name="scarce_until",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="commentcopy",
            name="deleted_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="errand",
            name="limits_tripped",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="instance",
            name="sealed_oauth_app",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="options",
            name="app_writes_contents",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="options",
            name="connected_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="options",
            name="oauth_app_refused",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reviewcopy",
            name="caveat",
            field=models.CharField(
                blank=True,
                choices=[
                    ("bot", "Bot"),
                    ("own-pull", "Own Pull"),
                    ("commit-gone", "Commit Gone"),
                    ("overtaken", "Overtaken"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="reviewcopy",
            name="own_name_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reviewcopy",
            name="part_size",
            field=models.PositiveSmallIntegerField(default=20),
        ),
        migrations.AddField(
            model_name="reviewcopy",
            name="summary_edited",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reviewcopy",
            name="url",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="errand",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                    ("cleared", "Cleared"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.RunPython(go_on_from_the_last_poll, migrations.RunPython.noop),
    ]
