"""The first reading of a folder that has been used before. Every step can be repeated after a crash."""

import shutil
from contextlib import suppress
from pathlib import Path

from learning import clock
from learning.capture.redact import redact
from learning.engine.facts import Candidate
from learning.models import Intent, Workspace
from learning.services.files.hand_edits import edits_take_in
from learning.services.files.ledger import ledger_pass_over, ledger_read
from learning.services.files.takeover_trust import came_with_clone, untrusted_propose
from learning.services.files.trial_log import trial_log_read
from learning.services.files.workspace_files import BACKUPS, Renders, back_up
from learning.services.storing.transactions import locked
from learning.workspace.entries import ADOPTED, read_record
from learning.workspace.event_fields import MOST_NAME_CHARACTERS
from learning.workspace.faults import noting
from learning.workspace.learn_state import STATE, read_state
from learning.workspace.ledger import ledger_files
from learning.workspace.render import rule_file
from learning.workspace.rule_lines import rule_texts
from learning.workspace.safe_files import inside, read_text
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_base.errors import Refused
from smlearn_base.moments import read_moment
from smlearn_base.text import storable
from smlearn_base.words import Words

PENDING = "takeover_pending"  # an option, set until the takeover has finished
_HOOK_FOLDERS = (".learning/spool", ".learning/agents")


def folder_take_over(workspace: Workspace) -> list[Words]:
    """Call it under `files_locked`."""
    notes: list[Words] = []
    for folder in _HOOK_FOLDERS:
        with noting(notes, folder):
            _drop_if_cloned(workspace, folder)
    marks = {mark.path: mark for mark in workspace.read_marks.all()}
    for path in ledger_files(Path(workspace.root)):
        with noting(notes, path):
            if Path(workspace.root, path).exists() and came_with_clone(workspace, path):
                ledger_pass_over(workspace, path)
                notes += [_not_read(path)] if Path(workspace.root, path).stat().st_size else []
            else:
                notes += ledger_read(workspace, path, marks, historical=True)
    with suppress(Refused, OSError):  # reading it for its counters gives the warning
        if not came_with_clone(workspace, STATE):
            _state_adopt(workspace)
    renders = Renders(workspace)
    notes += edits_take_in(workspace, renders).warnings
    with noting(notes, TRIAL_LOG):
        notes += trial_log_read(workspace, marks, historical=True)
    for path in renders.layout.present():
        with noting(notes, path):
            notes += _rule_file_adopt(workspace, renders, path)
    with locked(workspace):
        workspace.options.pop(PENDING, None)
        workspace.save(update_fields=["options"])
    return notes


def _drop_if_cloned(workspace: Workspace, folder: str) -> None:
    """What hooks keep there is taken for what the person typed, which a clone must not be able to supply."""
    if came_with_clone(workspace, folder):
        shutil.rmtree(inside(workspace.root, folder))


def _state_adopt(workspace: Workspace) -> None:
    state = read_state(read_text(inside(workspace.root, STATE)))
    phrases = [redact(storable(phrase))[:MOST_NAME_CHARACTERS] for phrase in state["vocab"] if isinstance(phrase, str)]
    back_up(workspace, STATE)
    with locked(workspace):
        known = (Intent(workspace=workspace, phrase=phrase, announced=True) for phrase in phrases if phrase.strip())
        Intent.objects.bulk_create(known, ignore_conflicts=True)
        if last := workspace.events.filter(key=storable(str(state["cursor"]))).first():
            carried = [storable(key) for key in state["carryover"] if isinstance(key, str)][:900]
            workspace.events.filter(pk__lte=last.pk).exclude(key__in=carried).update(processed=True)
            waiting = workspace.events.filter(processed=False).values("session")
            workspace.sessions.exclude(key__in=waiting).update(counted=True)
            workspace.cursor = last.key
        with suppress(Refused):
            workspace.last_round_at = min(read_moment(str(state["last_learn"])).astimezone(), clock.now())
        workspace.save(update_fields=["cursor", "last_round_at"])


def _rule_file_adopt(workspace: Workspace, renders: Renders, path: str) -> list[Words]:
    """Report the lines that no entry accounts for, and remember the file as the one to render over."""
    text = read_text(renders.layout.file(path))
    tagged = rule_texts(text)
    if not tagged:
        return []
    recorded = {entry.id: entry.rule for entry in read_record(renders.last(ADOPTED)).entries}
    place = renders.layout.place_at(path)
    cloned = came_with_clone(workspace, path)
    notes = []
    back_up(workspace, path)
    with locked(workspace):
        for code, wordings in tagged.items():
            if code in recorded:
                notes += [] if recorded[code] in wordings or cloned else [_worded_otherwise(path, code)]
            elif cloned:
                kind = "preference" if place.layer == "global" else "question"
                homes = (place.name,) if place.layer == "overlay" else ()
                notes += untrusted_propose(workspace, code, Candidate(redact(wordings[0]), kind, place, homes), path)
            else:
                notes.append(
                    Words(
                        "{path}: {code} has no entry in adopted-rules.md; its line is kept but is not a rule",
                        path=path,
                        code=code,
                    )
                )
        if cloned and place.layer != "target":  # agents load these files, so nothing undecided may stay
            renders.write(path, _without_rules(workspace, renders, path, text), found=text)
        else:
            renders.settle(path, text)
    return notes


def _without_rules(workspace: Workspace, renders: Renders, path: str, text: str) -> str:
    return rule_file(workspace.profile, renders.layout.place_at(path), [], text, rule_texts(text))


def _worded_otherwise(path: str, code: str) -> Words:
    return Words(
        "{path}: {code} is worded otherwise in adopted-rules.md, which wins; the file as it was is in {backups}",
        path=path,
        code=code,
        backups=BACKUPS,
    )


def _not_read(path: str) -> Words:
    return Words(
        "{path} is tracked by git, so its events may be someone else's; `smlearn import {path}` reads them", path=path
    )
