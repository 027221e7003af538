"""Writing a server's rules into a workstation's files."""

import shutil
from collections.abc import Collection
from pathlib import Path

from learning import clock
from learning.agents.delivering.delivery import deliver
from learning.engine.facts import Place
from learning.guards.validation import valid_guard
from learning.profiles import load_profile
from learning.workspace.faults import noting
from learning.workspace.layout import HARNESS_OVERLAYS, Layout
from learning.workspace.render import rule_file
from learning.workspace.rule_lines import rule_texts
from learning.workspace.safe_files import inside, read_text, write_atomic
from learning.workspace.trial_log import NEW_LOG, TRIAL_LOG
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.team.protocol import Briefing


def rules_write(root: Path, briefing: Briefing, *, written_before: Collection[str]) -> list[Words]:
    """The user's own lines stay. Returns the faults of files that could not be written; the others are."""
    profile = load_profile(briefing.profile)
    layout = Layout(profile, root)
    rules = [rule.known() for rule in briefing.rules]
    ours = {*written_before, *briefing.stopped, *(rule.id for rule in rules)}
    wanted = layout.files([Place("global"), *(rule.place for rule in rules)])
    taken = {path.casefold() for path in wanted}
    faults = []
    for path in [*wanted, *(path for path in layout.present() if path.casefold() not in taken)]:
        try:
            file, places = layout.file(path), wanted.get(path, [])
            existing = read_text(file)
            if places or ours & rule_texts(existing).keys():
                if path.startswith(HARNESS_OVERLAYS):
                    keep_from_git(root, HARNESS_OVERLAYS)
                place = places[0] if places else layout.place_at(path)
                write_atomic(file, rule_file(profile, place, [r for r in rules if r.place in places], existing, ours))
        except (Refused, OSError) as error:
            faults.append(Words("{path} was not written: {error}", path=path, error=error))
    if not (log := inside(root, TRIAL_LOG)).exists():
        write_atomic(log, "\n".join([*NEW_LOG[profile.language], ""]))
    spoken = briefing.model_dump(mode="json", include={"tuning", "summaries", "answers", "names", "week"})
    guards = []
    for shared in briefing.guards:
        with noting(faults, shared.rule):  # a later release's server may know more fields
            guards.append(shared.model_dump() | {"guard": valid_guard(shared.guard)})
    return faults + deliver(root, profile, rules, stopped=briefing.stopped, guards=guards, **spoken).problems


def rules_set_aside(root: Path, profile_name: str) -> set[str]:
    """Copy the rule files that the folder has from before it was linked, and return their rules' ids."""
    layout = Layout(load_profile(profile_name), root)
    ids: set[str] = set()
    for path in layout.present():
        if found := rule_texts(read_text(layout.file(path))):
            copy = inside(root, f".learning/backup/before-link-{clock.now():%Y%m%d-%H%M%S}/{path.lstrip('./')}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(layout.file(path), copy)
            ids.update(found)
    return ids


def keep_from_git(root: Path, folder: str) -> None:
    if not (file := inside(root, f"{folder}/.gitignore")).exists():
        write_atomic(file, "*\n")
