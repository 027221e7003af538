"""What SM Learn needs to know about an agent. The defaults are Claude Code's formats, which the others borrowed.

Every hook loads this and the agents' own modules, so they import nothing that takes time.
"""

# ruff: noqa: PTH111, PTH118
import os

from learning.agents.adapters.calls import text_of
from learning.guards.actions import Action
from smlearn_base.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from learning.capture.reading import Reader
    from learning.judges.presets import Preset

Fields = dict[str, object]

EVENTS = {
    "SessionStart": "start",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "message",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "failed",
    "Stop": "turn",
    "SessionEnd": "end",
}
_RESULTS = ("tool_response", "tool_result", "toolResult", "tool_output", "error", "error_message")
TOOL_MOMENTS = ("before", "after", "failed")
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
    still_to_do: Words  # what the person must do after `connect`
    server_to_do: tuple[Words, ...] = ()  # and for the MCP server, if that was installed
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
    rule_files: tuple[str, ...] = ()  # patterns for the person's own, beside those of `loads`
    follows_imports = False  # of the form @path
    resumes_with_context = True  # what the start hook said is still there
    most_loaded_bytes = 0  # of its files together, where it stops reading early

    def loads(self, folder: "Path") -> list[str]:
        """The files in a project's folder, whether or not they exist. Of a rule folder, only ours is named."""
        return []

    def instruction_files(self, folder: "Path", start: "Path") -> list[str]:
        """Patterns for the person's files that it loads in a project's folder, when a session starts in `start`."""
        return [*self.loads(folder), *self.rule_files]

    def user_loads(self) -> list[str]:
        """Patterns for the user's own instructions, as absolute paths."""
        return []

    def subagent_loads_files(self, fields: Fields) -> bool:
        """Whether the subagent that is starting loads the same files as a session."""
        return True

    def inherited_by_subagent(self, fields: Fields) -> str:
        """The conversation that it starts with."""
        return ""

    def fits_context(self, text: str) -> bool:
        return len(text.encode("utf-16-le")) // 2 <= CONTEXT_CHARACTERS

    # Its settings

    events: dict[str, str] = EVENTS  # those that we install a hook for, and the kind of moment that each is
    hooks_version = 0  # the `version` that its hooks file must state
    hooks_reach_worktrees = False  # it runs the main checkout's hooks there
    servers_key = "mcpServers"

    def settings_files(self) -> list[str]:
        """Those that can switch its hooks off, the one that prevails first."""
        return [self.project.hooks, self.user_files().hooks]

    def hook_entry(self, event: str, command: str, seconds: int) -> Fields:
        return self.matcher(event) | {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}

    def matcher(self, event: str) -> Fields:
        """Spares the tools that only look the wait for a hook. Of a file that was read, `unless_read` must hear."""
        tools = (*self.shell_tools, *self.editing_tools, *self.writing_tools, *self.patching_tools, *self.mcp_tools)
        tools += self.reading_tools if self.kind_of(event) == "after" else ()
        return {"matcher": "|".join((*tools, ".*smlearn.*"))} if self.kind_of(event) in TOOL_MOMENTS else {}

    def server_entry(self, entry: Fields, arguments: list[str], root: str) -> Fields:
        """Our MCP entry with what this agent needs besides. `root` is empty at user level."""
        return entry | {"type": "stdio", "args": arguments}

    # Its payloads, and our replies

    runs_others_hooks = False
    hears: tuple[str, ...] = ("start", "message")  # the moments at which a hook can tell it something

    def sent(self, fields: Fields) -> bool:
        """Whether the payload bears this agent's marks."""
        return False

    def run_by_script(self, fields: Fields) -> bool:
        """Whether a program wrote this session's prompts, and nobody reads what it is shown."""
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

    def refusal(self, event: str, reason: str) -> Fields:
        """Of a tool call, or of a turn's end. A call is let through by silence: "allow" would skip the user's say."""
        if self.kind_of(event) == "turn":
            return {"decision": "block", "reason": reason}
        denial = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": denial}

    def can_ask(self, fields: Fields) -> bool:
        """Whether a hook can have a call put to the person. One that cannot may take the question for a yes."""
        return False

    def question(self, event: str, reason: str) -> Fields:
        asking = {"hookEventName": event, "permissionDecision": "ask", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": asking}

    def hands_back(self, fields: Fields) -> bool:
        """Whether the end of a turn is the agent's own choice, which a guard may question."""
        tasks = fields.get("background_tasks")
        running = [one for one in tasks if isinstance(one, dict)] if isinstance(tasks, list) else []
        # It only pauses for a subagent. A command in the background may be a server, which never ends.
        return not any("agent" in str(one.get("type")) and one.get("status", "running") == "running" for one in running)

    # Its tools

    shell_tools: tuple[str, ...] = ("Bash", "PowerShell")
    editing_tools: tuple[str, ...] = ("Edit", "MultiEdit", "NotebookEdit")
    writing_tools: tuple[str, ...] = ("Write",)  # they give a file's whole text
    patching_tools: tuple[str, ...] = ()
    reading_tools: tuple[str, ...] = ("Read",)
    mcp_tools: tuple[str, ...] = ("mcp__.*",)  # as a matcher names them
    path_arguments: tuple[str, ...] = ("file_path", "notebook_path")
    old_arguments: tuple[str, ...] = ("old_string",)
    new_arguments: tuple[str, ...] = ("new_string", "content", "new_source")

    def call_in(self, fields: Fields) -> tuple[str, object]:
        """The tool that a hook's payload is about, and its arguments."""
        return text_in(fields, "tool_name"), fields.get("tool_input")

    def actor_of(self, fields: Fields) -> tuple[str, str]:
        """For a subagent's call: the session that it works for, if that is not the payload's, and its own id."""
        return "", text_in(fields, "agent_id")

    def actions_of(self, tool: str, arguments: object) -> list[Action]:
        """Paths are as the agent gave them. A file that is written whole counts as created."""
        given = arguments if isinstance(arguments, dict) else {"input": arguments}
        if tool in self.shell_tools:
            line, folder = _argument(given, ("command",)), _argument(given, ("workdir", "working_directory", "cwd"))
            return (
                [Action("command", text=line, folder=folder, powershell=tool.lower() == "powershell")] if line else []
            )
        if tool.startswith(("mcp_", "MCP:")):
            return [Action("tool", text=tool)]
        path = _argument(given, self.path_arguments)
        if tool in self.reading_tools:
            return [Action("tool", path=path)] if path else []
        from learning.guards.edits import added_lines, patch_edits

        if tool in self.patching_tools or (tool in self.editing_tools and not path):
            return patch_edits(_argument(given, ("command", "input", "patch")))
        if tool not in self.editing_tools + self.writing_tools or not path:
            return []
        several = given.get("edits")
        replaces = tuple(
            (_argument(edit, self.old_arguments), _argument(edit, self.new_arguments))
            for edit in (several if isinstance(several, list) else [given])
            if isinstance(edit, dict)
        )
        added = "\n".join(added_lines(old, new) for old, new in replaces)
        return [Action("edit", path=path, text=added, created=tool in self.writing_tools, replaces=replaces)]

    def outcome_of(self, fields: Fields) -> str:
        """Of a call that the agent reports as done, which some do whatever its exit status."""
        return "ok"

    def output_of(self, fields: Fields) -> str:
        return text_of([fields.get(name) for name in _RESULTS])

    def task_of(self, fields: Fields) -> str:
        """The id under which a command goes on in the background."""
        result = fields.get("tool_response")
        return text_in(result, "backgroundTaskId") if isinstance(result, dict) else ""

    # Its transcripts and its judge

    transcripts: tuple[str, ...] = ()  # patterns below the user's folder
    project_variable = ""  # tells an MCP server which project it was started for

    def wrote(self, line: Fields) -> bool:
        """Whether one of a file's opening lines shows it to be this agent's transcript."""
        return False

    def transcript_reader(self) -> "Reader":
        raise NotImplementedError

    def folder_in(self, line: Fields) -> str:
        """Where the session ran, if this opening line of its transcript tells."""
        return str(line.get("cwd") or "")

    def side_transcripts(self, transcript: "Path") -> "list[Path]":
        """Those of the session's subagents."""
        return []

    def judge(self) -> "type[Preset] | None":
        return None


def text_in(fields: Fields, *names: str) -> str:
    """The first of these fields that is filled."""
    found = next((fields[name] for name in names if fields.get(name)), "")
    if not isinstance(found, str):
        raise ValueError(f"{names[0]} in the payload is not text")
    return found.replace("\x00", "").encode(errors="replace").decode()


def _argument(given: Fields, names: tuple[str, ...]) -> str:
    """A model chose it, so it may be of any type."""
    for name in names:
        if isinstance(value := given.get(name), str):
            return value
    return ""


def with_news(context: str, notice: str) -> str:
    """For an agent that shows the person nothing from a hook, so that the model must pass the notice on."""
    relayed = notice and f"SM Learn has this news for the user, who has not seen it yet:\n{notice}"
    return "\n\n".join(filter(None, [context, relayed]))
