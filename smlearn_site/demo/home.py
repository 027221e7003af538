"""The demo has a data folder of its own, so it cannot touch the user's workspaces, judge or monitor."""

import os
import shutil
from datetime import date

from smlearn_base.home import data_home
from smlearn_site.boot import home_prepare

FOLDERS = "folders"
_MADE_ON = "made-on"


def demo_home_enter() -> None:
    """Before Django starts. The worker inherits the environment."""
    home_prepare(data_home())
    os.environ["SMLEARN_HOME"] = str(data_home() / "smlearn-demo")
    os.environ.pop("DATABASE_URL", None)


def demo_is_current() -> bool:
    """It is dated to end today, so yesterday's is made again, as is one that was interrupted."""
    made_on = data_home() / _MADE_ON
    return made_on.exists() and made_on.read_text() == date.today().isoformat()


def demo_clear() -> None:
    home = data_home()
    for file in (home / _MADE_ON, *home.glob("smlearn.sqlite3*")):
        file.unlink(missing_ok=True)
    for folder in (FOLDERS, "workspaces", "locks"):
        shutil.rmtree(home / folder, ignore_errors=True)


def demo_mark_current() -> None:
    (data_home() / _MADE_ON).write_text(date.today().isoformat())
