"""Which sessions count for an instruction: those that began after its date, with an agent that loads its file."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.connected import connected_agents
from learning.instructions.files import InstructionFile, Load, loaded_by
from learning.instructions.wordings import Wordings
from learning.models import Workspace, WrittenInstruction
from learning.selectors.instructions.written import written_instructions
from learning.selectors.norms import instruction_files

SINCE, BEFORE, UNDATED, UNLOADED = "since", "before", "undated", "unloaded"


@dataclass(frozen=True, order=True)
class Reader:
    """An agent, and the folder that it started in."""

    agent: str
    folder: str = ""


class Audience:
    """A workspace's instructions and the sessions that could have read them. It reads each when first asked."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._loads: dict[Reader, dict[str, Load]] = {}
        self._loaded_words: dict[Reader, Wordings[str]] = {}

    @cached_property
    def files(self) -> list[InstructionFile]:
        return instruction_files(self.workspace)

    @cached_property
    def _names(self) -> set[str]:
        return {file.name for file in self.files}

    @cached_property
    def rows(self) -> list[WrittenInstruction]:
        return written_instructions(self.workspace, self.files)

    @cached_property
    def wordings(self) -> Wordings[WrittenInstruction]:
        return Wordings((row, row.text) for row in self.rows)

    @cached_property
    def _starts(self) -> dict[str, tuple[datetime, Reader]]:
        sessions = self.workspace.sessions.values_list("key", "started_at", "agent")
        starts = {key: (at, Reader(agent)) for key, at, agent in sessions}
        read = self.workspace.session_starts.values_list("session", "at", "agent", "folder")
        for key, at, agent, folder in read:
            starts[key] = (min(at, starts.get(key, (at,))[0]), Reader(agent, folder))
        return starts

    @cached_property
    def readers(self) -> list[Reader]:
        """Those used here."""
        connected = connected_agents(self.workspace.path) if self.workspace.path else []
        readers = {*(reader for _, reader in self._starts.values()), *map(Reader, connected)}
        return sorted(reader for reader in readers if reader.agent in HOOKED)

    @cached_property
    def _imported_from(self) -> dict[tuple[str, str], datetime]:
        return {(one.file, one.imported): one.known_from for one in self.workspace.file_imports.all()}

    def loads(self, reader: Reader) -> dict[str, Load]:
        if reader not in self._loads:
            self._loads[reader] = loaded_by(reader.agent, reader.folder, Path(self.workspace.root), self.files)
        return self._loads[reader]

    def _ways(self, row: WrittenInstruction, reader: Reader) -> list[Load]:
        loads = ((self.loads(reader).get(place["file"]), place["last_line"]) for place in row.places)
        return [load for load, line in loads if load and load.reaches(line)]

    def missed_by(self, row: WrittenInstruction) -> list[Reader]:
        """Those that load neither it nor anything that says the same. A user-level file is meant for one agent."""
        if Path(row.file).is_absolute() or any(file.fault for file in self.files if not file.folder):
            return []  # a file that cannot be read may import it, or say the same
        missing = [reader for reader in self.readers if not self._ways(row, reader)]
        alike = (
            [other for _, other in self.wordings.like(row.text) if other.scope in ([], row.scope)] if missing else []
        )
        return [reader for reader in missing if not any(self._ways(other, reader) for other in alike)]

    def side(self, row: WrittenInstruction, session: str, at: datetime) -> str:
        """`at` is a moment of the session, for one whose start is not known."""
        began, reader = self._starts.get(session, (at, Reader("")))
        began, earlier = min(began, at), BEFORE if row.dated else UNDATED
        if began <= row.known_from:
            return earlier
        # Whichever of the agents used here it was, it must have had the instruction.
        for one in [reader] if reader.agent in HOOKED else self.readers:
            if not self._had(row, one, began):
                return earlier if self._ways(row, one) else UNLOADED
        return SINCE

    def _had(self, row: WrittenInstruction, reader: Reader, began: datetime) -> bool:
        """It may have stood in another file then, or in one that nothing imported yet."""
        by_then = max(began.timestamp(), min(row.arrivals.values()))
        for file in (file for file, at in row.arrivals.items() if at <= by_then):
            if file not in self._names:
                return True  # renamed or removed since
            last_line = min((place["last_line"] for place in row.places if place["file"] == file), default=0)
            load = self.loads(reader).get(file)
            if (
                load
                and load.reaches(last_line)
                and all(self._imported_from.get(one, began) <= began for one in load.imports)
            ):
                return True
        return False
