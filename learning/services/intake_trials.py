"""Rows of trial-log.md become signals."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from datetime import datetime, time, timedelta
from pathlib import Path

from learning import clock
from learning.capture.redact import redact
from learning.errors import Refused
from learning.models import ReadMark, Rule, Signal, Workspace
from learning.services.changes import locked
from learning.services.intake_ledger import bad_row_words, shortened
from learning.words import Words
from learning.workspace.event_fields import storable
from learning.workspace.ledger import BadRow
from learning.workspace.safe_files import inside, read_text, stamp
from learning.workspace.trial_log import TRIAL_LOG, TrialRow, read_trial_log

SOURCE = "trial-log"


def trial_log_read(workspace: Workspace, marks: Mapping[str, ReadMark], *, historical: bool = False) -> list[Words]:
    """The mark lists the rows that were read, so reformatting the table counts none of them again."""
    now = stamp(Path(workspace.root, TRIAL_LOG))
    seen, *digests = (marks[TRIAL_LOG].fingerprint if TRIAL_LOG in marks else "").split(" ")
    if now in (seen, ""):
        return []
    log = read_trial_log(read_text(inside(workspace.root, TRIAL_LOG)))
    read = set(digests)
    bad = {hashlib.sha256(row.text.encode()).hexdigest()[:12]: row for row in log.bad}
    faults = [row for digest, row in bad.items() if digest not in read]
    nth: Counter[tuple[object, ...]] = Counter()
    with locked(workspace):
        rules = {rule.code: rule for rule in workspace.rules.all()}
        for row in log.rows:
            nth[task := (row.rule, row.day, row.skill, row.target)] += 1
            if row.digest in read or (row.satisfied is None and not row.recurrence and not row.ignored):
                continue
            try:
                if row.rule not in rules:
                    raise Refused(f"there is no rule {row.rule}", f"没有规则 {row.rule}")
                session = _session(workspace, row, nth[task], historical=historical)
                (_signal_restore if historical else _signal_add)(rules[row.rule], row, session)
            except Refused as refusal:
                faults.append(BadRow(row.number, refusal.words, ""))
        fingerprint = " ".join([now, *sorted(read | set(bad) | {row.digest for row in log.rows})])
        ReadMark.objects.update_or_create(workspace=workspace, path=TRIAL_LOG, defaults={"fingerprint": fingerprint})
    return shortened([bad_row_words(TRIAL_LOG, row) for row in faults])


def _session(workspace: Workspace, row: TrialRow, nth: int, *, historical: bool) -> str:
    """A row names no session. It gets that of an event of the same task, so both tell of one recurrence, not two."""
    morning = datetime.combine(row.day, time.min).astimezone()
    that_day = workspace.events.filter(at__range=(morning, morning + timedelta(hours=25)), day=row.day)
    events = that_day.filter(historical=historical).order_by("at", "pk")
    skill = workspace.profile.skill_name(row.skill)
    same_task = [
        (session, mrule)
        for session, mrule, ran, home, target in events.values_list("session", "mrule", "skill", "home", "target")
        if (not row.skill or skill in (ran, home)) and _ticker(row.target) in ("", _ticker(target))
    ]
    # A session whose event names the rule had a recurrence, so it suits a row that has one and no other.
    naming = {session for session, mrule in same_task if mrule == row.rule}
    sessions = sorted(dict.fromkeys(s for s, _ in same_task), key=lambda s: (s in naming) != row.recurrence)
    logged = Signal.objects.filter(rule__workspace=workspace, rule__code=row.rule, session__in=sessions)
    taken = set(logged.exclude(satisfied=None).values_list("session", flat=True)) if nth > 1 else set()
    free = [session for session in sessions if session not in taken]
    return free[0] if free else f"{SOURCE}:{row.day}:{row.digest}"


def _ticker(target: str) -> str:
    return target.partition("_")[0].casefold()


def _moment(row: TrialRow) -> datetime:
    return min(datetime.combine(row.day, time(23, 59)).astimezone(), clock.now())


def _note(row: TrialRow) -> str:
    return redact(storable(row.note))[:500]


def _signal_add(rule: Rule, row: TrialRow, session: str) -> None:
    from learning.services.signals import signal_record

    if rule.is_active:
        signals = {"satisfied": row.satisfied, "recurrence": row.recurrence, "ignored": row.ignored}
        with locked(rule.workspace):
            signal_record(rule, session=session, source=SOURCE, at=_moment(row), note=_note(row), **signals)


def _signal_restore(rule: Rule, row: TrialRow, session: str) -> None:
    """A row found at takeover tells of a real use, although its session counts as history."""
    at = _moment(row)
    began = rule.phase_started_at.astimezone().date()
    current = row.day > began or (row.day == began and rule.status not in ("adopted", "extended"))
    values = {"at": at, "phase": rule.phase if current else rule.phase - 1, "source": SOURCE, "note": _note(row)}
    values |= {"satisfied": row.satisfied, "recurrence": row.recurrence, "ignored": row.ignored}
    Signal.objects.update_or_create(rule=rule, session=session, defaults=values)
    if row.satisfied is not None and (rule.last_used_at is None or rule.last_used_at < at):
        rule.last_used_at = at
        rule.save(update_fields=["last_used_at"])
