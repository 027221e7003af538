"""A guard's fields. Validation, the judge's schema and the form all follow from this table."""

from smlearn_base.words import Words

LEVELS = ("off", "observe", "remind", "ask", "block")
MOMENTS = {
    "command": Words("Before a command runs"),
    "edit": Words("Before a file is edited"),
    "finish": Words("When the agent ends its turn"),
}


class GuardField:
    """Not a dataclass, which `smlearn check` has no time to import."""

    def __init__(
        self,
        holds: str,
        label: Words,
        hint: Words | None = None,
        moments: tuple[str, ...] = tuple(MOMENTS),
        needs: str = "",
    ) -> None:
        self.holds = holds  # commands, paths, branches, words, expression, code or flag
        self.label, self.hint = label, hint
        self.moments = moments  # the values of `on` for which it has a meaning
        self.needs = needs  # a field without which it has none
        self.type: type = {"flag": bool, "expression": str, "code": str}.get(holds, list)


FIELDS = {
    "commands": GuardField(
        "commands",
        Words("Commands"),
        Words("Such as: git commit, gh pr create. An MCP tool's name may stand too: mcp__linear__create_issue"),
        ("command",),
    ),
    "paths": GuardField(
        "paths",
        Words("Files"),
        Words("Such as: *.py, migrations/. For a command or a turn's end: only after such a file was edited."),
    ),
    "existing": GuardField("flag", Words("Only files that existed before the session")),
    "branches": GuardField("branches", Words("Only on these branches"), Words("Such as: main, release/*")),
    "after": GuardField(
        "commands", Words("Only if one of these ran in the turn"), Words("Such as: git push"), ("finish",)
    ),
    "code": GuardField(
        "code",
        Words("Only if this code is added"),
        Words("Such as: console.log($$$). $NAME stands for one thing and $$$ for any number. Comments never count."),
        ("edit",),
        needs="paths",
    ),
    "matching": GuardField(
        "expression",
        Words("Only if this is found"),
        Words("A regular expression, looked for in the command or the added lines."),
        ("command", "edit"),
    ),
    "unless_matching": GuardField(
        "expression",
        Words("Unless this is found"),
        Words("A regular expression, looked for in the command or in the whole file as the edit leaves it."),
        ("command", "edit"),
    ),
    "unless_words": GuardField(
        "words", Words("Unless the command has"), Words("Such as: --draft, -d"), ("command",), needs="commands"
    ),
    "unless_ran": GuardField(
        "commands", Words("Unless one of these ran since the last edit"), Words("Such as: ruff check, make lint")
    ),
    "unless_edited": GuardField("paths", Words("Unless such a file was edited too"), Words("Such as: tests/")),
    "unless_read": GuardField("paths", Words("Unless such a file was read first"), Words("Such as: schema.sql")),
    "instead": GuardField("commands", Words("Commands that keep the rule"), Words("Such as: uv add")),
}
