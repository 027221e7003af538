"""Start Django on an up-to-date database."""

import functools
import os


@functools.cache
def boot() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "smlearn_site.settings"
    import django

    django.setup()
    if _migrations_wait():
        from django.core.management import call_command
        from filelock import FileLock

        from learning.home import data_home

        with FileLock(data_home() / "migrate.lock"):
            if _migrations_wait():
                call_command("migrate", verbosity=0)


def _migrations_wait() -> bool:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
