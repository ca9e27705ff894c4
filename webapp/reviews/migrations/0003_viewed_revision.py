from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def revision_key(null: bool = False) -> "models.ForeignKey[Any, Any]":
    return models.ForeignKey(
        "previews.revision", django.db.models.deletion.CASCADE, related_name="+", null=null
    )


class Migration(migrations.Migration):
    dependencies = [("previews", "0002_expiry"), ("reviews", "0002_blank_lines_and_retries")]

    operations = [
        migrations.CreateModel(
            "Update",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("earlier", revision_key()),
                ("later", revision_key()),
                ("builds", models.CharField(max_length=200)),
                ("pages", models.JSONField()),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=("earlier", "later", "builds"), name="one_update")
                ]
            },
        ),
        migrations.RenameField("viewed", "content", "code_commit"),
        migrations.AddField("viewed", "revision", revision_key(null=True)),
    ]
