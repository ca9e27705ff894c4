from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("github", "0005_conversation")]

    operations = [
        migrations.AddField(
            model_name="conversationentry", name="by_outsider", field=models.BooleanField(default=False)
        ),
    ]
