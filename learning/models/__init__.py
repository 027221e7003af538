from learning.models.conversations import Message, Session, Signal
from learning.models.events import BadLine, Event, Intent
from learning.models.guards import Guard, GuardTally, StoredAction
from learning.models.history import History
from learning.models.instructions import FileImport, SessionStart, WrittenInstruction
from learning.models.jobs import Job
from learning.models.judging import JudgeCall, JudgeQuestion, Setting
from learning.models.placements import Placement
from learning.models.rounds import Round
from learning.models.rules import Proposal, Rule, Veto
from learning.models.undoing import Undo
from learning.models.workspaces import Erasure, ReadMark, RenderedFile, Workspace

__all__ = [
    "BadLine",
    "Erasure",
    "Event",
    "FileImport",
    "Guard",
    "GuardTally",
    "History",
    "Intent",
    "Job",
    "JudgeCall",
    "JudgeQuestion",
    "Message",
    "Placement",
    "Proposal",
    "ReadMark",
    "RenderedFile",
    "Round",
    "Rule",
    "Session",
    "SessionStart",
    "Setting",
    "Signal",
    "StoredAction",
    "Undo",
    "Veto",
    "Workspace",
    "WrittenInstruction",
]
