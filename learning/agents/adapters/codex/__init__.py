"""Codex: the command-line program, the editor extension and the desktop app."""

# ruff: noqa: PTH111, PTH113, PTH118
import json
import os

from learning.agents.adapters.base import EVENTS, Agent, Fields, Files, text_in
from learning.agents.adapters.calls import is_patch_command, outcome_of_status
from learning.guards.actions import Action
from smlearn_base.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from learning.capture.reading import Reader
    from learning.judges.presets import Preset

AGENTS_MD_BYTES = 32 * 1024  # it stops reading here
ROLLOUT_TAIL_BYTES = 512 * 1024
HEADER_BYTES = 16 * 1024
INHERITED_BYTES = 32 * 1024 * 1024
CONTEXT_BYTES = 7_000  # it cuts at about 2,500 tokens, and a Chinese character is 3 bytes and a token


def is_codex(record: Fields) -> bool:
    return "payload" in record or "record_type" in record or {"id", "instructions"} <= record.keys()


def codex_file(folder: "Path | str") -> str:
    """It reads one file in a folder, and the override hides the other."""
    return "AGENTS.override.md" if os.path.isfile(os.path.join(folder, "AGENTS.override.md")) else "AGENTS.md"


def _beginning(path: str, most_bytes: int) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as rollout:  # noqa: PTH123
        return rollout.read(most_bytes).decode(errors="replace")


class Codex(Agent):
    name = "codex"
    title = "Codex"
    still_to_do = Words(
        "Start Codex here, trust the project, and trust the new hooks in /hooks. Until then it skips them."
    )
    project = Files(
        hooks=".codex/hooks.json", mcp=".codex/config.toml", instructions="AGENTS.md", skills=".agents/skills"
    )
    folder_variable = "CODEX_HOME"
    folder_name = ".codex"
    most_loaded_bytes = AGENTS_MD_BYTES
    servers_key = "mcp_servers"
    events = {event: kind for event, kind in EVENTS.items() if kind != "failed"}
    shell_tools, editing_tools, writing_tools, patching_tools = ("Bash",), (), (), ("apply_patch",)
    reading_tools = ()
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

    def inherited_by_subagent(self, fields: Fields) -> str:
        """A forked one's rollout opens with its parent's, in JSON's spelling."""
        rollout = _beginning(text_in(fields, "transcript_path"), INHERITED_BYTES)
        return rollout.replace('\\"', '"').replace("\\\\", "\\")

    def fits_context(self, text: str) -> bool:
        return len(text.encode()) <= CONTEXT_BYTES

    def server_entry(self, entry: Fields, arguments: list[str], root: str) -> Fields:
        # It passes on only the variables that are named, and its desktop app starts servers in /.
        place = ["--workspace", root] if root else []
        return entry | {"args": [*arguments, *place], "env_vars": entry.get("env_vars", ["DATABASE_URL"])}

    def sent(self, fields: Fields) -> bool:
        return "turn_id" in fields or "rollout-" in text_in(fields, "transcript_path")

    def run_by_script(self, fields: Fields) -> bool:
        """Its own hidden threads keep no rollout."""
        if fields.get("transcript_path", "") is None:
            return True
        header = _beginning(text_in(fields, "transcript_path"), HEADER_BYTES).partition("\n")[0].replace('": ', '":')
        return any(f'"source":{source}' in header for source in ('"exec"', '"mcp"', '{"subagent"', '{"internal"'))

    def actions_of(self, tool: str, arguments: object) -> list[Action]:
        """A patch that goes through the shell is announced again, as a patch."""
        return [one for one in super().actions_of(tool, arguments) if not is_patch_command(one)]

    def outcome_of(self, fields: Fields) -> str:
        """Only the rollout has a command's exit status."""
        path, call = text_in(fields, "transcript_path"), text_in(fields, "tool_use_id")
        if text_in(fields, "tool_name") not in self.shell_tools or not (call and os.path.isfile(path)):
            return "unknown"
        with open(path, "rb") as rollout:  # noqa: PTH123
            rollout.seek(max(0, rollout.seek(0, os.SEEK_END) - ROLLOUT_TAIL_BYTES))
            lines = rollout.read().split(b"\n")[1:-1]
        for line in reversed(lines):
            if b'"CommandExecution"' in line and f'"{call}"'.encode() in line and b'"item_completed"' in line:
                return outcome_of_status(json.loads(line)["payload"]["item"].get("exit_code"))
        return "unknown"

    def wrote(self, line: Fields) -> bool:
        return is_codex(line)

    def transcript_reader(self) -> "Reader":
        from learning.agents.adapters.codex.transcript import read

        return read

    def folder_in(self, line: Fields) -> str:
        from learning.agents.adapters.codex.transcript import folder_in

        return folder_in(line)

    def side_transcripts(self, transcript: "Path") -> "list[Path]":
        from learning.agents.adapters.codex.transcript import subagents_of

        return subagents_of(transcript) if transcript.name.startswith("rollout-") else []

    def judge(self) -> "type[Preset]":
        from learning.agents.adapters.codex.judge import CodexJudge

        return CodexJudge
