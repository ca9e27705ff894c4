from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("previews", "0007_trusted_projects")]
    operations = [migrations.AddField("project", "earlier_github_url", models.TextField(blank=True))]
