"""Where this user's database, key and settings live."""

import os
from pathlib import Path


def data_home() -> Path:
    if moved := os.environ.get("SMLEARN_HOME"):
        return Path(moved).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("smlearn", appauthor=False)
