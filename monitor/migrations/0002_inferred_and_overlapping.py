from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="domain",
            name="inferred",
            field=models.BooleanField(default=False, verbose_name="inferred"),
        ),
        migrations.AddField(
            model_name="loggeddecision",
            name="row_key",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="loggeddecision",
            name="slowed",
            field=models.BooleanField(default=False, verbose_name="slowed by the record"),
        ),
        migrations.AddField(
            model_name="outcomeimport",
            name="listed",
            field=models.JSONField(default=list),
        ),
    ]
