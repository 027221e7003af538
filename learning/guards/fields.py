"""A guard's fields. Validation, the judge's schema and the form all follow from this table."""

from dataclasses import dataclass
from typing import Literal

from smlearn_base.words import Words

MOMENTS = {
    "command": Words("Before a command runs"),
    "edit": Words("Before a file is edited"),
    "finish": Words("When the agent ends its turn"),
}


@dataclass(frozen=True)
class GuardField:
    holds: Literal["commands", "paths", "words", "expression", "flag"]
    label: Words
    hint: Words | None = None
    moments: tuple[str, ...] = tuple(MOMENTS)  # the values of `on` for which it has a meaning
    needs: str = ""  # a field without which it has none

    @property
    def type(self) -> type:
        return {"flag": bool, "expression": str}.get(self.holds, list)


FIELDS = {
    "commands": GuardField("commands", Words("Commands"), Words("Such as: git commit, gh pr create"), ("command",)),
    "paths": GuardField(
        "paths",
        Words("Files"),
        Words("Such as: *.py, migrations/. For a command or a turn's end: only after such a file was edited."),
    ),
    "existing": GuardField("flag", Words("Only files that existed before the session")),
    "matching": GuardField(
        "expression",
        Words("Only if this is found"),
        Words("A regular expression, looked for in the command or the added lines."),
        ("command", "edit"),
    ),
    "unless_words": GuardField(
        "words", Words("Unless the command has"), Words("Such as: --draft, -d"), ("command",), needs="commands"
    ),
    "unless_ran": GuardField(
        "commands", Words("Unless one of these ran since the last edit"), Words("Such as: ruff check, make lint")
    ),
    "unless_edited": GuardField("paths", Words("Unless such a file was edited too"), Words("Such as: tests/")),
    "instead": GuardField("commands", Words("Commands that keep the rule"), Words("Such as: uv add")),
}
