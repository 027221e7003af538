"""Claude Code."""

# ruff: noqa: PTH111, PTH118
import json
import os

from learning.agents.adapters.base import Agent, Fields, Files, text_in
from learning.guards.actions import Action
from smlearn_base.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from learning.capture.reading import Reader
    from learning.judges.presets import Preset

_MANAGED_SETTINGS = tuple(
    f"{folder}/managed-settings.json"
    for folder in ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
)
_OWN_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    still_to_do = Words("Start Claude Code here, and trust the folder if it asks.")
    server_to_do = (Words("Approve the MCP server `smlearn`."),)
    project = Files(
        hooks=".claude/settings.local.json",
        mcp=".mcp.json",
        rules=".claude/rules/smlearn.md",
        instructions="CLAUDE.md",
        skills=".claude/skills",
    )
    folder_variable = "CLAUDE_CONFIG_DIR"
    folder_name = ".claude"
    rule_files = (".claude/rules/**/*.md",)
    follows_imports = True
    hooks_reach_worktrees = True
    transcripts = ("projects/*/*.jsonl",)
    project_variable = "CLAUDE_PROJECT_DIR"
    reading_tools = ("Read", "Grep")

    def user_files(self) -> Files:
        folder = self.user_folder()
        return Files(
            hooks=os.path.join(folder, "settings.json"),
            mcp=os.path.join(os.environ.get(self.folder_variable) or os.path.expanduser("~"), ".claude.json"),
            rules=os.path.join(folder, "rules", "smlearn.md"),
            instructions=os.path.join(folder, "CLAUDE.md"),
            skills=os.path.join(folder, "skills"),
        )

    def settings_files(self) -> list[str]:
        return [*_MANAGED_SETTINGS, self.project.hooks, ".claude/settings.json", self.user_files().hooks]

    def scoped_rule(self, stem: str, patterns: list[str]) -> tuple[str, str]:
        listed = "".join(f"  - {json.dumps(pattern, ensure_ascii=False)}\n" for pattern in patterns)
        return f".claude/rules/{stem}.md", f"---\npaths:\n{listed}---\n"

    def loads(self, folder: "Path") -> list[str]:
        has_own = any((folder / name).is_file() for name in _OWN_INSTRUCTIONS)
        return [*_OWN_INSTRUCTIONS, *([] if has_own else ["AGENTS.md"]), self.project.rules]

    def instruction_files(self, folder: "Path", start: "Path") -> list[str]:
        """One file of its own kind, also above the project or where the session starts, hides every AGENTS.md."""
        own = (place / name for place in (folder, *folder.parents, start, *start.parents) for name in _OWN_INSTRUCTIONS)
        has_own = any(os.path.isfile(path) and str(path) != self.user_files().instructions for path in own)  # noqa: PTH113
        return [*_OWN_INSTRUCTIONS, *([] if has_own else ["AGENTS.md"]), *self.rule_files]

    def user_loads(self) -> list[str]:
        return [os.path.join(self.user_folder(), name) for name in ("CLAUDE.md", "rules/**/*.md")]

    def subagent_loads_files(self, fields: Fields) -> bool:
        return fields.get("agent_type") not in ("Explore", "Plan")

    def run_by_script(self, fields: Fields) -> bool:
        """Apps in which people type use the SDK's other entry points."""
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"

    def can_ask(self, fields: Fields) -> bool:
        return True

    def actions_of(self, tool: str, arguments: object) -> list[Action]:
        """A search that shows lines of a file which it names reads that file, as `grep` does."""
        if tool != "Grep" or not isinstance(arguments, dict):
            return super().actions_of(tool, arguments)
        path, glob = text_in(arguments, "path"), text_in(arguments, "glob")
        path = f"{path or '.'}/**/{glob}" if glob else path
        is_read = path and "*" not in path.rpartition("/")[2] and arguments.get("output_mode") == "content"
        return [Action("tool", path=path)] if is_read else []

    def wrote(self, line: Fields) -> bool:
        return "sessionId" in line or "parentUuid" in line

    def transcript_reader(self) -> "Reader":
        from learning.agents.adapters.claude_code.transcript import read

        return read

    def side_transcripts(self, transcript: "Path") -> "list[Path]":
        return sorted(transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"))

    def judge(self) -> "type[Preset]":
        from learning.agents.adapters.claude_code.judge import ClaudeJudge

        return ClaudeJudge
