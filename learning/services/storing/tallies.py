"""What guards counted in each session, and the signals that this gives their rules."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from django.db.models import Sum

from learning import clock
from learning.guards.backtest import backtest
from learning.models import Guard, GuardTally, Session, Workspace
from learning.selectors.actions import acted_sessions
from learning.selectors.guards import guards_in_force
from learning.selectors.personal import sessions_of
from learning.services.storing.signals import signal_record, was_given
from smlearn_base.errors import Refused


def tallies_report(session: Session, counted: Mapping[str, Sequence[int]], at: datetime) -> None:
    """What the tool hooks counted since the session began, by guard. Called inside a change."""
    for guard in guards_in_force(session.workspace).filter(key__in=counted):
        if not guard.rule or guard.rule.person in ("", session.person):
            occasions, breaches, caught = counted[guard.key]
            tally = GuardTally(occasions=max(occasions, breaches + caught), breaches=breaches, caught=caught)
            tally.session, tally.at, tally.hooked = session.key, at, True
            _keep(guard, tally, session)


def tallies_count(
    workspace: Workspace, guards: Iterable[Guard] | None = None, sessions: Collection[str] | None = None
) -> None:
    """Count from the stored actions where no tool hook did. Called inside a change."""
    guards = [guard for guard in (guards_in_force(workspace) if guards is None else guards) if guard.level != "off"]
    if not guards:
        return
    hooked = set(GuardTally.objects.filter(guard__in=guards, hooked=True).values_list("guard", "session"))
    for actions in acted_sessions(workspace, sessions):
        key, at = actions[0].session, datetime.fromtimestamp(actions[0].at, UTC)
        session = sessions_of(workspace).filter(key=key).first()
        for guard in guards:
            if (guard.pk, key) not in hooked and (found := backtest(guard.definition, [actions])).occasions:
                _keep(
                    guard, GuardTally(session=key, at=at, occasions=found.occasions, breaches=found.breaches), session
                )


def _keep(guard: Guard, tally: GuardTally, session: Session | None) -> None:
    tally.guard, tally.live = guard, _ran_under(guard, session, hooked=tally.hooked)
    changing = ["occasions", "breaches", "caught", "hooked", "live"]
    GuardTally.objects.bulk_create(
        [tally], update_conflicts=True, unique_fields=["guard", "session"], update_fields=changing
    )
    if guard.rule and tally.live and tally.occasions:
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
