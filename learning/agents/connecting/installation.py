"""Plan what connecting or disconnecting an agent changes, then carry it out. Needs no database."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from learning.agents import adapters
from learning.agents.adapters import HARNESS
from learning.agents.checkout import checkout_top
from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.connecting import settings_files as files
from learning.agents.connecting.throwaway import require_lasting_installation
from learning.agents.delivering.delivery import block_edits
from learning.agents.delivering.loading import RULE_FILES, glance
from learning.agents.delivering.ownership import Ownership, owner_names
from learning.agents.local.local_files import read_briefing
from learning.agents.user_files import Edit, apply_edits, edit_of
from learning.workspace.git_files import is_tracked
from learning.workspace.marker import read_marker
from learning.workspace.safe_files import write_atomic
from smlearn_base.errors import Refused
from smlearn_base.leftovers import drafts_swept
from smlearn_base.words import Words

AGENTS = (*sorted(HOOK_FILES), HARNESS.name)
GIT_EXCLUDE = ".git/info/exclude"
_EXCLUDE_NOTE = "# smlearn: for this machine only"

Change = Callable[[files.Settings], None]


@dataclass
class Plan:
    root: Path
    edits: list[Edit] = field(default_factory=list)
    originals: dict[str, str | None] = field(default_factory=dict)  # settings as they were before we came
    warnings: list[Words] = field(default_factory=list)


def require_suits(root: Path, agent: str) -> None:
    adapter = adapters.AGENTS[agent]
    if adapter.profile and read_marker(root).get("profile", adapter.profile) != adapter.profile:
        raise Refused(
            "`{agent}` is for an {title} workspace, and this one has another profile", agent=agent, title=adapter.title
        )


def plan_connect(root: Path, agent: str, home: Path, *, worktree: Path | None = None, tracked: bool = False) -> Plan:
    """Refused, with nothing written, if a settings file cannot be merged. A worktree gets the settings only."""
    require_lasting_installation()
    plan = Plan(worktree or root, originals=_originals(worktree or root, home))
    for name, add, remove in _settings_of(agent, home, plan.root):
        edit = edit_of(plan.root, name, merging(plan.originals, add, remove))
        is_new_there = edit.changes and _changed(name, edit.before, remove) == edit.before
        if tracked or not is_new_there or not is_tracked(plan.root, name):
            plan.edits.append(edit)
        elif name == HOOK_FILES[agent]:
            raise Refused(left_alone(name, agent, Words("hooks")))
        else:
            plan.warnings.append(left_alone(name, agent, Words("MCP server")))
    if not worktree:
        made = [edit.name for edit in plan.edits if edit.before is None]
        _plan_git_exclude(plan, add=[*made, *filter(None, [RULE_FILES.get(agent)])])
        _plan_blocks(plan, {*connected_agents(root), agent}, home, strict=agent not in HOOK_FILES, asked=tracked)
    return plan


def left_alone(name: str, agent: str, what: Words) -> Words:
    return Words(
        "git tracks {name}, so it is left untouched, without our {what}. `smlearn connect {agent} --user` "
        "installs that for you alone, and `--tracked` changes this file",
        name=name,
        what=what,
        agent=agent,
    )


def still_to_do(root: Path, agent: str) -> Words:
    """Nobody is asked to approve a server that was not installed."""
    adapter = adapters.AGENTS[agent]
    has_server = agent in HOOK_FILES and files.SERVER in glance(root / files.MCP_FILES[agent])
    return Words.joined([adapter.still_to_do, *adapter.server_to_do]) if has_server else adapter.still_to_do


def merging(originals: dict[str, str | None], add: Change, remove: Change) -> Callable[[str, str | None], str | None]:
    def merged(name: str, text: str | None) -> str | None:
        if _changed(name, text, remove) == text:
            originals[name] = text
        return _changed(name, text, add)

    return merged


def parting(originals: dict[str, str | None], add: Change, remove: Change) -> Callable[[str, str | None], str | None]:
    def parted(name: str, text: str | None) -> str | None:
        theirs, original = _changed(name, text, remove), originals.get(name)
        if theirs == text:
            return text
        # Unless they have changed the file since, they get back its very bytes.
        untouched = _changed(name, _changed(name, original, add), remove)
        return original if files.parse_settings(name, theirs) == files.parse_settings(name, untouched) else theirs

    return parted


def plan_disconnect(root: Path, agent: str, home: Path, *, worktree: Path | None = None) -> Plan:
    plan = Plan(worktree or root, originals=_originals(worktree or root, home))
    for name, add, remove in _settings_of(agent, home, plan.root):
        plan.edits.append(edit_of(plan.root, name, parting(plan.originals, add, remove)))
    if not worktree:
        _plan_git_exclude(plan, remove=[*(edit.name for edit in plan.edits), *filter(None, [RULE_FILES.get(agent)])])
        _plan_blocks(plan, set(connected_agents(root)) - {agent}, home, strict=agent not in HOOK_FILES)
    return plan


def carry_out(plan: Plan, home: Path) -> None:
    kept = _originals_path(plan.root, home)
    kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with drafts_swept(home, [kept, *(plan.root / edit.name for edit in plan.edits)]):
        write_atomic(kept, json.dumps(plan.originals))
        apply_edits(plan.root, plan.edits)
    for edit in plan.edits:
        for folder in Path(edit.name).parents[:-1] if edit.changes and edit.after is None else ():
            with suppress(OSError):  # it holds files of theirs
                (plan.root / folder).rmdir()


def _settings_of(agent: str, home: Path, root: Path) -> list[tuple[str, Change, Change]]:
    """Each file, with how to add our part to it and how to remove it."""
    if agent not in HOOK_FILES:
        return []
    return [
        (HOOK_FILES[agent], lambda settings: files.add_hooks(settings, agent, home), files.remove_hooks),
        (
            files.MCP_FILES[agent],
            lambda settings: files.add_server(settings, agent, home, root),
            lambda settings: files.remove_server(settings, agent),
        ),
    ]


def _changed(name: str, text: str | None, change: Change) -> str | None:
    settings = files.parse_settings(name, text)
    change(settings)
    return text if settings == files.parse_settings(name, text) else files.dump_settings(name, settings, like=text)


def _originals_path(root: Path, home: Path) -> Path:
    """With the user's data, not in the workspace: settings can hold tokens, and a clone must not supply any."""
    return home / "connections" / f"{read_marker(root).get('id') or sha256(bytes(root)).hexdigest()[:32]}.json"


def _originals(root: Path, home: Path) -> dict[str, str | None]:
    path = _originals_path(root, home)
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def _plan_git_exclude(plan: Plan, *, add: list[str] | None = None, remove: list[str] | None = None) -> None:
    def changed(_name: str, text: str | None) -> str | None:
        for name in add or ():
            if f"\n/{name}\n" not in (text or ""):
                text = f"{text or ''}\n{_EXCLUDE_NOTE}\n/{name}\n"
        for name in remove or ():
            text = text and text.replace(f"\n{_EXCLUDE_NOTE}\n/{name}\n", "")
        return text

    if (plan.root / ".git").is_dir():
        try:
            plan.edits.append(edit_of(plan.root, GIT_EXCLUDE, changed))
        except Refused as refusal:
            plan.warnings.append(refusal.words)
    elif add and checkout_top(str(plan.root)):  # git's own folder is outside the workspace, where we never write
        advice = Words("these are for this machine only; have git ignore them: {names}", names=", ".join(add))
        plan.warnings.append(advice)


def _plan_blocks(plan: Plan, agents: set[str], home: Path, *, strict: bool, asked: bool = False) -> None:
    """The harness has no hook to fall back on, so there a file that cannot take the block is a refusal."""
    briefing = read_briefing(str(plan.root))
    ownership = Ownership(
        plan.root,
        owner_names(plan.root, home),
        briefing.get("lines", [item["line"] for item in briefing.get("rules", ())]),
        briefing.get("carriers", ()),
        asked,
    )
    edits, problems = block_edits(
        plan.root,
        agents,
        briefing.get("rules", []),
        ownership=ownership,
        tuning=briefing.get("tuning", []),
        language=briefing.get("language", "en"),
    )
    if problems and strict:
        raise Refused(problems[0])
    plan.edits += edits
    plan.warnings += problems
