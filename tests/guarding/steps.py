"""Sessions written as steps: ["run", line], ["fail", line], ["edit", path, added], ["create", …], ["turn"]."""

from learning.guards.actions import Action

LINT = {"on": "command", "commands": ["git commit"], "paths": ["*.py"], "unless_ran": ["ruff check"]}
NO_PIP = {"on": "command", "commands": ["pip install", "python -m pip install"], "instead": ["uv add"]}
TESTS_TOO = {"on": "finish", "paths": ["src/"], "unless_edited": ["tests/"]}


def action(kind, first="", added="x = 1"):
    if kind in ("run", "fail"):
        return Action("command", text=first, outcome="ok" if kind == "run" else "failed")
    if kind == "alarm":  # it reported success, and its output showed a failure
        return Action("command", text=first, outcome="ok", shows_failure=True)
    if kind == "turn":
        return Action("finish")
    return Action("edit", path=first, text=added, created=kind == "create", outcome="ok")


def session(*steps):
    return [action(*step) for step in (*steps, ["turn"])]
