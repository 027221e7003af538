"""Rules and vetoes that someone else recorded in the files: an earlier database, or the pack's inline round."""

from learning import clock
from learning.capture.redact import redact, secrets_masked
from learning.engine.facts import Candidate
from learning.models import Rule, Veto, Workspace
from learning.services.files.takeover_entries import MOST_EVIDENCE, entry_import, kind_of
from learning.services.files.takeover_trust import came_with_clone, untrusted_propose
from learning.services.files.text_edits import text_edit
from learning.services.files.workspace_files import BACKUPS, Renders, back_up
from learning.services.storing.admission import rule_veto
from learning.services.storing.transactions import EDITOR
from learning.services.storing.writes import next_code, rule_stop
from learning.workspace.entries import Entry, read_record
from learning.workspace.entry_meaning import KNOWN_KEYS, VETOES, Meaning, meaning_of
from learning.workspace.markdown import one_line
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def record_take_in(workspace: Workspace, renders: Renders, path: str, text: str) -> list[Words]:
    """Import what a record file holds beyond its last render. Call it inside `locked`."""
    back_up(workspace, path)
    record = read_record(text)
    earlier = [read_record(content) for content in renders.possible(path)]
    seen = {tuple(entry.lines) for old in earlier for entry in old.entries}
    intake = _Intake(workspace, path, untrusted=came_with_clone(workspace, path))
    understood = []
    for entry in record.entries:
        if tuple(entry.lines) not in seen:
            try:
                understood.append((entry, meaning_of(entry, renders.layout)))
            except Refused as refusal:
                intake.kept(Words("{id}, since {cause}", id=entry.id, cause=refusal))
    rendered = {entry.id: entry.rule for old in earlier for entry in old.entries}
    standing = {entry.id for entry in record.entries if entry.rule == rendered.get(entry.id)}
    later = [pair for pair in understood if not intake.take(*pair, rendered=rendered, standing=standing)]
    for entry, meaning in later:  # last, so that a new id takes none that an entry further down has
        intake.add(entry, meaning, intake.new_code(meaning))
    if loose := [line for line in record.loose if not any(line in old.loose for old in earlier)]:
        beginning = redact(loose[0])[:40]
        intake.kept(Words("{count} line(s) from {beginning!r} on", count=len(loose), beginning=beginning))
    return intake.warnings


class _Intake:
    def __init__(self, workspace: Workspace, path: str, *, untrusted: bool) -> None:
        self.workspace, self.path, self.untrusted = workspace, path, untrusted
        self.warnings: list[Words] = []
        self.reason = Words("Found in {path}.", path=path)

    def kept(self, what: Words) -> None:
        self.warnings.append(Words("{path}: kept but not understood: {what}", path=self.path, what=what))

    def take(self, entry: Entry, meaning: Meaning, *, rendered: dict[str, str], standing: set[str]) -> bool:
        """False when the entry's id belongs to something else."""
        records = self.workspace.vetoes if meaning.status in VETOES else self.workspace.rules
        text = secrets_masked(meaning.text)
        holder = records.filter(code=meaning.id).last()
        if holder and (one_line(holder.text) == text or rendered.get(meaning.id) == meaning.text):
            self._follow(holder, meaning)
        elif records.filter(imported__id=meaning.id, text=text).exists():
            return True
        elif holder and meaning.id in rendered and meaning.id not in standing and _same_evidence(holder, meaning):
            if isinstance(holder, Rule) and holder.is_active and not self.untrusted:
                self.warnings += text_edit(self.workspace, holder, meaning.text, self.path)
        elif holder or self.workspace.proposals.filter(code=meaning.id).exclude(text=text).exists():
            return False
        else:
            self.add(entry, meaning, meaning.id)
        return True

    def new_code(self, meaning: Meaning) -> str:
        code = next_code(self.workspace, meaning.id[0], (meaning.started or clock.now()).date())
        if not self.untrusted:
            self.warnings.append(
                Words("{path}: {id} was taken, so it is now {code}", path=self.path, id=meaning.id, code=code)
            )
        return code

    def add(self, entry: Entry, meaning: Meaning, code: str) -> None:
        if secrets_masked(meaning.text) != meaning.text:
            self.warnings.append(
                Words(
                    "{path}: {code} holds a key or password, which was replaced by [secret]", path=self.path, code=code
                )
            )
        if self.untrusted:
            self._add_untrusted(meaning)
            return
        self.warnings += entry_import(self.workspace, entry, meaning, code=code, source=self.reason)
        if unknown := redact(", ".join([*(key for key in entry.fields if key not in KNOWN_KEYS), *entry.loose]))[:80]:
            self.kept(Words("in {code}, {unknown}", code=code, unknown=unknown))

    def _add_untrusted(self, meaning: Meaning) -> None:
        if meaning.is_active:
            kind = kind_of(meaning, [])
            candidate = Candidate(secrets_masked(meaning.text), kind, meaning.place, meaning.homes)
            self.warnings += untrusted_propose(self.workspace, meaning.id, candidate, self.path)
        else:
            self.warnings.append(
                Words(
                    "{path} is tracked by git, so {id} ({status}) stays in {backups} only",
                    path=self.path,
                    id=meaning.id,
                    status=meaning.status,
                    backups=BACKUPS,
                )
            )

    def _follow(self, record: Rule | Veto, meaning: Meaning) -> None:
        """An entry can stop a rule. It cannot start one again or pass its trial: those go through the checks."""

        if (
            not isinstance(record, Rule)
            or not record.is_active
            or meaning.status not in ("suspended", "retired")
            or self.untrusted
        ):
            return
        if meaning.decided and meaning.decided < record.in_force_at:
            return  # an old copy of the file, from before the rule was restored
        if meaning.retire_reason == "user-revoked":
            rule_veto(record, actor=EDITOR, reason=self.reason)
            return
        why = meaning.retire_reason
        rule_stop(record, meaning.status, status=meaning.status, retire_reason=why, actor=EDITOR, reason=self.reason)


def _same_evidence(record: Rule | Veto, meaning: Meaning) -> bool:
    shared = record.evidence.filter(key__in=meaning.events[:MOST_EVIDENCE])
    return not meaning.events or not record.evidence.exists() or shared.exists()
