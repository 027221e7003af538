"""What an entry of adopted-rules.md or rejected.md says about a rule or a veto."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from learning.engine.facts import ACTIVE, GENERAL_HOME, NO_HOME, Place
from learning.workspace.entries import IN_FORCE, REFUSED, STOPPED, WATCHED, Entry
from learning.workspace.event_fields import MOST_NAME_CHARACTERS, MOST_SENTENCE_CHARACTERS
from learning.workspace.layout import Layout
from smlearn_base.errors import Refused
from smlearn_base.moments import read_moment
from smlearn_base.text import storable

DETAILS = "smlearn"  # the field that holds what the pack's own fields cannot say
KNOWN_KEYS = {
    *("id", "status", "auto", "rule", "layer", "write_target", "home", "scope", "norm", "raw", "source_events"),
    *("checked_norms", "adopted", "decided", "retire_reason", "confidence", "fingerprint", "reason", "intent", DETAILS),
}
VETOES = ("rejected", "blocked")
RETIRE_REASONS = ("user-revoked", "trial-failed", "low-freq", "cap-eviction", "upstreamed", "merged", "withdrawn")
_STATUS_WORDS = {
    "extended": r"extended|延长",
    "trial": r"trial(?!-failed)|试用(?!失败)",
    "adopted": r"adopted|active|已?转正|已?生效",
    "suspended": r"suspended|trial-failed|已?停用|试用失败",
    "retired": r"retired|(user-)?revoked|已?撤销|已?退役",
    "rejected": r"rejected|已?拒绝",
    "blocked": r"blocked|已?拦截",
}
_SECTION_STATUS = {IN_FORCE: "trial", STOPPED: "suspended", REFUSED: "rejected"}
_Count = Annotated[int, Field(ge=0, le=10**6)]


class Details(BaseModel):
    """Named as the records' own fields are."""

    rule_kind: Literal["", "question", "preference", "de-emphasis"] = ""
    place_name: str = ""
    section: str = ""
    conditions: dict[str, str | bool | list[str] | None] = {}
    contradicts: list[str] = []
    support: _Count = 0
    mentor: bool = False
    failed_once: bool = False
    rewritten: bool = False
    restore_offered: bool = False
    created_at: AwareDatetime | None = None
    in_force_at: AwareDatetime | None = None
    phase_started_at: AwareDatetime | None = None
    decided_at: AwareDatetime | None = None
    reason: dict[str, str] = {}  # a veto's, in both languages
    veto_lifted: bool = False
    provisional: bool = False  # its intent was made up by the offline judge


@dataclass(frozen=True)
class Meaning:
    id: str
    status: str  # a rule's, or a veto's kind
    text: str
    place: Place
    homes: tuple[str, ...]
    intent: str
    events: tuple[str, ...]
    auto: bool
    retire_reason: str
    started: datetime | None
    decided: datetime | None
    details: Details

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE


def meaning_of(entry: Entry, layout: Layout) -> Meaning:
    """Refused when the entry is no rule or veto that can be acted on."""
    text = storable(entry.rule.removesuffix(f"〔{entry.id}〕")).strip()
    status = _status(entry)
    if not (text or DETAILS in entry.fields) or len(text) > MOST_SENTENCE_CHARACTERS:
        raise Refused("it has no usable `rule`")
    details = _details(entry)
    fingerprint = entry.text("fingerprint").split("::", 2)
    homes = tuple(dict.fromkeys(layout.profile.skill_name(home) for home in entry.items("home")))
    said = f"{entry.text('retire_reason')} {entry.text('status')}".casefold().replace("_", "-")
    reason = next((reason for reason in RETIRE_REASONS if reason in said), "")
    if reason == "user-revoked" or re.search("revoked|撤销", said):
        status, reason = (status, "") if status in (*ACTIVE, *VETOES) else ("retired", "user-revoked")
    coded_day = _day(entry.id[2:].rpartition("-")[0], time.min)
    return Meaning(
        id=entry.id,
        status=status,
        text=text,
        place=_place(entry, homes, details, layout),
        homes=homes,
        intent=(entry.text("intent") or "".join(fingerprint[2:]))[:MOST_NAME_CHARACTERS],
        events=tuple(key for item in entry.items("source_events") for key in _keys(item, DETAILS in entry.fields)),
        auto=entry.text("auto").casefold() in ("true", "yes", "是") or "auto" in entry.text("status"),
        retire_reason=reason,
        started=details.in_force_at or _day(entry.text("adopted"), time.min) or coded_day,
        # A day without a time ends late, so that nothing said on that day counts as said after the decision.
        decided=details.decided_at or _day(entry.text("decided"), time(23, 59)),
        details=details,
    )


def understood(entries: Iterable[Entry], layout: Layout) -> Iterator[Entry]:
    for entry in entries:
        with suppress(Refused):
            meaning_of(entry, layout)
            yield entry


def _status(entry: Entry) -> str:
    written = entry.text("status").strip("`*\"' ").casefold()
    status = next((status for status, words in _STATUS_WORDS.items() if re.match(words, written)), "")
    if not written and entry.section != WATCHED:
        status = _SECTION_STATUS.get(entry.section, "rejected" if entry.id.startswith("P") else "")
    if not status or (status not in VETOES and not entry.id.startswith("L")):
        raise Refused("its status {written!r} is not a rule's or a veto's", written=written[:30])
    return status


def _details(entry: Entry) -> Details:
    try:
        return Details.model_validate_json(entry.text(DETAILS).replace("\\u0000", "") or "{}")
    except ValidationError:
        return Details()


def _place(entry: Entry, homes: tuple[str, ...], details: Details, layout: Layout) -> Place:
    written = layout.place_at(entry.text("write_target").strip("`"))
    layer = entry.text("layer").strip("`").casefold().replace("ticker", "target")
    single_home = homes[0] if len(homes) == 1 and homes[0] not in (NO_HOME, GENERAL_HOME) else ""
    if layer not in ("global", "overlay", "target"):
        layer = written.layer if entry.text("write_target") or not single_home else "overlay"
    name = details.place_name or (written.name if written.layer == layer else "")
    name = name or {"overlay": single_home, "target": entry.text("target")}.get(layer, "")
    if layer != "global" and not name and entry.id.startswith("L"):
        raise Refused("it does not say which skill or target it is for")
    return Place(layer, name[:MOST_NAME_CHARACTERS]) if layer != "global" and name else Place("global")


def _keys(item: str, ours: bool) -> list[str]:
    return [item] if ours else item.split()


def _day(text: str, hour: time) -> datetime | None:
    try:
        return datetime.combine(read_moment(re.split(r"[（(]", text)[0].strip("` ")).date(), hour).astimezone()
    except Refused:
        return None
