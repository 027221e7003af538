"""Rules and vetoes that someone else recorded in the files: an earlier database, or the pack's inline round."""

from datetime import datetime
from pathlib import Path

from learning import clock
from learning.capture.redact import redact
from learning.engine.facts import Candidate
from learning.errors import Refused
from learning.models import Event, Intent, Rule, Veto, Workspace
from learning.services.changes import LEARNER, history_add
from learning.services.hand_edits import EDITOR, text_edit
from learning.services.workspace_files import BACKUPS, Renders, back_up
from learning.words import Words
from learning.workspace.entries import Entry, read_record
from learning.workspace.entry_meaning import KNOWN_KEYS, VETOES, Meaning, meaning_of
from learning.workspace.git_files import is_tracked
from learning.workspace.markdown import one_line

TRUSTED = "trust_tracked"  # the option that `init --trust` sets
_PHRASE_CHARACTERS = 120


def came_with_clone(workspace: Workspace, path: str) -> bool:
    return not workspace.options.get(TRUSTED) and is_tracked(Path(workspace.root), path)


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
                intake.kept(Words(f"{entry.id}, since {refusal}", f"{entry.id}（{refusal.words.zh}）"))
    rendered = {entry.id: entry.rule for old in earlier for entry in old.entries}
    standing = {entry.id for entry in record.entries if entry.rule == rendered.get(entry.id)}
    later = [pair for pair in understood if not intake.take(*pair, rendered=rendered, standing=standing)]
    for entry, meaning in later:  # last, so that a new id takes none that an entry further down has
        intake.add(entry, meaning, intake.new_code(meaning))
    if loose := [line for line in record.loose if not any(line in old.loose for old in earlier)]:
        beginning = redact(loose[0])[:40]
        intake.kept(Words(f"{len(loose)} line(s) from {beginning!r} on", f"自 {beginning!r} 起的 {len(loose)} 行"))
    return intake.warnings


def untrusted_propose(workspace: Workspace, code: str, candidate: Candidate, path: str) -> list[Words]:
    """A rule in a file that git tracks may be a stranger's, so the person decides."""
    from learning.engine.constraints import violated
    from learning.services.records import proposal_open

    if violated(workspace.profile, candidate.text):
        return [
            Words(f"{path}: {code} opposes a hard constraint and is left out", f"{path}：{code} 违反硬约束，未导入")
        ]
    if workspace.proposals.filter(imported__id=code, text=candidate.text).exists():
        return []
    reason = Words(
        f"It came as {code} in {path}, which git tracks, so it may be someone else's.",
        f"来自受 git 跟踪的 {path}（{code}），可能出自他人。",
    )
    proposal = proposal_open(workspace, "suggestion", candidate=candidate, reason=reason)
    proposal.imported = {"id": code}
    proposal.save(update_fields=["imported"])
    return [
        Words(
            f"{path} is tracked by git, so {code} awaits your decision as {proposal.code}",
            f"{path} 受 git 跟踪，{code} 已转为提案 {proposal.code}",
        )
    ]


class _Intake:
    def __init__(self, workspace: Workspace, path: str, *, untrusted: bool) -> None:
        self.workspace, self.path, self.untrusted = workspace, path, untrusted
        self.warnings: list[Words] = []
        self.reason = Words(f"Found in {path}.", f"自 {path} 导入。")

    def kept(self, what: Words) -> None:
        self.warnings.append(
            Words(f"{self.path}: kept but not understood: {what.en}", f"{self.path}：未能理解，已原样保留：{what.zh}")
        )

    def take(self, entry: Entry, meaning: Meaning, *, rendered: dict[str, str], standing: set[str]) -> bool:
        """False when the entry's id belongs to something else."""
        records = self.workspace.vetoes if meaning.status in VETOES else self.workspace.rules
        text = redact(meaning.text)
        holder = records.filter(code=meaning.id).last()
        if holder and (one_line(holder.text) == text or rendered.get(meaning.id) == meaning.text):
            self._follow(holder, meaning)
        elif records.filter(imported__id=meaning.id, text=text).exists():
            return True
        elif holder and meaning.id in rendered and meaning.id not in standing and _same_evidence(holder, meaning):
            if isinstance(holder, Rule) and holder.is_active and not self.untrusted:
                self.warnings += text_edit(self.workspace, holder, text, self.path)
        elif holder or self.workspace.proposals.filter(code=meaning.id).exclude(text=text).exists():
            return False
        else:
            self.add(entry, meaning, meaning.id)
        return True

    def new_code(self, meaning: Meaning) -> str:
        from learning.services.records import next_code

        code = next_code(self.workspace, meaning.id[0], (meaning.started or clock.now()).date())
        if not self.untrusted:
            self.warnings.append(
                Words(
                    f"{self.path}: {meaning.id} was taken, so it is now {code}", f"{meaning.id} 编号冲突，已改为 {code}"
                )
            )
        return code

    def add(self, entry: Entry, meaning: Meaning, code: str) -> None:
        from learning.engine.constraints import violated

        if self.untrusted:
            self._add_untrusted(meaning)
            return
        evidence = list(self.workspace.events.filter(key__in=meaning.events[:900]))
        shared = {
            "workspace": self.workspace,
            "code": code,
            "text": redact(meaning.text),
            "intent": self._intent(entry, meaning, evidence),
            "imported": _imported(entry, meaning, evidence) | ({"id": meaning.id} if code != meaning.id else {}),
        }
        if unknown := ", ".join([*(key for key in entry.fields if key not in KNOWN_KEYS), *entry.loose])[:80]:
            self.kept(Words(f"in {code}, {redact(unknown)}", f"{code} 中的 {redact(unknown)}"))
        when = _not_after_now(meaning.decided or meaning.started)
        if meaning.status in VETOES:
            said = redact(entry.text("reason"))
            self._veto(shared, evidence, kind=meaning.status, reason=Words(said, said), at=when)
        elif meaning.is_active and (constraint := violated(self.workspace.profile, meaning.text)):
            why = Words(f"It opposes a hard constraint: {constraint.text}", f"违反硬约束：{constraint.text}")
            self._veto(shared, evidence, kind="blocked", reason=why, at=clock.now())
            self.warnings.append(Words(f"{code} is blocked. {why.en}", f"{code} 已拦截。{why.zh}"))
        else:
            rule = Rule.objects.create(**shared, **_rule_fields(entry, meaning, evidence))
            rule.evidence.set(evidence)
            after = {"status": rule.status, "text": rule.text}
            history_add(self.workspace, "imported", actor=LEARNER, reason=self.reason, rule=rule, after=after)
            if rule.retire_reason == "user-revoked" and not meaning.details.veto_lifted:
                self._veto(
                    shared | {"rule": rule, "imported": {}}, evidence, kind="revoked", reason=self.reason, at=when
                )

    def _add_untrusted(self, meaning: Meaning) -> None:
        if meaning.is_active:
            kind = _kind(meaning, [])
            candidate = Candidate(redact(meaning.text), kind, meaning.place, meaning.homes)
            self.warnings += untrusted_propose(self.workspace, meaning.id, candidate, self.path)
        else:
            self.warnings.append(
                Words(
                    f"{self.path} is tracked by git, so {meaning.id} ({meaning.status}) stays in {BACKUPS} only",
                    f"{self.path} 受 git 跟踪，{meaning.id}（{meaning.status}）仅保留在 {BACKUPS} 中",
                )
            )

    def _veto(
        self, shared: dict[str, object], evidence: list[Event], *, kind: str, reason: Words, at: datetime
    ) -> None:
        veto = Veto.objects.create(**shared, kind=kind, reason=reason.as_json(), created_at=at)
        veto.evidence.set(evidence)
        if kind != "revoked":
            history_add(self.workspace, "imported", actor=LEARNER, reason=self.reason, after={"veto": veto.code})

    def _follow(self, record: Rule | Veto, meaning: Meaning) -> None:
        """An entry can stop a rule. It cannot start one again or pass its trial: those go through the checks."""
        from learning.services.rules import rule_revoke

        if not isinstance(record, Rule) or not record.is_active or meaning.is_active or self.untrusted:
            return
        if meaning.decided and meaning.decided < record.in_force_at:
            return  # an old copy of the file, from before the rule was restored
        if meaning.retire_reason == "user-revoked":
            rule_revoke(record, actor=EDITOR, reason=self.reason)
            return
        before = {"status": record.status}
        record.status, record.retire_reason, record.decided_at = meaning.status, meaning.retire_reason, clock.now()
        record.save(update_fields=["status", "retire_reason", "decided_at"])
        change = {"before": before, "after": {"status": record.status}}
        history_add(self.workspace, record.status, actor=EDITOR, reason=self.reason, rule=record, **change)

    def _intent(self, entry: Entry, meaning: Meaning, evidence: list[Event]) -> Intent | None:
        """An entry that names no intent gets a provisional one; its evidence ties it to a group all the same."""
        labelled = next((event.intent for event in evidence if event.intent_id), None)
        phrase = redact(meaning.intent or entry.text("norm") or meaning.text[:_PHRASE_CHARACTERS])
        if not phrase or (labelled and not meaning.intent):
            return labelled
        defaults = {"provisional": meaning.details.provisional or not meaning.intent, "announced": True}
        return Intent.objects.get_or_create(workspace=self.workspace, phrase=phrase[:400], defaults=defaults)[0]


def _same_evidence(record: Rule | Veto, meaning: Meaning) -> bool:
    return not meaning.events or not record.evidence.exists() or record.evidence.filter(key__in=meaning.events).exists()


def _imported(entry: Entry, meaning: Meaning, evidence: list[Event]) -> dict[str, object]:
    found = {event.key for event in evidence}
    extras = {
        "scope": entry.text("scope"),
        "checked_norms": entry.text("checked_norms"),
        "source_events": [key for key in meaning.events if key not in found],
        "raw": [] if evidence else [redact(words) for words in entry.fields.get("raw", [])],
    }
    if meaning.status in VETOES:
        extras |= {"homes": list(meaning.homes), "norm": redact(entry.text("norm"))}
    return {key: value for key, value in extras.items() if value}


def _kind(meaning: Meaning, evidence: list[Event]) -> str:
    if meaning.details.rule_kind or meaning.text.startswith("降权"):
        return meaning.details.rule_kind or "de-emphasis"
    types = {event.type for event in evidence}
    if types:
        return "preference" if "correction" in types else "de-emphasis" if types == {"redirect"} else "question"
    return "preference" if meaning.place.layer == "global" else "question"


def _rule_fields(entry: Entry, meaning: Meaning, evidence: list[Event]) -> dict[str, object]:
    details = meaning.details
    started = _not_after_now(meaning.started)
    decided = _not_after_now(meaning.decided or started) if meaning.decided or not meaning.is_active else None
    past_first_trial = meaning.status in ("adopted", "extended")
    digest = entry.text("checked_norms")
    return details.model_dump(include={"section", "conditions", "contradicts", "rewritten", "restore_offered"}) | {
        "status": meaning.status,
        "retire_reason": meaning.retire_reason,
        "auto": meaning.auto,
        "rule_kind": _kind(meaning, evidence),
        "layer": meaning.place.layer,
        "place_name": meaning.place.name,
        "homes": list(meaning.homes),
        "norm": redact(entry.text("norm")),
        "mentor": details.mentor or (bool(evidence) and all(event.src == "mentor" for event in evidence)),
        "support": details.support or len(meaning.events),
        "checked_norms": digest if len(digest) == 64 and digest.isalnum() else "",
        "low_confidence": "low-confidence" in f"{entry.text('confidence')} {entry.text('status')}",
        "failed_once": details.failed_once or meaning.status == "extended",
        "created_at": details.created_at or started,
        "in_force_at": started,
        "decided_at": decided,
        "phase": 2 if past_first_trial else 1,
        "phase_started_at": details.phase_started_at or (decided if past_first_trial and decided else started),
    }


def _not_after_now(moment: datetime | None) -> datetime:
    return min(moment or clock.now(), clock.now())
