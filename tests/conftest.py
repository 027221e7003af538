import gc
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from smlearn_base.digests import digest_of
from tests.snapshots import made_once, registered
from tests.warm import warm_commands

ROOT = Path(__file__).resolve().parents[1]
AGENTS_VARIABLES = ("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME", "COPILOT_HOME")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # test processes already fill the cores
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    gc.freeze()  # every full collection would otherwise search all the collected tests and loaded libraries
    gc.set_threshold(20_000)
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if item.path.parent.name == "browser" or item.path.name.startswith("test_kills"):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Apart, since pytest lists all its numbered folders each time that it makes one."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Each test has its own data folder and user's home, so that no real agent's files are within reach."""
    user = Path(tempfile.mkdtemp(prefix="user", dir=homes))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user))
    for name in (*AGENTS_VARIABLES, "DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # no test cuts the power
    data = user / "smlearn-data"
    data.mkdir(mode=0o700)
    monkeypatch.setenv("SMLEARN_HOME", str(data))
    return data


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "my work"
    path.mkdir()
    return path


@pytest.fixture
def coding(db, folder):
    return registered(folder, "coding")


@pytest.fixture
def investor(db, folder):
    return registered(folder, "investor")


@pytest.fixture
def furnished(db, folder):
    """A coding workspace with something on every page."""
    from tests.pages.furniture import furnish

    return made_once("furnished", folder, lambda: furnish(registered(folder, "coding")))


@pytest.fixture
def shared():
    """Public data sets that are kept beside the project, not in it."""
    path = ROOT.parent / "shared"
    if not path.is_dir():
        pytest.skip("the public data sets are not here")
    return path


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory, pytestconfig):
    """An empty database as the product makes it, kept from run to run while the migrations stay the same."""
    sources = [*ROOT.glob("*/migrations/*.py"), *ROOT.glob("*/*/migrations/*.py"), ROOT / "smlearn_site/schema.py"]
    made_by = [version("django"), version("django-q2"), *(path.read_text("utf-8") for path in sorted(sources))]
    kept = pytestconfig.cache.mkdir("databases") / digest_of(made_by)
    with FileLock(f"{kept}.lock"):
        if not kept.exists():
            data = tmp_path_factory.mktemp("migrated")
            environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
            code = "from smlearn_site.boot import boot; boot(); import django.db; django.db.connection.close()"
            subprocess.run([sys.executable, "-c", code], env=environment | {"SMLEARN_HOME": str(data)}, check=True)
            shutil.move(data / "smlearn.sqlite3", kept)
    return kept.read_bytes()


@pytest.fixture(scope="session")
def django_db_setup(request):
    from django.db import connection

    if connection.vendor == "sqlite":
        Path(connection.settings_dict["NAME"]).write_bytes(request.getfixturevalue("migrated_database"))
    else:
        request.getfixturevalue("django_db_setup")  # pytest-django's own


@pytest.fixture(scope="session")
def warm():
    with warm_commands() if sys.platform == "linux" else nullcontext() as run:
        yield run


@pytest.fixture
def smlearn(home, folder, migrated_database, warm):
    """Run the real command in `folder`, on a SQLite database of its own. With `cold`, Python starts afresh too."""
    (home / "smlearn.sqlite3").write_bytes(migrated_database)

    def run(*words, stdin="", cwd=folder, check=True, cold=False):
        words = list(map(str, words))
        command = [sys.executable, "-P", "-m", "smlearn_site", *words]
        if warm and not cold:
            done = warm(words, cwd=cwd, stdin=stdin)
        else:
            done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
