from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_expiry"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="client",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="job",
            name="cpu_seconds",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="job",
            name="lane",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "queue", "client", "lane"], name="jobs_job_state_b0e3e3_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["lane", "changed_at", "cpu_seconds"], name="jobs_job_lane_61ab5e_idx"),
        ),
    ]
