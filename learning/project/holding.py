"""The committed guards as they hold for this person. It needs no database, which a team's workstation lacks."""

import json
from dataclasses import dataclass

from learning.agents.checkout import checkout_top
from learning.agents.hooks.project_guards import CHOSEN, read_record
from learning.agents.local.local_files import PROJECT, put
from learning.guards.fields import LEVELS
from learning.guards.wording import LEVEL_EFFECTS, LEVEL_NAMES, in_plain_words
from learning.project.briefing import committed_guards
from learning.project.guard_file import ProjectGuard
from smlearn_base.errors import Refused
from smlearn_base.words import Words


@dataclass(frozen=True)
class HeldGuard:
    guard: ProjectGuard
    level: str  # the file's, unless the person chose another

    @property
    def words(self) -> Words:
        return in_plain_words(self.guard.definition)


def held_guards(root: str) -> tuple[list[HeldGuard], list[Words]]:
    """With the mistakes in the file."""
    if not checkout_top(root):
        return [], []
    try:
        guards, faults = committed_guards(root)
    except Refused as refusal:
        return [], [refusal.words]
    chosen = read_record(root, CHOSEN)
    return [HeldGuard(guard, chosen.get(guard.code, guard.level)) for guard in guards], faults


def level_choose(root: str, held: list[HeldGuard], code: str, level: str) -> Words:
    """It is kept beside the hooks' own files, since they read the project's guards without the database."""
    if level not in LEVELS:
        raise Refused("the level must be one of {levels}", levels=Words.listed(LEVELS))
    if not (guards := [one.guard for one in held if one.guard.code == code]):
        raise Refused("The committed .smlearn.toml has no guard {code}.", code=code)
    chosen = read_record(root, CHOSEN) | {code: level}
    if all(guard.level == level for guard in guards):
        del chosen[code]  # so that it follows the file again
    put(root, PROJECT, CHOSEN, json.dumps(chosen))
    return Words(
        "For you, the project's guard {code} is at {name}. {effect} `smlearn check` still goes by the file.",
        code=code,
        name=LEVEL_NAMES[level],
        effect=LEVEL_EFFECTS[level],
    )
