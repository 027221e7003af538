from typing import Any

from django.db import migrations

KEYS = {
    "learning.services.deciding.promoting.line_take_back": "instruction",
    "learning.services.rendering.skeletons.skill_take_back": "skill",
    "learning.services.storing.self_check.outcome_set": "outcome",
}


def paths_to_keys(apps: Any, schema_editor: Any) -> None:
    for undo in apps.get_model("learning", "Undo").objects.using(schema_editor.connection.alias):
        undo.calls = [[KEYS.get(path, path), arguments] for path, arguments in undo.calls]
        undo.save(update_fields=["calls"])


class Migration(migrations.Migration):
    dependencies = [("learning", "0010_event_search")]

    operations = [migrations.RunPython(paths_to_keys, migrations.RunPython.noop)]
