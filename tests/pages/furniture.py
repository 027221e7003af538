"""A workspace with something on every page, made by the real services."""

from datetime import timedelta
from itertools import count

from django.urls import reverse
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from learning import clock
from learning.engine.facts import Candidate, Place
from learning.guards.actions import Action
from learning.selectors.guards import Instruction
from learning.services.changes import changing
from learning.services.deciding.guards import guard_set
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_revoke
from learning.services.running.rounds import round_run
from learning.services.storing.actions import actions_store
from learning.services.storing.events import bad_lines_store, events_store
from learning.services.storing.writes import proposal_open
from learning.workspace.event_fields import parse_event
from learning.workspace.ledger import BadRow
from smlearn_base.words import Words

CHANGELOG = "Update the changelog with each change"
CHINESE = "提交之前先运行测试"
REVOKED = "Write dates in ISO format"
WATCHED = ("Name the ticket in the branch", "Link the design document")
CHANGELOG_GUARD = {"on": "command", "commands": ["git commit"], "unless_edited": ["CHANGELOG.md"]}
_numbers = count(1)


def requests(text, times, *, home="commit", **fields):
    """The ledger lines of one request, made on each of the last days."""
    return [
        {
            "id": f"s{(number := next(_numbers))}.1",
            "ts": (clock.now() - timedelta(days=times - day)).isoformat(),
            "session": f"s{number}",
            "skill": home,
            "target": f"branch-{day}",
            "type": "correction",
            "raw": text,
            "intent": text,
            **fields,
        }
        for day in range(times)
    ]


def ask(workspace, text, times, *, person="", **fields):
    events = [parse_event(line, workspace.profile) for line in requests(text, times, **fields)]
    events_store(workspace, events, person=person)
    return [event["id"] for event in events]


def learn(workspace, text, **fields):
    ask(workspace, text, 3, **fields)
    round_run(workspace, actor="person")
    return workspace.rules.get(text=text)


def propose(workspace, text, kind="suggestion", *, against=None, person="", **fields):
    keys = ask(workspace, text, 1, person=person)
    candidate = Candidate(text, "preference", Place("global"), contradicts=(against.code,) if against else ())
    with changing(workspace):
        reason = Words.from_json({"en": "It needs a person.", "zh": "需要人来决定。"})
        return proposal_open(workspace, kind, candidate=candidate, reason=reason, evidence=keys, rule=against, **fields)


def furnish(workspace):
    ask(workspace, CHANGELOG, 3)
    ask(workspace, CHINESE, 3, home="test")
    ask(workspace, REVOKED, 3, home="docs")
    for text in WATCHED:
        ask(workspace, text, 2)
    round_run(workspace, actor="person")
    rule_revoke(workspace.rules.get(text=REVOKED), actor="person")
    propose(workspace, "Leave the changelog to releases", "amendment", against=workspace.rules.get(text=CHANGELOG))
    propose(workspace, "Say which risks remain", "mentor")
    proposal_decide(propose(workspace, "Sort the imports"), "defer", actor="person")
    actions_store(workspace, [Action("command", text="git commit -m x", session="s0", at=clock.now().timestamp())])
    guard_set(Instruction.of_rule(workspace.rules.get(text=CHANGELOG)), CHANGELOG_GUARD, actor="person")
    bad_lines_store(
        workspace, "ledger.jsonl", [BadRow(7, Words.from_json({"en": "it is not JSON", "zh": "不是 JSON"}), "{broken")]
    )
    return workspace


def url(workspace, route, *arguments):
    return reverse(f"learning:{route}", args=[workspace.uid, *arguments])


def list_pages(workspace):
    routes = "overview changes rules proposals watch vetoes events bad-lines teach backtest rounds health settings"
    routes += " obedience setup"
    return [*(url(workspace, route) for route in routes.split()), url(workspace, "proposals") + "?decided"]


def record_pages(workspace):
    return [
        url(workspace, "rule", workspace.rules.filter(status="trial").earliest("pk").code),
        *(
            url(workspace, route, workspace.rules.filter(status="trial").earliest("pk").code)
            for route in ("guard", "promote")
        ),
        url(workspace, "proposal", workspace.proposals.earliest("pk").code),
        url(workspace, "group", workspace.intents.exclude(waiting_for="").earliest("pk").pk),
        url(workspace, "round", workspace.rounds.earliest("pk").pk),
    ]


def loaded(workspace):
    """All the text of the rule files that agents load."""
    files = [workspace.path / ".learning/learned-rules.md", *workspace.path.rglob("*.overlay.md")]
    return "".join(file.read_text(encoding="utf-8") for file in files if file.exists())


def work_off_queue():
    """Do what a worker would."""
    for row in OrmQ.objects.order_by("pk"):
        import_string(row.task["func"])(*row.task["args"])
        row.delete()
