"""What guards counted in each session, and the signals that this gives their rules."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from django.db.models import Q, Sum

from learning import clock
from learning.guards.backtest import played
from learning.models import Guard, GuardTally, Session, Workspace
from learning.selectors.actions import acted_sessions
from learning.selectors.guards import guards_in_force
from learning.selectors.personal import sessions_of
from learning.services.storing.signals import signal_record, was_given
from smlearn_base.errors import Refused

FIGURES = ("occasions", "breaches", "caught", "twice_occasions", "twice_breaches", "twice_caught")


def tallies_report(session: Session, counted: Mapping[str, Sequence[int]], at: datetime) -> None:
    """What the tool hooks counted since the session began, by guard. Called inside a change."""
    for guard in guards_in_force(session.workspace).filter(key__in=counted):
        if not guard.rule or guard.rule.person in ("", session.person):
            tally = _tally(counted[guard.key], session.key, at, hooked=True)
            _keep(session, [(guard, _corrected(tally, -len(guard.false_alarms_in(session.key))))])


def hooked_tally_correct(guard: Guard, session: str, change: int) -> None:
    """A hook's count names no breach, so a false alarm can only be taken off it. Called inside a change."""
    if tally := guard.tallies.filter(session=session, hooked=True).first():
        tally.pk = None
        _keep(sessions_of(guard.workspace).filter(key=session).first(), [(guard, _corrected(tally, change))])


def _corrected(tally: GuardTally, change: int) -> GuardTally:
    change = max(change, -tally.breaches)
    tally.occasions, tally.breaches = tally.occasions + change, tally.breaches + change
    tally.twice_breaches = min(tally.twice_breaches, tally.breaches)
    tally.twice_occasions = min(tally.twice_occasions, tally.occasions)
    return tally


def tallies_count(
    workspace: Workspace, guards: Iterable[Guard] | None = None, sessions: Collection[str] | None = None
) -> None:
    """Count from the stored actions where no tool hook did. Called inside a change."""
    if guards is not None:  # with the others of their rules, for which an occasion counts once
        siblings = Q(pk__in=[])
        for guard in guards:
            siblings |= Q(workspace=guard.workspace_id, code=guard.code)
    counting = list(
        (guards_in_force(workspace) if guards is None else Guard.objects.filter(siblings))
        .exclude(level="off")
        .select_related("rule", "workspace")
        .order_by("pk")
    )
    if not counting:
        return
    stored = GuardTally.objects.filter(guard__in=counting).values_list("guard", "session", "hooked")
    hooked = {(guard, session): by_hook for guard, session, by_hook in stored}
    begun = {one.key: one for one in sessions_of(workspace).all()} if sessions is None else None
    for actions in acted_sessions(workspace, sessions):
        key, at = actions[0].session, datetime.fromtimestamp(actions[0].at, UTC)
        if not (unhooked := [guard for guard in counting if not hooked.get((guard.pk, key))]):
            continue
        tallies, _ = played([guard.entry_for(key) for guard in unhooked], actions)
        if emptied := [guard for guard in unhooked if guard.key not in tallies and (guard.pk, key) in hooked]:
            tallies |= {guard.key: [0, 0, 0] for guard in emptied}  # its only occasion was a false alarm
        if tallies:
            session = sessions_of(workspace).filter(key=key).first() if begun is None else begun.get(key)
            _keep(session, [(guard, _tally(tallies[guard.key], key, at)) for guard in unhooked if guard.key in tallies])


def _tally(figures: Sequence[int], session: str, at: datetime, *, hooked: bool = False) -> GuardTally:
    tally = GuardTally(**dict(zip(FIGURES, figures, strict=False)), session=session, at=at, hooked=hooked)
    tally.occasions = max(tally.occasions, tally.breaches + tally.caught)
    return tally


def _keep(session: Session | None, counted: list[tuple[Guard, GuardTally]]) -> None:
    for guard, tally in counted:
        tally.guard, tally.live = guard, _ran_under(guard, session, hooked=tally.hooked)
    GuardTally.objects.bulk_create(
        [tally for _, tally in counted],
        update_conflicts=True,
        unique_fields=["guard", "session"],
        update_fields=[*FIGURES, "hooked", "live"],
    )
    for guard, tally in counted:
        if guard.rule and tally.live and (tally.occasions or guard.false_alarms_in(tally.session)):
            of_rule = GuardTally.objects.filter(guard__rule=guard.rule, session=tally.session)
            slips = of_rule.aggregate(slips=Sum("breaches") + Sum("caught"))["slips"]
            with suppress(Refused):  # the rule has stopped meanwhile
                signal_record(guard.rule, session=tally.session, source="guard", satisfied=not slips, at=tally.at)


def _ran_under(guard: Guard, session: Session | None, *, hooked: bool) -> bool:
    if session is None or clock.is_replaying():
        return False
    if guard.rule:
        return was_given(guard.rule, session) is not False
    return hooked or (not session.historical and session.started_at >= guard.created_at)
