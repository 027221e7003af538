"""Put each active rule before each connected agent exactly once. Needs no database, so a workstation can call it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.agents.adapters import HARNESS, HOOKED, USUAL
from learning.agents.adapters.base import Agent
from learning.agents.connected import HOOK_FILES, connected_agents, uses_harness_pack
from learning.agents.delivering.blocks import BEGIN, with_block, without_block
from learning.agents.delivering.instructions import block_lines
from learning.agents.delivering.listing import Item, listed, take_fitting, without_room
from learning.agents.delivering.loading import ENTRY_FILES, RULE_FILES, glance, loaded_files, loaded_text
from learning.agents.limits import RULE_FILE_BYTES
from learning.agents.local.local_files import read_briefing, write_briefing
from learning.agents.local.spool import revokes_waiting
from learning.agents.user_files import Edit, apply_edits, edit_of
from learning.engine.facts import ACTIVE, KnownRule
from learning.errors import Refused
from learning.guards.wording import briefing_entry
from learning.profiles.schema import Profile
from learning.words import Words
from learning.workspace.markdown import as_text

_FRONT_MATTER = {agent.project.rules: agent.rules_front_matter for agent in HOOKED.values()}


@dataclass(frozen=True)
class Delivered:
    left_out: list[str] = field(default_factory=list)  # ids of rules that some agent has no room for
    problems: list[Words] = field(default_factory=list)  # files left untouched; the start hook carries their rules


def deliver(
    root: Path,
    profile: Profile,
    rules: Sequence[KnownRule],
    *,
    stopped: Collection[str] = (),
    tuning: Sequence[str] | None = (),
    summaries: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    guards: Sequence[Mapping[str, Any]] = (),
) -> Delivered:
    """`summaries` (by an id, oldest first) are each shown once; `answers` are those to the phrases that only look."""
    agents = connected_agents(root)
    items = items_of(root, profile, rules, agents)
    before = read_briefing(str(root)).get("carriers", ())
    edits, problems = block_edits(root, agents, items, carried_before=before, tuning=tuning, language=profile.language)
    apply_edits(root, edits)
    revoked = revokes_waiting(str(root))
    briefing = {
        "language": profile.language,
        "harness": harness_runs(root, profile, agents),
        "targets_are_branches": profile.session_as_target,
        "carriers": carriers(root, agents),
        "broad_trades": profile.broad_trades,
        "rules": items,
        "guards": [briefing_entry(**one, language=profile.language) for one in guards if one["rule"] not in revoked],
        "stopped": sorted(stopped),
        "tuning": tuning and list(tuning),
        "summaries": [[key, text] for key, text in (summaries or {}).items()],
        "answers": dict(answers or {}),
    }
    write_briefing(str(root), briefing)
    left_out: set[str] = set()
    for agent in HOOK_FILES.keys() & agents:
        left_out |= without_room(items, agent=agent, loaded=loaded_text(agent, root), language=profile.language)
    return Delivered(sorted(left_out), problems)


def harness_runs(root: Path, profile: Profile, agents: Collection[str]) -> bool:
    """The pack's preamble then loads the rules and its postamble records the events, so we do neither."""
    return profile.layout == "harness" and (HARNESS.name in agents or uses_harness_pack(root))


def items_of(root: Path, profile: Profile, rules: Sequence[KnownRule], agents: Collection[str]) -> list[Item]:
    """In the order in which they get room: the proven before those on trial, then the older."""
    if harness_runs(root, profile, agents):
        return []
    revoked = revokes_waiting(str(root))
    active = [rule for rule in rules if rule.status in ACTIVE and rule.id not in revoked]
    return [
        Item(
            id=rule.id,
            line=f"- {as_text(rule.text)} [{as_text(rule.id)}]",
            heading=_heading(rule).in_language(profile.language),
            target=rule.place.name if rule.place.layer == "target" else "",
        )
        for rule in sorted(active, key=lambda rule: (rule.status != "adopted", rule.id))
    ]


def _heading(rule: KnownRule) -> Words:
    name = as_text(rule.place.name)
    if rule.place.layer == "global":
        return Words("In every task", "所有任务")
    if rule.place.layer == "overlay":
        return Words(f"In {name} tasks", f"{name} 任务")
    return Words(f"On {name} only", f"仅限 {name}")


def carriers(root: Path, agents: Collection[str]) -> list[str]:
    """The files that get our block, so that no agent loads two. The start hook serves one that is left with none."""
    loaded = {name: loaded_files(name, root) for name in HOOKED}
    chosen: list[str] = []

    def loads_one(name: str) -> bool:
        return any((root / file).resolve() in loaded[name] for file in chosen)

    def shared_file(agent: Agent) -> str:
        return agent.loads(root)[0]

    # The harness needs its block before whichever agent runs it, connected or not.
    by_harness = HARNESS.name in agents
    for name, agent in HOOKED.items():
        if not agent.project.rules and (name in agents or (by_harness and (root / shared_file(agent)).is_file())):
            chosen.append(shared_file(agent))
    if by_harness and not loads_one(USUAL.name) and ((root / shared_file(USUAL)).is_file() or not chosen):
        chosen.append(shared_file(USUAL))
    for name, file in RULE_FILES.items():
        readers = [other for other in HOOKED if other in agents and (root / file).resolve() in loaded[other]]
        if name in agents and not any(map(loads_one, readers)):
            chosen.append(file)
    return chosen


def block_edits(
    root: Path,
    agents: Collection[str],
    items: Sequence[Item],
    *,
    carried_before: Collection[str],
    tuning: Sequence[str] | None,
    language: str,
) -> tuple[list[Edit], list[Words]]:
    general = [item for item in items if not item["target"]]
    inert_tuning = tuning and [as_text(line.removeprefix("- ")) for line in tuning]

    def filled(name: str, text: str | None) -> str:
        def holding(some: list[Item]) -> str:
            lines = block_lines(
                listed(some, language), tuning=inert_tuning, harness=HARNESS.name in agents, language=language
            )
            return with_block((_FRONT_MATTER.get(name) or None) if text is None else text, lines)

        readers = [agent for agent in HOOKED.values() if name in agent.loads(root)]
        room = min((agent.most_loaded_bytes or RULE_FILE_BYTES for agent in readers), default=RULE_FILE_BYTES)
        return holding(take_fitting(general, lambda some: len(holding(some).encode()) <= room)[0])

    def emptied(name: str, text: str | None) -> str | None:
        theirs = without_block(text or "")
        return None if theirs and theirs == _FRONT_MATTER.get(name) else theirs

    changes = {(root / name).resolve(): (name, filled) for name in carriers(root, agents)}
    # A block in any other entry file came with a colleague's commit, and is theirs.
    ours = [*(name for name in ENTRY_FILES if name in carried_before), *RULE_FILES.values()]
    stale = [name for name in ours if BEGIN in glance(root / name)]
    edits, problems = [], []
    for name, change in ({(root / name).resolve(): (name, emptied) for name in stale} | changes).values():
        try:
            edits.append(edit_of(root, name, change))
        except Refused as refusal:
            problems.append(refusal.words)
    return edits, problems
