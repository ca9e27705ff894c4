from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("github", "0002_delivery")]
    operations = [
        migrations.RenameModel("Errand", "OutboxEntry"),
        migrations.RenameIndex("outboxentry", "github_outb_state_41e9c9_idx", "github_erra_state_b8555c_idx"),
    ]
