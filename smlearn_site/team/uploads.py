"""Taking in what a workstation sent. It speaks for the token's person alone, and may be sent any number of times."""

from collections.abc import Sequence
from datetime import datetime, time
from functools import cached_property
from itertools import groupby
from typing import Any

from django.contrib.auth.models import User
from pydantic import ValidationError

from learning import clock
from learning.agents.local.records import Record, parse_record
from learning.models import Rule, Workspace
from learning.services.listening.spool import spool_apply
from learning.services.storing.events import events_store
from learning.services.storing.signals import signal_record
from learning.workspace.event_fields import parse_event
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.team.commands import command_obey
from smlearn_site.team.protocol import SignalReport, Upload, fault_of


def upload_take(user: User, workspace: Workspace, upload: Upload) -> list[Words]:
    """Returns what the person should hear."""
    sender = _Sender(user, workspace)
    sender.take_records(upload.records)
    sender.take_events(upload.events)
    for fields in upload.signals:
        try:
            sender.take_signal(SignalReport.model_validate(fields))
        except ValidationError as error:
            sender.skip(Words("a signal"), Words.verbatim(fault_of(error)))
        except Refused as refusal:
            sender.skip(Words("a signal"), refusal.words)
    return sender.told


class _Sender:
    def __init__(self, user: User, workspace: Workspace) -> None:
        self.user, self.person, self.workspace = user, user.username, workspace
        self.rules = {rule.code: rule for rule in workspace.rules.filter(person__in=("", self.person))}
        self.told: list[Words] = []

    @cached_property
    def counted_before_hosting(self) -> set[str]:
        mark = self.workspace.read_marks.filter(path=TRIAL_LOG).first()
        return set(mark.fingerprint.split()) if mark else set()

    def own(self, name: str) -> str:
        """Machines choose their ids alone, so two people may use the same one."""
        return f"{self.person}/{name}"

    def skip(self, what: Words, cause: Words) -> None:
        self.told.append(Words("The server skipped {what}: {cause}", what=what, cause=cause))

    def take_records(self, sent: Sequence[object]) -> None:
        records = []
        for fields in sent:
            try:
                records.append(self._as_own(parse_record(fields)))
            except Refused as refusal:
                self.told.append(refusal.words)
        for are_commands, run in groupby(records, lambda record: record.kind == "command"):
            if are_commands:
                self.told += [words for record in run for words in command_obey(self.user, self.workspace, record)]
            else:
                self.told += spool_apply(self.workspace, [record.model_dump() for record in run], person=self.person)

    def _as_own(self, record: Record) -> Record:
        given = record.given and [code for code in record.given if code in self.rules]
        left_out = [code for code in record.left_out if code in self.rules]
        return record.model_copy(update={"session": self.own(record.session), "given": given, "left_out": left_out})

    def take_events(self, sent: Sequence[object]) -> None:
        events: list[tuple[str, dict[str, Any]]] = []
        profile = self.workspace.profile
        for fields in sent:
            try:
                event = parse_event(fields, profile)
                own = {"id": self.own(event["id"]), "session": self.own(event["session"])}
                rule = {"mrule": event["mrule"] if event.get("mrule") in self.rules else None}
                events.append((event["id"], parse_event(event | own | rule, profile)))
            except Refused as refusal:
                self.skip(Words("an event"), refusal.words)
        # A workspace that was one person's before it was hosted has their ledger already, under the plain ids.
        earlier = self.workspace.events.filter(person="", key__in=[key for key, _ in events])
        hosted = set(earlier.values_list("key", "at"))
        new = [event for key, event in events if (key, datetime.fromisoformat(event["ts"]).astimezone()) not in hosted]
        events_store(self.workspace, new, person=self.person)

    def take_signal(self, report: SignalReport) -> None:
        rule = self.rules.get(report.rule)
        if rule is None:
            raise Refused("there is no rule {rule}", rule=report.rule)
        if rule.is_active and report.key not in self.counted_before_hosting:
            signal_record(
                rule,
                session=self._session_of(report, rule),
                source="trial-log",
                at=min(datetime.combine(report.day, time.max).astimezone(), clock.now()),
                **report.model_dump(include={"satisfied", "recurrence", "ignored", "note"}),
            )

    def _session_of(self, report: SignalReport, rule: Rule) -> str:
        """A complaint takes the session of that task's events, which may tell of it too; it must count once."""
        stand_in = self.own(f"log-{report.key}")
        if not (report.recurrence or report.ignored) or rule.signals.filter(session=stand_in).exists():
            return stand_in
        skill = self.workspace.profile.skill_name(report.skill) if report.skill else ""
        events = self.workspace.events.filter(person=self.person, day=report.day).order_by("at", "pk")
        same_task = [
            event
            for event in events.filter(target__istartswith=report.target.partition("_")[0])
            if skill in ("", event.skill, event.home)
        ]
        return min(same_task, key=lambda event: event.mrule != rule.code).session if same_task else stand_in
