import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Charge",
            fields=[
                ("key", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("client", models.CharField(blank=True, max_length=64)),
                ("size", models.PositiveBigIntegerField(db_index=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["client", "at"], name="quotas_char_client_fba194_idx")],
            },
        ),
    ]
