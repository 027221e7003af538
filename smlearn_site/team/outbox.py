"""What a workstation has to send: the hooks' spool, the ledger and the trial log. Secrets are taken out first.

Nothing is removed or marked as sent before the server has answered, and sending twice is harmless.
"""

import hashlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel

from learning.agents.hooks.phrases import WRITTEN
from learning.agents.limits import MOST_MESSAGE_CHARACTERS, MOST_NAME_CHARACTERS
from learning.agents.local.foreign_records import foreign_records_drop
from learning.agents.local.records import parse_record
from learning.agents.local.spool import spooled_files, spooled_record
from learning.capture.redact import redact, redact_fields, secrets_masked
from learning.profiles.schema import Profile
from learning.workspace.event_fields import iso_text
from learning.workspace.ledger import BadRow, ledger_files, read_stretch
from learning.workspace.safe_files import inside, read_text, stamp
from learning.workspace.trial_log import TRIAL_LOG, TrialRow, read_trial_log
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.team.client import Client
from smlearn_site.team.protocol import MOST_ITEMS


class Mark(BaseModel):
    stamp: str = ""
    offset: int = 0
    lines: int = 0
    digest: str = ""  # of the bytes before the offset, to tell a replaced file from one that grew


class Progress(BaseModel):
    ledgers: dict[str, Mark] = {}
    trial_rows: set[str] = set()
    rule_ids: set[str] = set()  # whose lines this workstation wrote
    epoch: str = ""
    erased: int = 0  # the number of the last erasure that was carried out here


class Outbox:
    def __init__(self, root: Path, profile: Profile, client: Client, progress: Progress) -> None:
        self.root, self.profile, self.client, self.progress = root, profile, client, progress
        self.told: list[Words] = []
        self.sent = 0

    def send(self) -> None:
        # Events go before signals, which the server files under their sessions.
        self._send_spool()
        for path in ledger_files(self.root):
            self._send_ledger(path)
        self._send_trial_log()

    def withhold(self) -> None:
        """What a viewer types is not kept for the day on which they may send."""
        self.tell_undone(Words("a viewer cannot change anything"))
        for path in spooled_files(str(self.root)):
            Path(path).unlink(missing_ok=True)

    def tell_undone(self, cause: Words) -> None:
        """The hook has said that each waiting command was taken, and that its result would be shown."""
        for path in spooled_files(str(self.root)):
            with suppress(Refused, OSError):
                if (record := parse_record(spooled_record(path))).kind == "command":
                    typed = f"{record.command} {record.text[:60]}".strip()
                    self.told.append(Words("“{typed}” was not carried out, since {cause}.", typed=typed, cause=cause))

    def _upload(self, kind: str, items: list[dict[str, Any]]) -> None:
        self.told += self.client.upload(kind, items)
        self.sent += len(items)

    def _send_spool(self) -> None:
        self.told += foreign_records_drop(self.root)
        waiting = spooled_files(str(self.root))
        while paths := waiting[:MOST_ITEMS]:
            del waiting[:MOST_ITEMS]
            records = []
            for path in paths:
                try:
                    records.append(redacted_record(spooled_record(path), broad_trades=self.profile.broad_trades))
                except Refused as refusal:
                    self.told.append(refusal.words)
            self._upload("records", records)
            for path in paths:
                Path(path).unlink(missing_ok=True)

    def _send_ledger(self, path: str) -> None:
        mark = self.progress.ledgers.setdefault(path, Mark())
        now = stamp(self.root / path)
        if now in (mark.stamp, ""):
            return
        with inside(self.root, path).open("rb") as file:
            if _digest(file, mark.offset) != mark.digest:
                mark.offset = mark.lines = 0
            file.seek(mark.offset)
            try:
                while (
                    stretch := read_stretch(file, self.profile, lines=mark.lines, most=MOST_ITEMS)
                ).offset > mark.offset:
                    self._upload("events", [_redacted_event(event, self.profile) for event in stretch.events])
                    self.told += [_skipped(path, row) for row in stretch.bad]
                    mark.offset, mark.lines = stretch.offset, stretch.lines
                    file.seek(mark.offset)
            finally:
                mark.digest = _digest(file, mark.offset)
        mark.stamp = now

    def _send_trial_log(self) -> None:
        log = read_trial_log(read_text(inside(self.root, TRIAL_LOG)))
        done = self.progress.trial_rows
        rows = [row for row in log.rows if row.digest not in done]
        self._upload("signals", [_signal(r) for r in rows if r.satisfied is not None or r.recurrence or r.ignored])
        bad = {hashlib.sha256(row.text.encode()).hexdigest()[:12]: row for row in log.bad}
        self.told += [_skipped(TRIAL_LOG, row) for digest, row in bad.items() if digest not in done]
        done.update(bad, (row.digest for row in rows))


def redacted_record(fields: object, *, broad_trades: bool = False) -> dict[str, Any]:
    record = parse_record(fields)
    clean = redact_fields(record.model_dump(exclude={"transcript"}), broad_trades=broad_trades)
    text = secrets_masked(record.text) if record.command in WRITTEN else clean["text"]
    return clean | {"text": text[:MOST_MESSAGE_CHARACTERS], "target": clean["target"][:MOST_NAME_CHARACTERS]}


def _redacted_event(event: dict[str, Any], profile: Profile) -> dict[str, Any]:
    moment = datetime.fromisoformat(event["ts"])
    # A time without an offset is this machine's, which the server cannot know.
    when = {"ts": iso_text(moment if moment.tzinfo else moment.astimezone())}
    return redact_fields(event | when, broad_trades=profile.broad_trades)


def _signal(row: TrialRow) -> dict[str, Any]:
    texts = {name: redact(getattr(row, name))[:300] for name in ("skill", "target", "note")}
    answers = {"satisfied": row.satisfied, "recurrence": row.recurrence, "ignored": row.ignored}
    return {"rule": row.rule, "day": row.day.isoformat(), "key": row.digest, **texts, **answers}


def _skipped(path: str, row: BadRow) -> Words:
    return Words("{path}, line {number}: not sent, since {cause}", path=path, number=row.number, cause=row.cause)


def _digest(file: BinaryIO, size: int) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while size > 0 and (block := file.read(min(size, 2**20))):
        digest.update(block)
        size -= len(block)
    return digest.hexdigest()
