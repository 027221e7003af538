"""Rows of trial-log.md become signals."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from django.db.models import Q, QuerySet

from learning import clock
from learning.capture.redact import redact
from learning.models import ReadMark, Rule, Signal, Workspace
from learning.models.prepared import prepared
from learning.selectors.trials import current_signals
from learning.services.files.ledger import bad_row_words, mark_save, shortened
from learning.services.storing.signals import signal_record
from learning.services.storing.transactions import locked
from learning.workspace.ledger import BadRow
from learning.workspace.safe_files import inside, read_text, stamp
from learning.workspace.trial_log import TRIAL_LOG, TrialRow, read_trial_log
from smlearn_base.errors import Refused
from smlearn_base.text import storable
from smlearn_base.words import Words

SOURCE = "trial-log"
_NO_SESSION = f"{SOURCE}|"  # begins the stand-in for a session that no event tells of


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
    nth: Counter[_Task] = Counter()
    with locked(workspace, shows_in_files=bool(log.rows)):
        rules = {rule.code: rule for rule in workspace.rules.all()}
        for row in log.rows:
            nth[task := _task(workspace, row)] += 1
            if row.digest in read or (row.satisfied is None and not row.recurrence and not row.ignored):
                continue
            try:
                if row.rule not in rules:
                    raise Refused("there is no rule {rule}", rule=row.rule)
                session = _session(workspace, task, row, nth=nth[task], historical=historical)
                (_signal_restore if historical else _signal_add)(rules[row.rule], row, session)
            except Refused as refusal:
                faults.append(BadRow(row.number, refusal.words, ""))
        fingerprint = " ".join([now, *sorted(read | set(bad) | {row.digest for row in log.rows})])
        mark_save(ReadMark(workspace=workspace, path=TRIAL_LOG), fingerprint)
    return shortened([bad_row_words(TRIAL_LOG, row) for row in faults])


def trial_signals_rehome(workspace: Workspace) -> None:
    """A complaint that was logged before the event that it tells of moves to that event's session."""
    for signal in prepared(_homeless_complaints, workspace):
        _, day, skill, ticker, _ = signal.session.split("|")
        task = _Task(signal.rule.code, date.fromisoformat(day), skill, ticker)
        taken = set(signal.rule.signals.values_list("session", flat=True))
        if free := [key for key in _sessions(workspace, task, signal.recurrence, historical=False) if key not in taken]:
            with locked(workspace):
                if not signal.rule.signals.filter(session=free[0]).exists():
                    Signal.objects.filter(pk=signal.pk).update(session=free[0])


def _homeless_complaints(workspace: Workspace) -> QuerySet[Signal]:
    complaints = current_signals(workspace).filter(Q(recurrence=True) | Q(ignored=True))
    return complaints.filter(session__startswith=_NO_SESSION).select_related("rule")


class _Task(NamedTuple):
    rule: str
    day: date
    skill: str
    ticker: str


def _task(workspace: Workspace, row: TrialRow) -> _Task:
    names = (workspace.profile.skill_name(row.skill) if row.skill else "", _ticker(row.target))
    return _Task(row.rule, row.day, *(storable(name).replace("|", "")[:100] for name in names))


def _session(workspace: Workspace, task: _Task, row: TrialRow, *, nth: int, historical: bool) -> str:
    """A row names no session. It gets that of an event of the same task, so both tell of one recurrence, not two."""
    sessions = _sessions(workspace, task, row.recurrence, historical=historical)
    if nth > 1:  # a second row for such a task is a second session
        logged = Signal.objects.filter(rule__workspace=workspace, rule__code=row.rule, session__in=sessions)
        taken = set(logged.exclude(satisfied=None).values_list("session", flat=True))
        sessions = [session for session in sessions if session not in taken]
    return sessions[0] if sessions else f"{_NO_SESSION}{task.day}|{task.skill}|{task.ticker}|{nth}"


def _sessions(workspace: Workspace, task: _Task, recurrence: bool, *, historical: bool) -> list[str]:
    morning = datetime.combine(task.day, time.min).astimezone()
    that_day = workspace.events.filter(at__range=(morning, morning + timedelta(hours=25)), day=task.day)
    events = that_day.filter(historical=historical).order_by("at", "pk")
    same_task = [
        (session, mrule)
        for session, mrule, skill, home, target in events.values_list("session", "mrule", "skill", "home", "target")
        if task.skill in ("", skill, home) and task.ticker in ("", _ticker(target))
    ]
    # A session whose event names the rule had a recurrence, so it suits a row that has one and no other.
    naming = {session for session, mrule in same_task if mrule == task.rule}
    return sorted(dict.fromkeys(session for session, _ in same_task), key=lambda key: (key in naming) != recurrence)


def _ticker(target: str) -> str:
    return target.partition("_")[0].casefold()


def _moment(row: TrialRow) -> datetime:
    return min(datetime.combine(row.day, time(23, 59)).astimezone(), clock.now())


def _note(row: TrialRow) -> str:
    return redact(storable(row.note))[:500]


def _signal_add(rule: Rule, row: TrialRow, session: str) -> None:
    if rule.is_active:
        signal_record(
            rule,
            session=session,
            source=SOURCE,
            satisfied=row.satisfied,
            recurrence=row.recurrence,
            ignored=row.ignored,
            at=_moment(row),
            note=_note(row),
        )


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
