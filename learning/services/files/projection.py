"""The one function that writes a workspace's files from the database."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.db.models import Count

from learning.agents.delivering.loading import ENTRY_FILES, RULE_FILES
from learning.agents.local.local_files import BRIEFING
from learning.engine.facts import Place
from learning.models import Workspace
from learning.models.prepared import prepared, reread
from learning.selectors.facts import known_rule
from learning.services.files.delivery import rules_deliver
from learning.services.files.entry_files import record_file
from learning.services.files.hand_edits import edits_take_in
from learning.services.files.learn_state import state_export
from learning.services.files.workspace_files import EDITION, Renders, back_up, files_locked, folder_present
from learning.services.storing.placements import placements_update
from learning.workspace.entries import ADOPTED, REJECTED, read_record
from learning.workspace.entry_meaning import understood
from learning.workspace.faults import noting
from learning.workspace.git_files import may_be_committed
from learning.workspace.layout import HARNESS_OVERLAYS
from learning.workspace.learn_state import STATE
from learning.workspace.ledger import LEDGER
from learning.workspace.markdown import one_line
from learning.workspace.marker import MARKER
from learning.workspace.render import rule_file, stamped
from learning.workspace.rule_lines import rule_texts
from learning.workspace.safe_files import append_lines, inside, read_text, remove_temporaries, write_atomic
from learning.workspace.trial_log import NEW_LOG, TRIAL_LOG, closed_row, read_trial_log
from smlearn_base.errors import Refused
from smlearn_base.words import Words

_TRIES = 3


def files_render(workspace: Workspace, *, overwrite: bool = False) -> None:
    """A file that cannot be written is named in `render_error`, and the others are still written.

    A file that cannot be read may hold the user's lines, so only `overwrite` replaces it, after a backup.
    """
    if not folder_present(workspace):
        return
    with files_locked(workspace):
        placements_update(workspace)
        _mark_unfinished(workspace)
        for _ in range(_TRIES):
            render = _Render(workspace, overwrite)
            render.everything()
            if not render.overtaken:
                break
        else:
            render.faults.append(Words("the files keep changing while they are rendered"))
        with noting(render.faults, "the agents' files"):
            render.faults += rules_deliver(workspace).lingering
        workspace.render_error = "; ".join(dict.fromkeys(fault.en for fault in render.faults))
        if not render.faults:
            workspace.rendered_revision = render.revision
        workspace.save(update_fields=["render_error", "rendered_revision"])


def files_catch_up(workspace: Workspace) -> None:
    """Render only if the database is ahead of the files."""
    if not workspace.has_files:
        return
    reread(workspace)
    placements_update(workspace)
    if workspace.render_error or workspace.rendered_revision < workspace.revision:
        files_render(workspace)


def _mark_unfinished(workspace: Workspace) -> None:
    """So that the next command renders again if this process dies, and clears the temporaries that it left."""
    unfinished_before = not Workspace.objects.filter(pk=workspace.pk, rendered_revision__gt=0).update(
        rendered_revision=0
    )
    if unfinished_before:
        for name in (*ENTRY_FILES, *RULE_FILES.values(), MARKER):
            with suppress(Refused, OSError):
                remove_temporaries(inside(workspace.root, name))
        with suppress(Refused, OSError):
            for temporary in inside(workspace.root, f".learning/{BRIEFING[0]}").glob("*.tmp"):
                temporary.unlink(missing_ok=True)


def marker_write(workspace: Workspace) -> None:
    marker = {"id": workspace.uid, "profile": workspace.profile_name, "language": workspace.profile.language}
    write_atomic(inside(workspace.root, MARKER), json.dumps(marker) + "\n")


def ignore_in_git(root: Path | str, folder: str) -> None:
    """Whatever the file holds already stays."""
    file = inside(root, f"{folder}/.gitignore")
    if b"*" not in (file.read_bytes().split() if file.is_file() else []):
        append_lines(file, ["*"])


def _rule_changes(workspace: Workspace) -> Iterable[int]:
    counted = Workspace.objects.filter(pk=workspace.pk).values("pk").annotate(changes=Count("history__rule"))
    return counted.values_list("changes", flat=True)


class _Render:
    def __init__(self, workspace: Workspace, overwrite: bool) -> None:
        self.workspace, self.overwrite = workspace, overwrite
        self.faults: list[Words] = []
        self.overtaken = False  # someone wrote to a file after their edits were taken in
        self.renders = Renders(workspace)
        self.found = edits_take_in(workspace, self.renders).texts
        reread(workspace)
        self.revision = workspace.revision
        self.layout = self.renders.layout
        self.rules = prepared(lambda its: its.rules.order_by("code"), workspace)

    def everything(self) -> None:
        with noting(self.faults, ".learning"):
            ignore_in_git(self.workspace.root, ".learning")
            marker_write(self.workspace)
            if not (ledger := self.layout.file(LEDGER)).exists():
                ledger.touch()
        self._rule_files()
        for path in (ADOPTED, REJECTED):
            with noting(self.faults, path):
                self._record(path)
        with noting(self.faults, EDITION):
            self._edition()
        with noting(self.faults, TRIAL_LOG):
            self._trial_log()
        with noting(self.faults, STATE):
            state_export(self.workspace, self.renders, overwrite=self.overwrite)

    def _rule_files(self) -> None:
        wanted = self.layout.files([Place("global"), *(rule.place for rule in self.rules)])
        recorded = understood(read_record(self.renders.last(ADOPTED)).entries, self.layout)
        withdrawn = {entry.id for entry in recorded} - {rule.code for rule in self.rules}  # blocked, or proposals now
        others = [*self.renders.paths, *(self.layout.present() if withdrawn else [])]
        taken = {path.casefold() for path in (*wanted, ADOPTED, REJECTED, STATE, EDITION)}
        for path in [*wanted, *(path for path in dict.fromkeys(others) if path.casefold() not in taken)]:
            with noting(self.faults, path):
                self._rule_file(path, wanted.get(path, []), withdrawn)

    def _rule_file(self, path: str, places: list[Place], withdrawn: set[str]) -> None:
        here = [rule for rule in self.rules if rule.place in places]
        active = [known_rule(rule) for rule in here if rule.is_active]
        place = places[0] if places else self.layout.place_at(path)
        if not active and place.layer != "global" and not self._worth_keeping(path, places):
            self.renders.forget(path)
            return
        found, existing = self._read(path)
        # A tagged line is ours if its rule lives here or says the same; in a shared file it may be a colleague's.
        texts = rule_texts(existing)
        known = withdrawn | {code for rule in here for code in (rule.code, rule.imported.get("id"))}
        known |= {rule.code for rule in self.rules if one_line(rule.text) in texts.get(rule.code, ())}
        if path.startswith(f"{HARNESS_OVERLAYS}/"):
            ignore_in_git(self.workspace.root, HARNESS_OVERLAYS)
        profile = self.layout.profile
        self._write(path, stamped(rule_file(profile, place, active, existing, known), profile, place, active), found)

    def _worth_keeping(self, path: str, places: list[Place]) -> bool:
        """A file without rules is kept up, but brings back no target's folder that the user removed."""
        try:
            file = self.layout.file(path)
        except Refused:
            return False
        if file.exists() or not places or not self.renders.last(path):
            return file.exists()
        return file.parent.exists() or places[0].layer == "overlay" or path.startswith(".learning/")

    def _record(self, path: str) -> None:
        found, existing = self._read(path)
        quote = not may_be_committed(Path(self.workspace.root), path)
        self._write(path, record_file(self.workspace, self.layout, path, existing, quote=quote), found)

    def _edition(self) -> None:
        """How often rules have changed, in a form that sorts as text."""
        (changes,) = prepared(_rule_changes, self.workspace)
        self.renders.write(EDITION, f"{changes:012}\n", found=self.found.get(EDITION))

    def _trial_log(self) -> None:
        file = self.layout.file(TRIAL_LOG)
        if not file.is_file() or not file.stat().st_size:
            append_lines(file, NEW_LOG[self.layout.profile.language])
        revoked = [
            (rule.decided_at.astimezone().date(), rule.code)
            for rule in self.rules
            if rule.retire_reason == "user-revoked" and rule.decided_at
        ]
        closed = {(row.day, row.rule) for row in read_trial_log(read_text(file)).rows if row.closes} if revoked else ()
        if missing := [closed_row(*closing) for closing in sorted(revoked) if closing not in closed]:
            append_lines(file, missing)

    def _read(self, path: str) -> tuple[str | None, str]:
        """What the file held when its edits were taken in, and the text to render over."""
        try:
            found = self.found[path] if path in self.found else read_text(self.layout.file(path))
        except Refused:
            if not self.overwrite:
                raise
            back_up(self.workspace, path)
            return None, self.renders.last(path)
        return found, found if found.strip("\0 \t\r\n") else self.renders.last(path)

    def _write(self, path: str, text: str, found: str | None) -> None:
        self.overtaken |= not self.renders.write(path, text, found=found)
