"""Trial signals: one row for each rule and session, whoever reports it."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from learning import clock
from learning.capture.redact import redact
from learning.engine.facts import Evidence
from learning.models import Rule, Session, Signal
from learning.selectors.personal import sessions_of
from learning.services.storing.transactions import locked
from learning.workspace.event_fields import MOST_NAME_CHARACTERS
from smlearn_base.errors import Refused

NOTE_CHARACTERS = 300


def signal_record(
    rule: Rule,
    *,
    session: str,
    source: str,
    satisfied: bool | None = None,
    recurrence: bool = False,
    ignored: bool = False,
    at: datetime | None = None,
    note: str = "",
) -> Signal:
    if not 0 < len(session.strip()) <= MOST_NAME_CHARACTERS:
        raise Refused("a signal needs a session id of at most {most} characters", most=MOST_NAME_CHARACTERS)
    workspace, at = rule.workspace, at or clock.now()
    with locked(workspace):
        rule.refresh_from_db()
        if not rule.is_active:
            raise Refused("{code} is {status} and takes no signals", code=rule.code, status=rule.status)
        known = sessions_of(workspace).filter(key=session).order_by("started_at").last()
        # A trial log gives only the day.
        too_early = at.astimezone().date() < rule.in_force_at.astimezone().date()
        if too_early or (source != "trial-log" and known and was_given(rule, known) is False):
            raise Refused("session {session} was not given {code}", session=session, code=rule.code)
        signal, _ = rule.signals.get_or_create(
            session=session, defaults={"at": at, "phase": rule.phase, "source": source}
        )
        if satisfied is not None and (signal.satisfied is None or source != "judge"):
            signal.satisfied = satisfied
        signal.recurrence |= recurrence
        signal.ignored |= ignored
        signal.note = redact(note)[:NOTE_CHARACTERS] or signal.note
        signal.save()
        if signal.satisfied is not None:
            rule.last_used_at = max(signal.at, rule.last_used_at or signal.at)
            rule.save(update_fields=["last_used_at"])
        return signal


def was_given(rule: Rule, session: Session) -> bool | None:
    """None when no hook recorded it, and nothing speaks against it."""
    if session.given is not None:
        return rule.code in session.given
    # A ledger's times are cut to the minute.
    if session.historical or session.started_at + timedelta(minutes=1) <= rule.in_force_at:
        return False
    return False if rule.person not in ("", session.person) else None


def signals_from_events(rule: Rule, events: Iterable[Evidence], *, named: bool = False) -> None:
    """Events that asked for what the rule says, or `named` it. They concern this rule and no other."""
    if clock.is_replaying():
        return
    profile, sessions = rule.workspace.profile, sessions_of(rule.workspace)
    about_latest_period = any(marker in f"{rule.norm} {rule.text}" for marker in profile.period_markers)
    for event in events:
        session = sessions.filter(key=event.session).order_by("started_at").last()
        if not session or event.src == "mentor":
            continue
        given = was_given(rule, session)
        if given is None:
            given = named or (profile.layout == "harness" and _preamble_loaded(rule, event))
        scenes = rule.conditions.get("scenes")
        if not given or (scenes and event.scene and event.scene not in scenes):
            continue
        ignored = event.type == "redirect" and rule.rule_kind != "de-emphasis"
        if ignored or not about_latest_period or _output_lacked(rule, event):
            with suppress(Refused):  # one odd event must not fail its round
                signal_record(
                    rule, session=event.session, source="event", recurrence=not ignored, ignored=ignored, at=event.at
                )


def _preamble_loaded(rule: Rule, event: Evidence) -> bool:
    return rule.place_name == {"global": "", "overlay": event.skill, "target": event.target}[rule.layer]


def _output_lacked(rule: Rule, event: Evidence) -> bool:
    """Asking about a new period is no recurrence when the output already had it."""
    signal = rule.signals.filter(session=event.session).first()
    if signal and signal.satisfied is not None:
        return not signal.satisfied
    return event.type == "correction" or event.disp in ("partial", "deferred", "revised")
