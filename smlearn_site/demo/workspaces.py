"""The real engine, run on a shipped ledger in three stretches, with simulated sessions trying its rules in between."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from learning import clock
from learning.engine.facts import ON_TRIAL
from learning.models import Rule, Workspace
from learning.profiles import load_profile
from learning.services.changes import changing
from learning.services.deciding.rules import rule_confirm
from learning.services.listening.spool import spool_apply
from learning.services.running.replay import replay
from learning.services.running.workspaces import workspace_register
from learning.services.storing.signals import signal_record
from learning.workspace.event_fields import iso_text
from learning.workspace.ledger import read_event_file
from monitor.services import demo_fill
from smlearn_base.words import Words
from smlearn_site.demo.claims import claims_simulate
from smlearn_site.demo.guards import guarded_sessions, is_guarded
from smlearn_site.demo.instructions import instructions_simulate
from smlearn_site.demo.judge import RecordedJudge

SHIPPED = Path(__file__).parent
STRETCH_ENDS = (timedelta(days=34), timedelta(days=16))  # before the last event
SESSIONS_APART = timedelta(minutes=40)


@dataclass(frozen=True)
class Demo:
    name: str
    ledger: str
    profile: str


DEMOS = (
    Demo("Demo: web app", "engineer", "coding"),
    Demo(Words("Demo: equity research").in_language("zh"), "analyst", "investor"),
)


def demos_make(folder: Path, tell: Callable[[Words], None]) -> None:
    for demo in DEMOS:
        tell(Words("Learning “{name}” from a shipped history…", name=demo.name))
        workspace = demo_make(demo, folder / demo.ledger)
        if workspace.profile.escalates:
            claims_simulate(workspace)
            instructions_simulate(workspace)
    demo_fill()


def demo_make(demo: Demo, folder: Path) -> Workspace:
    events = _ending_today(read_event_file(SHIPPED / f"{demo.ledger}.jsonl", load_profile(demo.profile)).events)
    judge = RecordedJudge(SHIPPED / f"{demo.ledger}.answers.json")
    first, last = _moment(events[0]), _moment(events[-1])
    folder.mkdir(parents=True)
    with clock.pinned(first):
        workspace = workspace_register(folder, profile_name=demo.profile).workspace
    workspace.name, workspace.demo = demo.name, True
    workspace.save(update_fields=["name", "demo"])

    bounds = [first - timedelta(minutes=1), *(last - before for before in STRETCH_ENDS), last]
    for number, (start, end) in enumerate(pairwise(bounds)):
        stretch = [event for event in events if start < _moment(event) <= end]
        replay(workspace, stretch, [], judge=judge)
        workspace.rules.update(delivered_at=None)  # the simulated sessions were given each rule as it was learned
        trials = list(workspace.rules.filter(status__in=ON_TRIAL).order_by("in_force_at", "code"))
        unguarded = [rule for rule in trials if not is_guarded(rule)]
        with clock.pinned(_moment(stretch[-1])), changing(workspace):
            if end == last:  # all but the latest "are you using this?" have been answered
                for rule in list(workspace.rules.filter(status="adopted", low_confidence=True).order_by("code"))[:-2]:
                    rule_confirm(rule, using=True, actor="simulated person")
            for position, rule in enumerate(trials):
                if not (rule in unguarded or rule.guards.filter(level="remind").exists()):
                    guarded_sessions(rule)
                elif end == last:
                    _use(rule, times=1 + position % 3, wanted=True)
                elif number == 0 and rule == unguarded[1]:
                    _use(rule, times=workspace.profile.thresholds.fail_ignored, wanted=False)
                elif position < len(trials) - 1:
                    _use(rule, times=workspace.profile.thresholds.trial_uses, wanted=True)
    return workspace


def _use(rule: Rule, *, times: int, wanted: bool) -> None:
    """Simulated sessions, the latest just now, which the next stretch's rounds settle."""
    for earlier in reversed(range(times)):
        at = max(clock.now() - earlier * SESSIONS_APART, rule.in_force_at)
        session = f"simulated-{clock.now():%m%d}-{earlier + 1}"
        start = {"kind": "start", "at": at.timestamp(), "session": session, "given": [rule.code]}
        spool_apply(rule.workspace, [start, start | {"kind": "end"}])
        signal_record(
            rule, session=session, source="agent", satisfied=True, ignored=not wanted, at=at, note="simulated"
        )


def _ending_today(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Moved by whole days, so that every gate counts the same days. No event lies in the future."""
    now = clock.now()
    events = sorted(events, key=_moment)
    days = now.date() - _moment(events[-1]).date()
    moved = (
        min(datetime.fromisoformat(event["ts"]) + days, now.replace(tzinfo=None, microsecond=0)) for event in events
    )
    return [event | {"ts": iso_text(moment)} for event, moment in zip(events, moved, strict=True)]


def _moment(event: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(event["ts"]).astimezone()
