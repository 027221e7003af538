from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import learning.clock


def mark_timed_out(apps: Any, schema_editor: Any) -> None:
    rules = apps.get_model("learning", "Rule").objects.filter(status="adopted", low_confidence=True)
    for rule in rules:
        adoption = rule.history.filter(action="adopted").order_by("pk").last()
        if adoption and adoption.reason.get("en", "").startswith("Nothing spoke against it"):
            rules.filter(pk=rule.pk).update(timed_out=True)


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0004_claims"),
    ]

    operations = [
        migrations.AddField(
            model_name="rule",
            name="delivered_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="rule",
            name="timed_out",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="Guard",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.TextField()),
                ("text", models.TextField(blank=True)),
                ("key", models.CharField(max_length=12)),
                ("definition", models.JSONField()),
                ("level", models.CharField(default="observe", max_length=10)),
                ("source", models.CharField(max_length=10)),
                ("lowered", models.BooleanField(default=False)),
                ("line_gone", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=learning.clock.now)),
                (
                    "rule",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guards",
                        to="learning.rule",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="guards", to="learning.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GuardTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("session", models.TextField()),
                ("at", models.DateTimeField()),
                ("occasions", models.PositiveIntegerField(default=0)),
                ("breaches", models.PositiveIntegerField(default=0)),
                ("caught", models.PositiveIntegerField(default=0)),
                ("hooked", models.BooleanField(default=False)),
                ("live", models.BooleanField(default=False)),
                (
                    "guard",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tallies", to="learning.guard"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredAction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("session", models.TextField()),
                ("key", models.TextField()),
                ("at", models.DateTimeField()),
                ("kind", models.CharField(max_length=10)),
                ("text", models.TextField(blank=True)),
                ("path", models.TextField(blank=True)),
                ("created", models.BooleanField(default=False)),
                ("outcome", models.CharField(default="unknown", max_length=10)),
                ("refused", models.BooleanField(default=False)),
                ("read_on", models.DateField()),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="actions",
                        to="learning.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="guard",
            constraint=models.UniqueConstraint(fields=("workspace", "key"), name="one_guard_per_key"),
        ),
        migrations.AddConstraint(
            model_name="guardtally",
            constraint=models.UniqueConstraint(fields=("guard", "session"), name="one_tally_per_guard_and_session"),
        ),
        migrations.AddConstraint(
            model_name="storedaction",
            constraint=models.UniqueConstraint(fields=("workspace", "session", "key"), name="one_action_per_id"),
        ),
        migrations.RunPython(mark_timed_out, migrations.RunPython.noop),
    ]
