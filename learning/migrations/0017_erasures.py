from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def privacy_upgrade_ask(apps: Any, schema_editor: Any) -> None:
    """It needs today's redaction and services, so the next start does it."""
    alias = schema_editor.connection.alias
    if apps.get_model("learning", "Workspace").objects.using(alias).exists():
        apps.get_model("learning", "Setting").objects.using(alias).get_or_create(key="upgrade.privacy")


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0016_instructions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("person", models.TextField(blank=True)),
                ("order", models.JSONField()),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="erasures", to="learning.workspace"
                    ),
                ),
            ],
        ),
        migrations.RunPython(privacy_upgrade_ask, migrations.RunPython.noop),
    ]
