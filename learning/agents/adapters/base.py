"""What SM Learn needs to know about an agent. The defaults are Claude Code's formats, which the others borrowed.

Every hook loads this and the agents' own modules, so they import nothing that takes time.
"""

# ruff: noqa: PTH111, PTH118
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from learning.judges.presets import Preset

Fields = dict[str, object]

EVENTS = {"SessionStart": "start", "UserPromptSubmit": "message", "Stop": "turn", "SessionEnd": "end"}
CONTEXT_CHARACTERS = 9_000  # Claude Code cuts a hook's context at 10,000; the rest is for notices


class Files:
    """Where an agent keeps each thing, in a project or for the user. A place that it lacks is empty."""

    def __init__(
        self, *, hooks: str = "", mcp: str = "", rules: str = "", instructions: str = "", skills: str = ""
    ) -> None:
        self.hooks = hooks
        self.mcp = mcp
        self.rules = rules  # a file for us alone, which the agent always loads
        self.instructions = instructions  # the person's own instruction file
        self.skills = skills  # the folder that holds NAME/SKILL.md


class Agent:
    name = ""  # as `smlearn connect` takes it
    title = ""
    still_to_do = ""  # what the person must do after `connect`
    profile = ""  # the only profile that it works with, if there is one

    # Its files

    project = Files()  # from the workspace's root
    folder_variable = ""  # moves the user's folder
    folder_name = ""

    def user_folder(self) -> str:
        return os.environ.get(self.folder_variable) or os.path.join(os.path.expanduser("~"), self.folder_name)

    def user_files(self) -> Files:
        """As absolute paths."""
        return Files()

    def scoped_rule(self, stem: str, patterns: list[str]) -> tuple[str, str] | None:
        """The project file for rules that load only with matching files, and its front matter."""
        return None

    # What it loads as a session starts

    rules_front_matter = ""  # what makes it always load our rule file
    follows_imports = False  # of the form @path
    looks_above_a_checkout = False
    most_loaded_bytes = 0  # of one file, where it stops reading early

    def loads(self, folder: "Path") -> list[str]:
        """The files in a project's folder, whether or not they exist. Of a rule folder, only ours is named."""
        return []

    def user_loads(self) -> list[str]:
        """Patterns for the user's own instructions, as absolute paths."""
        return []

    def fits_context(self, text: str) -> bool:
        return len(text.encode("utf-16-le")) // 2 <= CONTEXT_CHARACTERS

    # Its settings

    events: dict[str, str] = EVENTS  # those that we install a hook for, and the kind of moment that each is
    hooks_version = 0  # the `version` that its hooks file must state
    servers_key = "mcpServers"

    def hook_entry(self, event: str, command: str, seconds: int) -> Fields:
        return {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}

    def server_entry(self, entry: Fields, arguments: list[str], root: str) -> Fields:
        """Our MCP entry with what this agent needs besides. `root` is empty at user level."""
        return entry | {"type": "stdio", "args": arguments}

    # Its payloads, and our replies

    runs_others_hooks = False
    hears: tuple[str, ...] = ("start", "message")  # the moments at which a hook can tell it something

    def sent(self, fields: Fields) -> bool:
        """Whether the payload bears this agent's marks."""
        return False

    def event_of(self, fields: Fields) -> str:
        return text_in(fields, "hook_event_name")

    def kind_of(self, event: str) -> str:
        return self.events.get(event) or EVENTS.get(event, "")

    def folders_of(self, fields: Fields) -> list[str]:
        return [text_in(fields, "cwd") or os.curdir]

    def reply(self, event: str, context: str, notice: str) -> Fields:
        """`context` is for the model and `notice` for the person."""
        reply: Fields = {"systemMessage": notice} if notice else {}
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
        return reply

    # Its transcripts and its judge

    transcripts: tuple[str, ...] = ()  # patterns below the user's folder
    project_variable = ""  # tells an MCP server which project it was started for

    def judge(self) -> "type[Preset] | None":
        return None


def text_in(fields: Fields, *names: str) -> str:
    """The first of these fields that is filled."""
    found = next((fields[name] for name in names if fields.get(name)), "")
    if not isinstance(found, str):
        raise ValueError(f"{names[0]} in the payload is not text")
    return found.replace("\x00", "").encode(errors="replace").decode()


def with_news(context: str, notice: str) -> str:
    """For an agent that shows the person nothing from a hook, so that the model must pass the notice on."""
    relayed = notice and f"SM Learn has this news for the user, who has not seen it yet:\n{notice}"
    return "\n\n".join(filter(None, [context, relayed]))
