"""What the user-level hooks know without the database: who is connected, where to register, and the personal rules."""

# A hook has no time to import pathlib.
# ruff: noqa: PTH110, PTH118, PTH123

import json
import os

USER_LEVEL = "user-level.json"
HEARS_SCRIPTS = "capture-scripts"  # an empty file, since hooks cannot ask the database for a setting


def read_user_level(home: "str | os.PathLike[str]") -> dict:
    """`agents` has, for each that is connected, the folders under which repositories register. `rules` has items."""
    try:
        with open(os.path.join(home, USER_LEVEL), encoding="utf-8") as file:
            return json.load(file)
    except (FileNotFoundError, ValueError):
        return {"agents": {}, "rules": []}


def hears_scripts(home: "str | os.PathLike[str]") -> bool:
    """Whether a script's prompts count as the person's."""
    return os.path.exists(os.path.join(home, HEARS_SCRIPTS))
