"""A person's machine and a team, each driven by random steps. Every sentence holds a marker word of its own."""

import json
import re
from contextlib import suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

from click.testing import CliRunner
from django.apps import apps
from django.db import connection
from django.urls import reverse

from learning import clock
from learning.agents.hook import handle
from learning.agents.hooks.payloads import Call
from learning.models import Event, Guard, Job, Message, Rule, Setting, Undo, Workspace
from learning.services.running.rounds import round_run
from learning.services.running.workspaces import workspace_register
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_site.backups import backup_before
from smlearn_site.boot import boot
from smlearn_site.cli import cli
from smlearn_site.team import accounts
from tests.builders import ScriptedJudge, append
from tests.capturing.samples import agent_line, user_line, write_lines
from tests.teams.desk import Desk, correction
from tests.teams.test_routes import addresses

TOPICS = ("install packages with pnpm only", "keep emoji out of commit messages", "提交之前先把格式检查跑一遍")
GUARD = {"on": "command", "commands": ["npm install"]}
MARKER = re.compile(r"zq[a-j]{5}x")
_numbers = count(10_000)


def new_marker():
    return "zq" + str(next(_numbers)).translate(str.maketrans("0123456789", "abcdefghij")) + "x"


def topic_of(text):
    return next((topic for topic in TOPICS if topic in text), text)


class Judge(ScriptedJudge):
    """A parrot names groups and words rules in the sentences that it is shown, and quotes other rules too."""

    def __init__(self, *, parrot):
        super().__init__()
        self.parrot = parrot

    def answer(self, question):
        kind = question["kind"]
        if kind == "capture":
            return {"events": [{"id": m["id"], "type": "correction", "raw": m["text"]} for m in question["messages"]]}
        if kind == "label":
            phrases = {topic_of(entry["intent"]): entry["intent"] for entry in question["vocabulary"]}
            for event in question["events"]:
                phrases.setdefault(topic_of(event["raw"]), event["raw"] if self.parrot else topic_of(event["raw"]))
            return {"labels": [{"id": e["id"], "intent": phrases[topic_of(e["raw"])]} for e in question["events"]]}
        if kind != "draft":
            return {"pass": True}
        said = question["evidence"][0]["raw"] if question["evidence"] else question["intent"]
        if not self.parrot:
            return {"rule": f"As a rule, {topic_of(said)}.", "reach": "any", "personal": True}
        covered = question["rules"][0]["text"] if len(question["rules"]) % 2 else None
        return {"rule": said, "reach": "any", "personal": True, "covered": covered}


class World:
    """A step is a method that is listed in STEPS, as often as it is to be likely."""

    STEPS = ()

    def __init__(self, random, folders):
        self.random, self.folders = random, folders
        self.judge, self.forgotten, self.taken, self.lost = None, set(), [], []

    def live(self, steps):
        for name in (*self.OPENING, *self.random.choices(self.STEPS, k=steps), "forget"):
            self.taken.append(name)
            with suppress(Refused):
                getattr(self, name)()

    def pick(self, rows):
        rows = list(rows.order_by("pk"))
        if not rows:
            raise Refused("there is none")
        return self.random.choice(rows)

    def sentence(self, topic=None):
        return f"{topic or self.random.choice(TOPICS)} {new_marker()}"

    def corrections(self, topic=None):
        topic, times = topic or self.random.choice(TOPICS), self.random.choice((1, 3, 3))
        return [correction(self.sentence(topic), days_ago=day, intent=topic) for day in range(times, 0, -1)]

    def change_judge(self):
        self.judge = self.random.choice([None, Judge(parrot=True), Judge(parrot=False)])

    def upgrade(self):
        if not list(data_home().glob("backups/*")) or connection.vendor == "sqlite":  # PostgreSQL's takes seconds
            backup_before("migration")
        Setting.objects.update_or_create(key="upgrade.privacy")
        boot.__wrapped__()

    def event_to_forget(self, events):
        """Half of the time one that a rule is worded in, where most can go wrong."""
        events = events.filter(forgotten=False, origin=None, raw__contains="zq")
        quoted = events.filter(raw__in=Rule.objects.values("text"))
        return self.pick(quoted if quoted.exists() and self.random.random() < 0.5 else events)

    def forgetting(self, marker, act):
        before = self.others_work(marker)
        act()
        self.forgotten.add(marker)
        after = self.others_work(marker)
        self.lost += [(name, row) for name, kept in before.items() for row in kept - after[name]]

    def others_work(self, marker):
        rows = {
            "events": Event.objects.filter(forgotten=False).values_list("pk", "raw"),
            "messages": Message.objects.values_list("pk", "text"),
            "jobs": Job.objects.filter(status="queued").values_list("pk", "arguments"),
            "undos": Undo.objects.values_list("pk", "rows", "calls"),
            "guards": Guard.objects.exclude(rule__status="retired").values_list("pk", "level", "definition"),
        }
        return {name: {str(row) for row in listed if marker not in str(row)} for name, listed in rows.items()}

    def places_of_the_forgotten(self):
        files = [path for folder in (data_home(), self.folders) for path in folder.rglob("*") if path.is_file()]
        if connection.vendor == "sqlite":
            files += Path(connection.settings_dict["NAME"]).parent.glob("*.sqlite3*")
        held = {str(path): path.read_bytes().decode(errors="ignore") for path in files if "outside" not in path.parts}
        held |= {model.__name__: str(list(model._base_manager.values())) for model in apps.get_models()}
        return {place: left for place, text in held.items() if (left := self.forgotten & {*MARKER.findall(text)})}


class Machine(World):
    OPENING = ("change_judge", "ledger", "ledger", "learn")
    STEPS = (
        *("ledger", "hook", "transcript", "remember", "teach", "learn", "learn", "change_judge", "backtest", "checkup"),
        *("make_personal", "revoke_here", "revoke", "guard", "adopt", "upgrade", "forget", "forget_message"),
        "folder_away",
    )

    def __init__(self, random, folders, client):
        super().__init__(random, folders)
        self.client, self.workspaces = client, []
        for name in ("one", "two"):
            (folders / name).mkdir()
            self.workspaces.append(workspace_register(folders / name, profile_name="coding").workspace)

    def here(self):
        return self.random.choice(self.workspaces)

    def run(self, workspace, *words, stdin=""):
        result = CliRunner().invoke(cli, ["--workspace", workspace.root, *map(str, words)], stdin, None, False)
        return result.exit_code

    def type(self, text):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": f"h{next(_numbers)}", "prompt": text}
        workspace = self.here()
        handle(Call(json.dumps(payload | {"cwd": workspace.root}).encode(), "claude-code", ""), str(data_home()))
        self.run(workspace, "rules")

    def history(self):
        """The agent repeats the sentence in its answer, and in the next turn's commit message."""
        said, session = self.sentence(), f"t{next(_numbers)}"
        commit = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": f'git commit -m "{said}"'}}
        lines = [user_line(f"No. Always {said}"), agent_line({"type": "text", "text": f"I will {said}."})]
        lines += [user_line(f"now commit {session}"), agent_line(commit)]
        start = clock.now() - timedelta(hours=1)
        dated = [
            line | {"sessionId": session, "timestamp": (start + timedelta(seconds=at)).isoformat()}
            for at, line in enumerate(lines)
        ]
        return write_lines(self.folders / "outside" / f"{session}.jsonl", dated)

    def rule(self):
        return self.pick(Rule.objects.exclude(status="retired"))

    def home_of(self, record):
        return record.workspace if record.workspace.root else self.here()

    def ledger(self):
        append(workspace := self.here(), *self.corrections())
        self.run(workspace, "rules")

    def hook(self):
        self.type(f"from now on {self.sentence()}")

    def remember(self):
        self.type(f"remember: {self.sentence()}")

    def transcript(self):
        self.run(self.here(), "import", self.history())

    def teach(self):
        self.run(self.here(), "teach", stdin=f"- {self.sentence()}\n")

    def backtest(self):
        self.run(self.here(), "replay", self.history(), *self.random.choice([[], ["--dry-run"]]))

    def checkup(self):
        assert self.run(self.here(), "checkup", self.history(), "--yes", "--json") == 0

    def learn(self):
        for workspace in self.workspaces:
            self.run(workspace, "learn")

    def adopt(self):
        workspace = self.here()
        self.run(workspace, "decide", self.pick(workspace.proposals.filter(status="open")).code, "adopt")

    def make_personal(self):
        rule = self.rule()
        self.run(self.home_of(rule), "promote", rule.code, "--to", "personal")

    def revoke_here(self):
        self.make_personal()
        self.run(self.here(), "revoke", self.pick(Rule.objects.filter(workspace__root="")).code, "--here")

    def revoke(self):
        """On its page, which leaves an undo."""
        rule = self.rule()
        self.client.post(reverse("learning:rule-revoke", args=[rule.workspace.uid, rule.code]))

    def guard(self):
        rule = self.rule()
        self.run(self.home_of(rule), "guard", "set", rule.code, "--level", "block", stdin=json.dumps(GUARD))

    def forget(self, workspaces=None):
        event = self.event_to_forget(Event.objects.filter(workspace__in=workspaces or self.workspaces))
        self.erase(event.workspace, event.key, event.raw)

    def forget_message(self):
        message = self.pick(Message.objects.filter(text__contains="zq"))
        self.erase(message.workspace, message.key, message.text)

    def erase(self, workspace, key, text):
        def act():
            assert self.run(workspace, "forget", key) == 0

        self.forgetting(MARKER.search(text)[0], act)

    def folder_away(self):
        """One folder is missing while something is forgotten in the other."""
        away, here = self.random.sample(self.workspaces, 2)
        Path(away.root).rename(self.folders / "away")
        try:
            self.forget([here])
        finally:
            (self.folders / "away").rename(away.root)
            self.run(away, "rules")


class Team(World):
    MEMBERS = ("member-a", "member-b")
    OPENING = ("change_judge", "both_ask", "learn")
    STEPS = (
        *("ledger", "both_ask", "hook", "remember", "teach", "learn", "learn", "learn", "change_judge", "sync"),
        *("decide", "decide", "revoke", "guard", "share", "queue_job", "upgrade", "forget"),
    )

    def __init__(self, random, folders):
        super().__init__(random, folders)
        self.desk = Desk(f"desk{next(_numbers)}", folders)
        self.workspace = self.desk.workspace
        self.stations = {name: self.desk.station(name) for name in (*self.MEMBERS, "viewer")}
        self.browsers = {name: self.desk.browser(name) for name in (*self.stations, "owner")}
        self.authors, self.sharing, self.shared, self.told = {}, set(), set(), dict.fromkeys(self.stations, "")

    def author(self):
        self.speaker = self.random.choice(self.MEMBERS)
        return self.speaker

    def sentence(self, topic=None):
        sentence = super().sentence(topic)
        self.authors[marker := MARKER.search(sentence)[0]] = self.speaker
        self.shared |= {marker} if self.speaker in self.sharing else set()
        return sentence

    def post(self, name, route, *parts, **form):
        address = reverse(f"learning:{route}", args=[self.workspace.uid, *parts])
        shown = self.browsers[name].post(address, form, follow=True).content.decode()
        self.told[name] = self.told.get(name, "") + shown

    def ledger(self):
        station = self.stations[self.author()]
        station.append(*self.corrections())
        station.sync()

    def both_ask(self):
        topic = self.random.choice(TOPICS)
        for name in self.MEMBERS:
            self.speaker = name
            self.stations[name].append(*self.corrections(topic))
            self.stations[name].sync()

    def hook(self):
        station = self.stations[self.author()]
        station.spool("message", f"from now on {self.sentence()}", session=f"h{next(_numbers)}")
        station.sync()

    def remember(self, command="remember"):
        station = self.stations[self.author()]
        station.spool("command", self.sentence(), command=command, session=f"h{next(_numbers)}")
        station.sync()

    def teach(self):
        self.remember("teach")

    def learn(self):
        round_run(self.workspace, actor="owner")

    def sync(self):
        for station in self.stations.values():
            station.sync()

    def decide(self):
        proposal = self.pick(self.workspace.proposals.filter(status="open"))
        name = self.random.choice([*self.MEMBERS, "owner"])
        decision = self.random.choice(["adopt", "adopt", "reject", "defer"])
        if (proposal.kind, decision) == ("share", "adopt") and name in (proposal.person, "owner"):
            self.shared |= set(MARKER.findall(proposal.text))
        self.post(name, "decide", proposal.code, decision=decision, version=proposal.version)

    def revoke(self):
        self.post(self.author(), "rule-revoke", self.pick(self.workspace.rules.all()).code)

    def guard(self):
        rule = self.pick(self.workspace.rules.exclude(status="retired").filter(guards=None))
        given = {"code": rule.code, "text": rule.text, "key": str(next(_numbers)), "definition": GUARD}
        self.workspace.guards.create(rule=rule, level="block", source="person", **given)

    def share(self):
        self.sharing ^= {name := self.author()}
        self.shared |= {marker for marker, author in self.authors.items() if author in self.sharing}
        accounts.sentences_share(self.workspace, self.desk.user(name), shared=name in self.sharing)

    def queue_job(self):
        name = self.author()
        self.workspace.jobs.create(kind="teach", actor=name, arguments={"items": [self.sentence()], "person": name})

    def forget(self):
        event = self.event_to_forget(self.workspace.events.all())
        self.forgetting(MARKER.search(event.raw)[0], lambda: self.post(event.person, "forget", event.pk))

    def places_of_the_unshared(self, names):
        workspace, found = Workspace.objects.get(pk=self.workspace.pk), {}
        parts = {
            "uid": [workspace.uid],
            "code": [record.code for records in (workspace.rules, workspace.proposals) for record in records.all()],
            "watch": list(workspace.intents.values_list("pk", flat=True)),
        }
        for name in names:
            station = self.stations[name]
            seen = {str(path): path.read_text(errors="ignore") for path in station.root.rglob("*") if path.is_file()}
            seen["answers"] = self.told[name] + station.sync().briefing.model_dump_json()
            for address in (address for address in addresses(parts) if address.startswith("/w/")):
                seen[address] = self.browsers[name].get(address).getvalue().decode()
            secret = {marker for marker, author in self.authors.items() if author != name} - self.shared
            found |= {(name, at): left for at, text in seen.items() if (left := secret & {*MARKER.findall(text)})}
        return found
