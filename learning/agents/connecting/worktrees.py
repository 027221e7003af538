"""A git worktree lacks the main checkout's untracked settings, so an agent that looks only there would run no hook.

Run as a program, with the data folder as its argument, this is git's hook for a worktree that was just added.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.connected import connected_agents
from learning.agents.connecting.installation import Plan, carry_out, plan_connect, plan_disconnect
from learning.agents.connecting.program import shell_line
from learning.agents.delivering.loading import glance
from learning.agents.hook import registered_root
from learning.agents.user_files import apply_edits, edit_of
from learning.workspace.git_files import git_output, ignored_files
from learning.workspace.marker import in_main_checkout
from smlearn_base.errors import Refused
from smlearn_base.words import Words

GIT_HOOK = ".git/hooks/post-checkout"
_MARK = "# smlearn: gives a new worktree the agents' hooks. `smlearn disconnect` removes this file."


def linked_worktrees(root: Path) -> list[Path]:
    tops = ((link.parent / glance(link).strip()).resolve().parent for link in root.glob(".git/worktrees/*/gitdir"))
    return sorted(top for top in tops if Path(in_main_checkout(str(top))) == root.resolve() != top)


def worktrees_connect(root: Path, home: Path) -> list[Words]:
    """Those that exist, and through git's hook those to come. Returns what the person should know."""
    if not (agents := _in_need(root)):
        return []
    done = _in_each_worktree(plan_connect, root, agents, home)
    told = [Words("Connected {count:worktree|worktrees} too.", count=done)] if done else []
    present = glance(root / GIT_HOOK)
    if (present and _MARK not in present) or git_output(root, "config", "core.hooksPath"):
        advice = Words(
            "Your git hooks are left alone, so run `smlearn connect {agent}` again after you add a worktree. "
            "`smlearn connect {agent} --user` covers every worktree.",
            agent=agents[0],
        )
        return [*told, advice]
    line = shell_line([sys.executable, "-P", "-m", __name__, str(home)])
    # Only a new worktree, or a clone, comes from the commit that is all zeros.
    script = f'#!/bin/sh\n{_MARK}\ncase "$1" in *[!0]*) ;; *) {line} >/dev/null 2>&1 ;; esac\nexit 0\n'
    try:
        apply_edits(root, [edit_of(root, GIT_HOOK, lambda _name, _text: script)])
    except Refused as refusal:
        return [*told, refusal.words]
    (root / GIT_HOOK).chmod(0o755)
    return told if present else [*told, Words("Created {name}: connects each worktree that you add", name=GIT_HOOK)]


def worktrees_disconnect(root: Path, agent: str, home: Path) -> None:
    _in_each_worktree(plan_disconnect, root, [agent], home)
    if not _in_need(root) and _MARK in glance(root / GIT_HOOK):
        (root / GIT_HOOK).unlink()


def _in_need(root: Path) -> list[str]:
    agents = connected_agents(root) if (root / ".git").is_dir() else []
    return [name for name in agents if name in HOOKED and not HOOKED[name].hooks_reach_worktrees]


def _in_each_worktree(planner: Callable[..., Plan], root: Path, agents: list[str], home: Path) -> int:
    """Nobody asked for these files there, so git must show none of them. Returns how many worktrees changed."""
    changed = set()
    for top in linked_worktrees(root):
        for agent in agents:
            with suppress(Refused):  # `doctor` names a worktree that has no hooks
                plan = planner(root, agent, home, worktree=top)
                unseen = ignored_files(top, [edit.name for edit in plan.edits])
                plan.edits = [edit for edit in plan.edits if edit.changes and (edit.name in unseen or not edit.after)]
                if plan.edits:
                    carry_out(plan, home)
                    changed.add(top)
    return len(changed)


if __name__ == "__main__" and (main := registered_root(".", sys.argv[1])):
    _in_each_worktree(plan_connect, Path(main), _in_need(Path(main)), Path(sys.argv[1]))
