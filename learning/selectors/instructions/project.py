"""The guards that a workspace's repository has committed, as they hold for this person."""

from typing import Any

from learning.guards.backtest import backtest
from learning.models import Workspace
from learning.project.holding import HeldGuard, held_guards
from learning.selectors.actions import acted_sessions
from smlearn_base.words import Words


def project_guards(workspace: Workspace) -> tuple[list[HeldGuard], list[Words]]:
    """With the mistakes in the file."""
    return held_guards(workspace.root) if workspace.has_files else ([], [])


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
