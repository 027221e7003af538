import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0003_aliases"),
        ("monitor", "0002_inferred_and_overlapping"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="awaits_claim",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="message",
            name="claim",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="replies",
                to="monitor.loggeddecision",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="monitor_decision",
            field=models.TextField(blank=True),
        ),
    ]
