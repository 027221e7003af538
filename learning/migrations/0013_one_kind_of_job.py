from typing import Any

from django.db import migrations, models

KIND_AND_STATUS = {
    "previewing": ("preview", "queued"),
    "previewed": ("preview", "done"),
    "applying": ("replay", "queued"),
    "applied": ("replay", "done"),
    "failed": ("preview", "failed"),
}


def backtests_to_jobs(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    for old in apps.get_model("learning", "Backtest").objects.using(database).order_by("pk"):
        kind, status = KIND_AND_STATUS[old.status]
        upload = {"events": old.events, "messages": old.messages, "warnings": old.warnings, "person": old.person}
        apps.get_model("learning", "Job").objects.using(database).create(
            workspace_id=old.workspace_id,
            kind=kind,
            status=status,
            name=old.name,
            actor=old.person,
            arguments=upload if old.events or old.messages else {},
            told=[old.error] if status == "failed" else old.warnings,
            result=old.result,
            created_at=old.created_at,
        )


def queue_empty(apps: Any, schema_editor: Any) -> None:
    """Its calls name Python paths. Nothing is lost: the watcher queues each waiting round and job again, by key."""
    apps.get_model("django_q", "OrmQ").objects.using(schema_editor.connection.alias).all().delete()


class Migration(migrations.Migration):
    dependencies = [("learning", "0012_places_of_actions"), ("django_q", "0007_ormq")]

    operations = [
        migrations.AddField("job", "attempts", models.PositiveIntegerField(default=0)),
        migrations.AddField("job", "progress", models.JSONField(blank=True, default=dict)),
        migrations.AddField("job", "name", models.TextField(blank=True)),
        migrations.AddField("job", "done", models.PositiveIntegerField(default=0)),
        migrations.AddField("job", "total", models.PositiveIntegerField(default=0)),
        migrations.AddField("job", "result", models.JSONField(blank=True, default=dict)),
        migrations.RunPython(backtests_to_jobs, migrations.RunPython.noop),
        migrations.RunPython(queue_empty, migrations.RunPython.noop),
    ]
