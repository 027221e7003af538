"""GitHub Copilot: the command-line program, and the agent in VS Code. Both also run Claude Code's hooks."""

# ruff: noqa: PTH118
import json
import os

from learning.agents.adapters.base import Agent, Fields, Files, text_in, with_news
from learning.agents.adapters.calls import outcome_of_status
from learning.guards.actions import Action
from smlearn_base.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from learning.capture.reading import Reader

# A hook that was installed under a camelCase name is sent no event name, so the first of these fields tells.
_EVENT_BY_FIELD = {
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "stopReason": "Stop",
    "agentName": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "reason": "SessionEnd",
}


class Copilot(Agent):
    name = "copilot"
    title = "GitHub Copilot"
    still_to_do = Words("Start Copilot here and trust the folder. Until then it skips the hooks and the MCP server.")
    project = Files(
        hooks=".github/hooks/smlearn.json",
        mcp=".github/mcp.json",
        rules=".github/instructions/smlearn.instructions.md",
        instructions=".github/copilot-instructions.md",
        skills=".agents/skills",
    )
    folder_variable = "COPILOT_HOME"
    folder_name = ".copilot"
    rules_front_matter = '---\napplyTo: "**"\n---\n'
    rule_files = (".github/instructions/**/*.instructions.md", ".claude/rules/**/*.md", ".claude/CLAUDE.md")
    follows_imports = True
    resumes_with_context = False
    hooks_version = 1
    runs_others_hooks = True
    transcripts = ("session-state/*/events.jsonl",)
    # Claude Code's names in hooks, its own in transcripts, and those of VS Code.
    shell_tools = ("Bash", "bash", "powershell", "run_in_terminal")
    editing_tools = ("Edit", "edit", "replace_string_in_file", "insert_edit_into_file")
    writing_tools = ("Write", "create", "create_file")
    patching_tools = ("apply_patch",)
    reading_tools = ("Read", "view", "read_file")
    mcp_tools = ("mcp_.*", ".+-.+")
    path_arguments = ("path", "filePath", "file_path")
    old_arguments = ("old_str", "oldString", "old_string")
    new_arguments = ("new_str", "file_text", "newString", "new_string", "content", "code")

    def user_files(self) -> Files:
        folder = self.user_folder()
        return Files(
            hooks=os.path.join(folder, "hooks", "smlearn.json"),
            mcp=os.path.join(folder, "mcp-config.json"),
            rules=os.path.join(folder, "instructions", "smlearn.instructions.md"),
            instructions=os.path.join(folder, "copilot-instructions.md"),
            skills=os.path.join(folder, "skills"),
        )

    def scoped_rule(self, stem: str, patterns: list[str]) -> tuple[str, str]:
        joined = json.dumps(",".join(patterns), ensure_ascii=False)
        return f".github/instructions/{stem}.instructions.md", f"---\napplyTo: {joined}\n---\n"

    def loads(self, folder: "Path") -> list[str]:
        others = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/smlearn.md")
        return [self.project.instructions, *others, self.project.rules]

    def user_loads(self) -> list[str]:
        names = ("copilot-instructions.md", "instructions/**/*.instructions.md")
        return [os.path.join(self.user_folder(), name) for name in names]

    def subagent_loads_files(self, fields: Fields) -> bool:
        return fields.get("agent_type") == "general-purpose"

    def hook_entry(self, event: str, command: str, seconds: int) -> Fields:
        return self.matcher(event) | {"type": "command", "command": command, "timeoutSec": seconds}

    def sent(self, fields: Fields) -> bool:
        """In Claude Code's spelling, only the time tells its payloads apart."""
        return "sessionId" in fields or ("timestamp" in fields and "permission_mode" not in fields)

    def event_of(self, fields: Fields) -> str:
        named = text_in(fields, "hook_event_name", "hookEventName")
        return named or next((event for field, event in _EVENT_BY_FIELD.items() if field in fields), "")

    def reply(self, event: str, context: str, notice: str) -> Fields:
        """The program reads the top level, and VS Code what is nested."""
        told = with_news(context, notice)
        return {"additionalContext": told, **super().reply(event, told, "")} if told else {}

    def refusal(self, event: str, reason: str) -> Fields:
        if self.kind_of(event) == "turn":
            held = super().refusal(event, reason)
            return held | {"hookSpecificOutput": {"hookEventName": event, **held}}
        return {"permissionDecision": "deny", "permissionDecisionReason": reason, **super().refusal(event, reason)}

    def can_ask(self, fields: Fields) -> bool:
        return True

    def question(self, event: str, reason: str) -> Fields:
        return {"permissionDecision": "ask", "permissionDecisionReason": reason, **super().question(event, reason)}

    def call_in(self, fields: Fields) -> tuple[str, object]:
        arguments = fields.get("tool_input") or fields.get("toolArgs")
        is_json = isinstance(arguments, str) and arguments.startswith("{")
        return text_in(fields, "tool_name", "toolName"), json.loads(str(arguments)) if is_json else arguments

    def actions_of(self, tool: str, arguments: object) -> list[Action]:
        """The program names an MCP tool SERVER-TOOL, and none of its own has a hyphen."""
        is_mcp = "-" in tool and not tool.startswith("mcp_")
        return super().actions_of(f"mcp__{tool.replace('-', '__', 1)}" if is_mcp else tool, arguments)

    def actor_of(self, fields: Fields) -> tuple[str, str]:
        parent = text_in(fields, "parent_agent_id", "parentAgentId")
        return parent, text_in(fields, "session_id", "sessionId") if parent else ""

    def outcome_of(self, fields: Fields) -> str:
        """A command that fails is a success to it, and only the end of the result's text tells."""
        result = fields.get("tool_result") or fields.get("toolResult")
        text = text_in(result, "text_result_for_llm", "textResultForLlm") if isinstance(result, dict) else ""
        status = text.rstrip().removesuffix(">").rpartition(" with exit code ")[2]
        return outcome_of_status(int(status) if " with exit code " in text and status.isdecimal() else None)

    def wrote(self, line: Fields) -> bool:
        return "data" in line and str(line.get("type")).startswith(("session.", "user.", "assistant.", "tool."))

    def transcript_reader(self) -> "Reader":
        from learning.agents.adapters.copilot.transcript import read

        return read

    def folder_in(self, line: Fields) -> str:
        from learning.agents.adapters.copilot.transcript import context_in

        return str(context_in(line).get("cwd") or "")
