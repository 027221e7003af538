"""What goes wrong around a command. Each function disturbs one run of a trial, and checks what came of it."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from datetime import timedelta


class CannotMount(Exception):
    pass


@contextmanager
def on_small_disk(folder, *, free):
    """The folder's content on a tmpfs that has `free` bytes left, and afterwards back where it was."""
    aside = folder.with_name(f"{folder.name}-aside")
    shutil.copytree(folder, aside)
    try:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], capture_output=True).returncode:
            raise CannotMount
        try:
            shutil.copytree(aside, folder, dirs_exist_ok=True)
            filler = folder / "filler"
            with suppress(OSError):
                filler.write_bytes(bytes(8 * 2**20))
            os.truncate(filler, filler.stat().st_size - free)
            yield
            filler.unlink()
            shutil.rmtree(aside)
            shutil.copytree(folder, aside)
        finally:
            subprocess.run(["umount", folder], check=True)
        shutil.rmtree(folder)
        aside.rename(folder)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def assert_told(done, *causes):
    assert any(cause in done.stderr for cause in causes), f"the cause is not named: {done.stderr!r}"


def full_disk(trial, part, *, free):
    """`part` is "folder" for the workspace or "home" for the database."""
    trial.reset()
    with on_small_disk(getattr(trial.site, part), free=free):
        done = trial.site.attempt(*trial.words)
    if done.code:
        assert_told(done, "No space left", "disk is full", "disk I/O error")
    trial.assert_heals()
    return done


def files_cannot_grow(trial, *, past):
    trial.reset()
    done = trial.site.attempt(*trial.words, file_bytes=past)
    if done.code:
        assert_told(done, "File too large", "disk is full", "disk I/O error")
    trial.assert_heals()
    return done


def read_only_workspace(trial):
    trial.reset()
    site = trial.site
    before = site.files()
    modes = {path: path.stat().st_mode for path in (site.folder, *site.folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        done = site.attempt(*trial.words, obey_modes=True)
        site.run("rules", obey_modes=True)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    assert site.files() == before
    trial.assert_heals()
    return done


def locked_database(trial, **patience):
    trial.reset()
    with closing(sqlite3.connect(trial.site.home / "smlearn.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        done = trial.site.attempt(*trial.words, **patience)
    assert done.code == 1
    assert_told(done, "database is locked")
    trial.assert_heals()
    return done


def clock_set_back(trial, *, days):
    """Ids and dates follow the clock, so those aside, the records are those of an undisturbed run."""
    trial.reset()
    site = trial.site
    site.now -= timedelta(days=days)
    done = site.run(*trial.words)
    site.assert_sound()
    site.now = site.today
    site.run(*trial.words)
    site.assert_sound()
    records = site.records()
    for kind in ("events", "messages"):
        assert records[kind] == trial.records[kind], f"the {kind} differ"
    assert _without_dates(records) == _without_dates(trial.records), "other things were learned"
    return done


def _without_dates(records):
    # A trial that began on the wrong day may have been adopted for its age since.
    rules = sorted((text, status == "retired") for _, status, text in records["rules"])
    return rules, *(sorted(row[1:] for row in records[kind]) for kind in ("proposals", "vetoes"))
