from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("previews", "0005_private_repositories"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="stored_layout",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="revision",
            name="stored_notices",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
