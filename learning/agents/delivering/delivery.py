"""Put each active rule before each connected agent exactly once. Needs no database, so a workstation can call it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.agents.adapters import HARNESS, HOOKED, USUAL
from learning.agents.adapters.base import Agent
from learning.agents.connected import HOOK_FILES, connected_agents, uses_harness_pack
from learning.agents.delivering.blocks import with_block, without_block, without_others_blocks
from learning.agents.delivering.instructions import block_lines
from learning.agents.delivering.listing import Item, listed, take_fitting, without_room
from learning.agents.delivering.loading import ENTRY_FILES, RULE_FILES, glance, loaded_files, loaded_text
from learning.agents.delivering.ownership import Ownership, owner_names
from learning.agents.limits import RULE_FILE_BYTES
from learning.agents.local.local_files import read_briefing, write_briefing
from learning.agents.local.names import write_names
from learning.agents.local.spool import revokes_waiting
from learning.agents.user_files import Edit, apply_edits, edit_of
from learning.engine.facts import ACTIVE, PERSONAL, KnownRule
from learning.guards.wording import briefing_entry
from learning.profiles.schema import Profile
from learning.workspace.markdown import as_text
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words

_FRONT_MATTER = {agent.project.rules: agent.rules_front_matter for agent in HOOKED.values()}


@dataclass(frozen=True)
class Delivered:
    left_out: list[str] = field(default_factory=list)  # ids of rules that some agent has no room for
    problems: list[Words] = field(default_factory=list)  # files left untouched; the start hook carries their rules
    lingering: list[Words] = field(default_factory=list)  # files from which an agent still loads a stopped rule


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
    former: Sequence[KnownRule] = (),
    promoted: Sequence[Item] = (),
    names: Mapping[str, list[str]] | None = None,
    week: Mapping[str, list[list[float]]] | None = None,
) -> Delivered:
    """`summaries` (by an id, oldest first) are each shown once; `answers` are those to the phrases that only look.

    `former` are rules as they once read. `promoted` are the project's own lines, for an agent that does not load them.
    """
    agents, before = connected_agents(root), read_briefing(str(root))
    items = items_of(root, profile, rules, agents)
    lines = {*(item["line"] for item in (*items, *before.get("rules", ()))), *map(line_of, former)}
    ownership = Ownership(root, owner_names(root, data_home()), lines, before.get("carriers", ()))
    edits, problems = block_edits(root, agents, items, ownership=ownership, tuning=tuning, language=profile.language)
    apply_edits(root, edits)
    items += promoted
    revoked = revokes_waiting(str(root))
    briefing = {
        "language": profile.language,
        "harness": harness_runs(root, profile, agents),
        "targets_are_branches": profile.session_as_target,
        "owner": ownership.names,
        "lines": sorted({*map(line_of, (*rules, *former))}),
        "carriers": carriers(root, agents, ownership),
        "broad_trades": profile.broad_trades,
        "rules": items,
        "guards": [briefing_entry(**one, language=profile.language) for one in guards if one["rule"] not in revoked],
        "stopped": sorted(stopped),
        "tuning": tuning and list(tuning),
        "summaries": [[key, text] for key, text in (summaries or {}).items()],
        "answers": dict(answers or {}),
        "week": dict(week or {}),
    }
    write_names(str(root), dict(names or {}))
    write_briefing(str(root), briefing)
    left_out: set[str] = set()
    for agent in HOOK_FILES.keys() & agents:
        left_out |= without_room(items, agent=agent, loaded=loaded_text(agent, root), language=profile.language)
    return Delivered(sorted(left_out), problems, _lingering(ownership, stopped))


def _lingering(ownership: Ownership, stopped: Collection[str]) -> list[Words]:
    found = []
    for name in (*ENTRY_FILES, *RULE_FILES.values()) if stopped else ():
        text = without_others_blocks(glance(ownership.root / name), ownership.of(name))
        if codes := ", ".join(sorted(code for code in stopped if f"[{code}]" in text)):
            found.append(
                Words(
                    "{name} still holds {codes}, so an agent can still load it; delete that line by hand",
                    name=name,
                    codes=codes,
                )
            )
    return found


def line_of(rule: KnownRule) -> str:
    return f"- {as_text(rule.text)} [{as_text(rule.id)}]"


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
        item_of(rule, profile.language) for rule in sorted(active, key=lambda rule: (rule.status != "adopted", rule.id))
    ]


def item_of(rule: KnownRule, language: str) -> Item:
    target = rule.place.name if rule.place.layer == "target" else ""
    item = Item(id=rule.id, line=line_of(rule), heading=_heading(rule).in_language(language), target=target)
    if rule.place.layer == PERSONAL:
        item["by_hook"] = True
    return item


def _heading(rule: KnownRule) -> Words:
    name = as_text(rule.place.name)
    if rule.place.layer == PERSONAL:
        return Words("In all of the user's projects")
    if rule.place.layer == "global":
        return Words("In every task")
    if rule.place.layer == "overlay":
        return Words("In {name} tasks", name=name)
    return Words("On {name} only", name=name)


def carriers(root: Path, agents: Collection[str], ownership: Ownership) -> list[str]:
    """The files that get our block, so that no agent loads two. The start hook serves one that is left with none."""
    loaded = {name: loaded_files(name, root) for name in HOOKED if agents}
    chosen: list[str] = []

    def loads_one(name: str) -> bool:
        return any((root / file).resolve() in loaded[name] for file in chosen)

    def may_write(file: str) -> bool:
        return not ownership or ownership.may_write(file)

    def shared_file(agent: Agent) -> str:
        return agent.loads(root)[0]

    # The harness needs its block before whichever agent runs it, connected or not.
    by_harness = HARNESS.name in agents
    for name, agent in HOOKED.items():
        file = "" if agent.project.rules else shared_file(agent)
        if file and ((name in agents and (by_harness or may_write(file))) or (by_harness and (root / file).is_file())):
            chosen.append(file)
    if by_harness and not loads_one(USUAL.name) and ((root / shared_file(USUAL)).is_file() or not chosen):
        chosen.append(shared_file(USUAL))
    for name, file in RULE_FILES.items():
        readers = [other for other in HOOKED if other in agents and (root / file).resolve() in loaded[other]]
        if name in agents and not any(map(loads_one, readers)) and may_write(file):
            chosen.append(file)
    return chosen


def block_edits(
    root: Path,
    agents: Collection[str],
    items: Sequence[Item],
    *,
    tuning: Sequence[str] | None,
    language: str,
    ownership: Ownership,
) -> tuple[list[Edit], list[Words]]:
    general = [item for item in items if not item["target"] and not item.get("by_hook")]
    inert_tuning = tuning and [as_text(line.removeprefix("- ")) for line in tuning]

    def filled(name: str, text: str | None) -> str:
        owner = ownership.of(name)

        def holding(some: list[Item]) -> str:
            lines = block_lines(
                listed(some, language), tuning=inert_tuning, harness=HARNESS.name in agents, language=language
            )
            return with_block((_FRONT_MATTER.get(name) or None) if text is None else text, lines, owner)

        readers = [agent for agent in HOOKED.values() if name in agent.loads(root)]
        room = min((agent.most_loaded_bytes or RULE_FILE_BYTES for agent in readers), default=RULE_FILE_BYTES)
        return holding(take_fitting(general, lambda some: len(holding(some).encode()) <= room)[0])

    def emptied(name: str, text: str | None) -> str | None:
        theirs = without_block(text or "", ownership.of(name))
        return None if theirs and theirs == _FRONT_MATTER.get(name) else theirs

    changes = {(root / name).resolve(): (name, filled) for name in carriers(root, agents, ownership)}
    stale = [name for name in (*ENTRY_FILES, *RULE_FILES.values()) if ownership.holds_ours(name)]
    edits, problems = [], []
    for name, change in ({(root / name).resolve(): (name, emptied) for name in stale} | changes).values():
        try:
            edits.append(edit_of(root, name, change))
        except Refused as refusal:
            problems.append(refusal.words)
    return edits, problems
