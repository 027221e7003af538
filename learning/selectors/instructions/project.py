"""The guards that a workspace's repository has committed, as they hold for this person."""

from dataclasses import dataclass
from typing import Any

from learning.agents.checkout import checkout_top
from learning.agents.hooks.project_guards import CHOSEN, read_record
from learning.guards.backtest import backtest
from learning.guards.wording import in_plain_words
from learning.models import Workspace
from learning.project.briefing import committed_guards
from learning.project.guard_file import ProjectGuard
from learning.selectors.actions import acted_sessions
from smlearn_base.errors import Refused
from smlearn_base.words import Words


@dataclass(frozen=True)
class HeldGuard:
    guard: ProjectGuard
    level: str  # the file's, unless the person chose another

    @property
    def words(self) -> Words:
        return in_plain_words(self.guard.definition)


def project_guards(workspace: Workspace) -> tuple[list[HeldGuard], list[Words]]:
    """With the mistakes in the file."""
    if not (workspace.has_files and checkout_top(workspace.root)):
        return [], []
    try:
        guards, faults = committed_guards(workspace.root)
    except Refused as refusal:
        return [], [refusal.words]
    chosen = read_record(workspace.root, CHOSEN)
    return [HeldGuard(guard, chosen.get(guard.code, guard.level)) for guard in guards], faults


def project_guards_json(workspace: Workspace, held: list[HeldGuard]) -> list[dict[str, Any]]:
    """The counts are a replay's, on all stored sessions."""
    sessions = list(acted_sessions(workspace)) if held else []
    return [
        {
            "rule": one.guard.code,
            "text": one.guard.text,
            "level": one.level,
            "guard": one.guard.definition,
            "words": one.words.in_language(workspace.profile.language),
            "source": "project",
            **{name: getattr(found, name) for name in ("occasions", "breaches", "caught")},
        }
        for one in held
        for found in [backtest(one.guard.tested, sessions)]
    ]
