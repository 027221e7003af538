"""Each page's time with 100,000 events against 1,000.

Both workspaces hold two years of history, 30 rules and 10 proposals. Sessions, rounds, intents, history rows and
each rule's evidence grow with the events. Each size has a database and a process of its own.
"""

import json
import os
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

SIZES = (1_000, 100_000)
TARGET = 2.0
RUNS = 15
DAYS = 730
RULES, PROPOSALS, WATCHED = 30, 10, 40
EVENTS_A_SESSION, EVENTS_A_ROUND, EVENTS_AN_INTENT = 5, 15, 20
SKILLS = ("implement", "debug", "review", "test", "commit", "docs")


def measure() -> list[tuple[str, float, float | None]]:
    small, large = map(_seconds_in_own_process, SIZES)
    return [(f"{page}: 100,000 events against 1,000", large[page] / small[page], TARGET) for page in small]


def _seconds_in_own_process(size: int) -> dict[str, float]:
    with TemporaryDirectory() as home:
        environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        environment |= {"SMLEARN_HOME": home, "DJANGO_SETTINGS_MODULE": "smlearn_site.settings"}
        command = [sys.executable, "-m", "benchmarks.pages", str(size)]
        root = Path(__file__).resolve().parents[1]
        return json.loads(subprocess.run(command, cwd=root, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def _filled(size: int) -> Any:
    from learning import clock
    from learning.models import Event, History, Intent, Proposal, Round, Rule, Session, Workspace

    workspace = Workspace.objects.create(name="benchmark")
    now = clock.now()

    def create(model: Any, count: int, fields: Any) -> list[Any]:
        return model.objects.bulk_create(model(workspace=workspace, **fields(n)) for n in range(count))

    def moment(event: int) -> Any:
        return now - timedelta(days=DAYS * (1 - event / size))

    def group(n: int) -> dict[str, Any]:
        watched = {"waiting_for": "events", "watched_events": [f"e{size - 1 - n}"], "rank": n}
        return {"phrase": f"intent {n}"} | (watched if RULES <= n < RULES + WATCHED else {})

    def event(n: int) -> dict[str, Any]:
        # Every other event is evidence of a rule.
        intent = intents[n // 2 % RULES if n % 2 else RULES + n // 2 % (len(intents) - RULES)]
        when = {"at": moment(n), "day": moment(n).date(), "ts": moment(n).isoformat()}
        where = {"session": f"s{n // EVENTS_A_SESSION}", "target": f"branch-{n // 50}", "home": "test"}
        what = {"type": "correction", "raw": f"Please mind the {intent.phrase} this time too", "intent": intent}
        return {"key": f"e{n}", "processed": True, "round": rounds[n // EVENTS_A_ROUND], **when, **where, **what}

    def worded(letter: str, n: int) -> dict[str, Any]:
        place = {"layer": "overlay", "place_name": SKILLS[n % len(SKILLS)], "created_at": now - timedelta(days=30 + n)}
        return {"code": f"{letter}-2000-01-01-{n:02}", "text": f"Mind the intent {n}.", "intent": intents[n], **place}

    audit = {"events": {"count": EVENTS_A_ROUND, "ids": [], "sessions": [], "targets": []}}
    done = {"trigger": "due", "status": "done", "audit": audit}
    rounds = create(Round, size // EVENTS_A_ROUND + 1, lambda n: {"number": n + 1, **done})
    intents = create(Intent, RULES + WATCHED + size // EVENTS_AN_INTENT, group)
    starts = [moment(first) for first in range(0, size, EVENTS_A_SESSION)]
    create(Session, len(starts), lambda n: {"key": f"s{n}", "started_at": starts[n], "counted": True})
    events = create(Event, size, event)
    rules = create(Rule, RULES, lambda n: worded("L", n) | {"status": "adopted"})
    for n, rule in enumerate(rules):
        rule.evidence.add(*events[2 * n + 1 :: 2 * RULES])
    for n, proposal in enumerate(create(Proposal, PROPOSALS, lambda n: worded("P", n) | {"kind": "suggestion"})):
        proposal.evidence.add(*events[2 * n :: 200])
    create(History, len(rounds), lambda n: {"action": "confirmed", "actor": "person", "rule": rules[n % RULES]})
    return workspace


def _seconds(size: int) -> dict[str, float]:
    from smlearn_site.boot import boot

    boot()
    from django.test import Client

    from smlearn_site.signin import local_user

    workspace = _filled(size)
    base, rule = f"/w/{workspace.uid}/", workspace.rules.earliest("pk")
    lists = "changes rules proposals watch vetoes events teach backtest rounds health settings"
    paths = {"overview": base} | {name: f"{base}{name}/" for name in lists.split()}
    paths |= {
        "one rule": f"{base}rules/{rule.code}/",
        "one rule's events": f"{base}events/?rule={rule.code}",
        "one session's events": f"{base}events/?session=s7",
        "one proposal": f"{base}proposals/{workspace.proposals.earliest('pk').code}/",
        "one group": f"{base}watch/{workspace.intents.exclude(waiting_for='').earliest('pk').pk}/",
        "one round": f"{base}rounds/{workspace.rounds.latest('pk').pk}/",
        "events, searched for a common word": f"{base}events/?q=mind",
        "events, searched for a word that none has": f"{base}events/?q=zebra",
        "admin, events": "/admin/learning/event/",
        "admin, history": "/admin/learning/history/",
        "admin, one rule": f"/admin/learning/rule/{rule.pk}/change/",
    }
    client = Client(headers={"Host": "localhost"})
    client.force_login(local_user())

    def seconds(path: str) -> float:
        start = time.process_time()
        assert client.get(path).status_code == 200, path
        return time.process_time() - start

    return {name: min(seconds(path) for _ in range(RUNS)) for name, path in paths.items()}


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(_seconds(int(sys.argv[1]))))
    else:
        for what, ratio, _target in measure():
            print(f"{ratio:5.2f}  {what}")
