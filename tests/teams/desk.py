"""A team workspace whose people are made when a test first names them."""

import json
from datetime import timedelta
from itertools import count

from django.contrib.auth.models import User
from django.test import Client

from learning import clock
from learning.agents.local.local_files import take_notices
from learning.agents.local.spool import spool_write
from learning.services.running.rounds import round_run
from learning.workspace.ledger import append_events
from smlearn_site.team import accounts, workstation
from smlearn_site.team.tokens import token_issue

SERVER = "http://127.0.0.1:8765"
PASSWORD = "a long pass phrase"
PNPM = "use pnpm for installing packages"
DATES = "write dates in ISO format in changelog entries"
_numbers = count(1)


def correction(text, *, days_ago=0, **fields):
    number = next(_numbers)
    moment = (clock.now() - timedelta(days=days_ago)).isoformat(timespec="seconds")
    usual = {"id": f"s{number}.1", "ts": moment, "session": f"s{number}", "target": f"feat/{number}"}
    return usual | {"skill": "general", "type": "correction", "raw": text, "intent": text} | fields


def thrice(text):
    return [correction(text, days_ago=days) for days in (3, 2, 1)]


class Desk:
    def __init__(self, name, folders, profile="coding"):
        self.workspace = accounts.workspace_add(name, profile_name=profile, actor="person")
        self.folders = folders / name

    def user(self, name):
        """Its role is the start of its name: owner, member-a, viewer."""
        user = User.objects.filter(username=name).first() or User.objects.create_user(name, password=PASSWORD)
        if not user.memberships.exists():
            accounts.role_set(self.workspace, user, name.partition("-")[0], actor="person")
        return user

    def token(self, name):
        return token_issue(self.user(name), self.workspace)[1]

    def browser(self, name):
        client = Client()
        client.force_login(self.user(name))
        return client

    def program(self, name):
        return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token(name)}"})

    def upload(self, name, **lists):
        return self.program(name).post("/api/v1/upload/", json.dumps(lists), "application/json")

    def station(self, name):
        return Station(self.folders / name, self.token(name))

    def round(self):
        return round_run(self.workspace, actor="person")

    def rule(self, text, *names):
        """A rule learned from three corrections by each of these people."""
        for name in names:
            self.upload(name, events=thrice(text))
        self.round()
        return self.workspace.rules.get(intent__phrase=text)

    def command(self, name, command, text=""):
        record = {"kind": "command", "at": 1.7e9 + next(_numbers), "session": "chat", "command": command, "text": text}
        return " ".join(words["en"] for words in self.upload(name, records=[record]).json()["told"])


class Station:
    def __init__(self, root, token):
        root.mkdir(parents=True, exist_ok=True)
        self.root, self.token = root.resolve(), token
        workstation.link(root, SERVER, token)

    def append(self, *events):
        append_events(self.root, events)

    def spool(self, kind, text, **fields):
        spool_write(str(self.root), {"kind": kind, "session": "talk", "text": text, **fields})

    def sync(self):
        return workstation.sync(self.root)

    @property
    def rules(self):
        return (self.root / ".learning/learned-rules.md").read_text(encoding="utf-8")

    @property
    def notices(self):
        return "\n".join(take_notices(str(self.root)))
