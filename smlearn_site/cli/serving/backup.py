from pathlib import Path

import click

from smlearn_base.words import Words
from smlearn_site.boot import boot, start_django
from smlearn_site.cli.common import printable, say, warn


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--restore", is_flag=True, help="Replace the database with FILE. What it held is backed up first.")
def backup(file: Path | None, restore: bool) -> None:
    """Save the database to FILE, or into the data folder, and print the path.

    A backup from SQLite can be restored into PostgreSQL, and the other way round.
    """
    if not restore:
        _save(file)
    elif file is None:
        raise click.UsageError(printable(Words("name the FILE to restore")))
    else:
        _restore(file)


def _save(file: Path | None) -> None:
    boot()
    from smlearn_site.backups import backup_path, backup_save

    say(backup_save(backup_path("smlearn", file) if file is None or file.is_dir() else file).absolute())


def _restore(file: Path) -> None:
    start_django()  # no more than that: the database may be damaged
    from smlearn_site.backups import backup_restore
    from smlearn_site.launcher import require_none_running, sole_launcher

    with sole_launcher(advice=Words("stop it before restoring")):
        require_none_running()
        kept = backup_restore(file)
    say(Words("Restored {file}.", file=file))
    if kept:
        warn(Words("The database that it replaced is kept in {kept}.", kept=kept))
    warn(
        Words(
            "Tokens that were ended stay ended. Roles and passwords are as they were at the backup; check the accounts."
        )
    )
