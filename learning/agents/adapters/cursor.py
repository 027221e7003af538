"""Cursor. It also runs Claude Code's hooks."""

# ruff: noqa: PTH118
import json
import os

from learning.agents.adapters.base import Agent, Fields, Files, text_in, with_news
from learning.agents.adapters.calls import outcome_of_status
from smlearn_base.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    still_to_do = Words("Reopen the folder in Cursor, and trust it.")
    server_to_do = (Words("Enable the MCP server `smlearn` in its settings."),)
    project = Files(
        hooks=".cursor/hooks.json",
        mcp=".cursor/mcp.json",
        rules=".cursor/rules/smlearn.mdc",
        instructions="AGENTS.md",
        skills=".agents/skills",
    )
    folder_name = ".cursor"
    rule_files = (".cursor/rules/**/*.mdc", ".cursorrules", "CLAUDE.md")
    rules_front_matter = "---\ndescription: Rules that SM Learn has learned here\nalwaysApply: true\n---\n"
    events = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "message",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "failed",
        "afterAgentResponse": "words",
        "stop": "turn",
        "sessionEnd": "end",
    }
    hooks_version = 1
    runs_others_hooks = True
    hears = ("start",)
    shell_tools, editing_tools, writing_tools = ("Shell", "Bash"), ("Edit",), ("Write",)
    mcp_tools = ("MCP:.*",)

    def user_files(self) -> Files:
        """The user's rules live in its settings screen, not in a file."""
        folder = self.user_folder()
        return Files(
            hooks=os.path.join(folder, "hooks.json"),
            mcp=os.path.join(folder, "mcp.json"),
            skills=os.path.join(folder, "skills"),
        )

    def scoped_rule(self, stem: str, patterns: list[str]) -> tuple[str, str]:
        return f".cursor/rules/{stem}.mdc", f"---\nglobs: {','.join(patterns)}\nalwaysApply: false\n---\n"

    def loads(self, folder: "Path") -> list[str]:
        return ["AGENTS.md", self.project.rules]

    def hook_entry(self, event: str, command: str, seconds: int) -> Fields:
        return self.matcher(event) | {"command": command, "timeout": seconds}

    def server_entry(self, entry: Fields, arguments: list[str], root: str) -> Fields:
        return super().server_entry(entry, [*arguments, "--workspace", "${workspaceFolder}"], root)

    def sent(self, fields: Fields) -> bool:
        return "cursor_version" in fields or fields.get("hook_event_name") in tuple(self.events)

    def folders_of(self, fields: Fields) -> list[str]:
        roots = fields.get("workspace_roots")
        named = [text_in(fields, "cwd"), *(roots if isinstance(roots, list) else ())]
        return [_native(folder) for folder in named if folder and isinstance(folder, str)] or [os.curdir]

    def reply(self, event: str, context: str, notice: str) -> Fields:
        if event == "beforeSubmitPrompt":
            return {"continue": True}
        if event == "sessionStart":
            return {"additional_context": with_news(context, notice)} if context or notice else {}
        return super().reply(event, context, notice)

    def refusal(self, event: str, reason: str) -> Fields:
        if event == "stop":
            return {"followup_message": reason}
        if event == "preToolUse":
            return {"permission": "deny", "user_message": reason, "agent_message": reason}
        return super().refusal(event, reason)

    def hands_back(self, fields: Fields) -> bool:
        return fields.get("status", "completed") == "completed"

    def outcome_of(self, fields: Fields) -> str:
        output = text_in(fields, "tool_output")
        return outcome_of_status(json.loads(output).get("exitCode") if output.startswith('{"') else None)


def _native(folder: str) -> str:
    """On Windows it names a root as the path of a URL: /c:/code."""
    return folder[1:] if folder[:1] == "/" and folder[1:2].isalpha() and folder[2:4] in (":", ":/", ":\\") else folder
