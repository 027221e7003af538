"""Connecting an agent once for all folders, in the user's own settings, and keeping its file of personal rules."""

import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from learning.agents.adapters import HOOKED
from learning.agents.connecting import settings_files as files
from learning.agents.connecting.installation import Change, merging, parting
from learning.agents.connecting.throwaway import require_lasting_installation
from learning.agents.delivering.blocks import BEGIN, with_block, without_block
from learning.agents.delivering.listing import Item, listed
from learning.agents.delivering.loading import glance, user_level_file
from learning.agents.local.user_level import USER_LEVEL, read_user_level
from learning.agents.user_files import Edit, apply_edits, edit_of
from learning.workspace.faults import noting
from learning.workspace.safe_files import read_text, write_atomic
from smlearn_base.errors import Refused
from smlearn_base.leftovers import drafts_swept
from smlearn_base.words import Words

_TITLE = "## SM Learn: personal rules"


@dataclass
class UserPlan:
    """Its edits name files by their whole paths."""

    agent: str
    under: list[str] | None  # None disconnects
    edits: list[Edit]
    originals: dict[str, str | None]


def plan_user_connect(agent: str, home: Path, under: Path | None) -> UserPlan:
    """Refused, with nothing written, if a settings file cannot be merged."""
    require_lasting_installation()
    if under and not under.is_dir():
        raise Refused("{under} is not a folder", under=under)
    originals, known = _originals(home), read_user_level(home)["agents"].get(agent, [])
    edits = [_edit(path, merging(originals, add, remove)) for path, add, remove in _settings_of(agent, home)]
    return UserPlan(agent, sorted({*known, *([str(under)] if under else [])}), edits, originals)


def plan_user_disconnect(agent: str, home: Path) -> UserPlan:
    originals = _originals(home)
    edits = [_edit(path, parting(originals, add, remove)) for path, add, remove in _settings_of(agent, home)]
    return UserPlan(agent, None, [*edits, *_rule_file_edits(agent, [])], originals)


def user_carry_out(plan: UserPlan, home: Path) -> None:
    (home / "connections").mkdir(mode=0o700, parents=True, exist_ok=True)
    kept = home / "connections/user.json"
    with drafts_swept(home, [kept, *(Path(edit.name) for edit in plan.edits)]):
        write_atomic(kept, json.dumps(plan.originals))
        _apply(plan.edits)
    with _state(home) as state:
        state["agents"].pop(plan.agent, None)
        state["agents"] |= {} if plan.under is None else {plan.agent: plan.under}


def personal_deliver(home: Path, items: list[Item], everywhere: Collection[str]) -> list[Words]:
    """Only the rules that hold `everywhere` go into files; the start hook brings the others. Returns faults."""
    faults: list[Words] = []
    with _state(home) as state:
        state["rules"] = items
        for agent in state["agents"]:
            with noting(faults, user_level_file(agent)):
                _apply(_rule_file_edits(agent, [item for item in items if item["id"] in everywhere]))
    return faults


@contextmanager
def _state(home: Path) -> Iterator[dict]:
    with FileLock(home / "locks/user-level.lock"):
        state = read_user_level(home)
        yield state
        write_atomic(home / USER_LEVEL, json.dumps(state, ensure_ascii=False))


def _settings_of(agent: str, home: Path) -> list[tuple[str, Change, Change]]:
    if agent not in HOOKED:
        raise Refused("{agent} is connected in its workspace, not at user level", agent=agent)
    places = HOOKED[agent].user_files()
    return [
        (places.hooks, lambda settings: files.add_hooks(settings, agent, home, user=True), files.remove_hooks),
        (
            places.mcp,
            lambda settings: files.add_server(settings, agent, home),
            lambda settings: files.remove_server(settings, agent),
        ),
    ]


def _rule_file_edits(agent: str, items: list[Item]) -> list[Edit]:
    path, front_matter = user_level_file(agent), HOOKED[agent].rules_front_matter
    if not path or not (items or BEGIN in glance(Path(path))):
        return []

    def changed(_name: str, text: str | None) -> str | None:
        if items:
            return with_block((front_matter or None) if text is None else text, [_TITLE, *listed(items, "en")[1:]])
        theirs = without_block(text or "")
        return None if theirs and theirs == front_matter else theirs

    return [_edit(path, changed)]


def _edit(path: str, change: Callable[[str, str | None], str | None]) -> Edit:
    """People keep these files as links into a repository of their dotfiles, so a link is followed anywhere."""
    real = Path(os.path.realpath(path))
    try:
        edit = edit_of(real.parent, real.name, lambda _name, text: change(path, text))
    except Refused as refusal:
        raise Refused("{parent}/{words}", parent=real.parent, words=refusal.words) from refusal
    return replace(edit, name=str(real))


def _apply(edits: list[Edit]) -> None:
    for edit in edits:
        path = Path(edit.name)
        apply_edits(path.parent, [replace(edit, name=path.name)])
        if edit.changes and edit.after is None:
            with suppress(OSError):  # it holds files of theirs
                path.parent.rmdir()


def _originals(home: Path) -> dict[str, str | None]:
    return json.loads(read_text(home / "connections/user.json") or "{}")
