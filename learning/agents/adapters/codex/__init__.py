"""Codex: the command-line program, the editor extension and the desktop app."""

# ruff: noqa: PTH111, PTH113, PTH118
import os

from learning.agents.adapters.base import Agent, Fields, Files, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from learning.judges.presets import Preset

AGENTS_MD_BYTES = 32 * 1024  # it stops reading here
CONTEXT_BYTES = 7_000  # it cuts at about 2,500 tokens, and a Chinese character is 3 bytes and a token


def codex_file(folder: "Path | str") -> str:
    """It reads one file in a folder, and the override hides the other."""
    return "AGENTS.override.md" if os.path.isfile(os.path.join(folder, "AGENTS.override.md")) else "AGENTS.md"


class Codex(Agent):
    name = "codex"
    title = "Codex"
    still_to_do = "Start Codex here, trust the project, and trust the new hooks in /hooks. Until then it skips them."
    project = Files(
        hooks=".codex/hooks.json", mcp=".codex/config.toml", instructions="AGENTS.md", skills=".agents/skills"
    )
    folder_variable = "CODEX_HOME"
    folder_name = ".codex"
    most_loaded_bytes = AGENTS_MD_BYTES
    servers_key = "mcp_servers"
    transcripts = ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")

    def user_files(self) -> Files:
        folder = self.user_folder()
        return Files(
            hooks=os.path.join(folder, "hooks.json"),
            mcp=os.path.join(folder, "config.toml"),
            instructions=os.path.join(folder, codex_file(folder)),
            skills=os.path.join(os.path.expanduser("~"), ".agents", "skills"),
        )

    def loads(self, folder: "Path") -> list[str]:
        return [codex_file(folder)]

    def user_loads(self) -> list[str]:
        return [self.user_files().instructions]

    def fits_context(self, text: str) -> bool:
        return len(text.encode()) <= CONTEXT_BYTES

    def server_entry(self, entry: Fields, arguments: list[str], root: str) -> Fields:
        # It passes on only the variables that are named, and its desktop app starts servers in /.
        place = ["--workspace", root] if root else []
        return entry | {"args": [*arguments, *place], "env_vars": entry.get("env_vars", ["DATABASE_URL"])}

    def sent(self, fields: Fields) -> bool:
        return "turn_id" in fields or "rollout-" in text_in(fields, "transcript_path")

    def judge(self) -> "type[Preset]":
        from learning.agents.adapters.codex.judge import CodexJudge

        return CodexJudge
