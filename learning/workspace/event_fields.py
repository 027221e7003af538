"""One event's ledger fields, checked and put in their usual spelling."""

import re
import unicodedata
from datetime import datetime
from typing import Any

from learning.engine.facts import NO_HOME
from learning.profiles.schema import Profile
from smlearn_base.errors import Refused
from smlearn_base.moments import read_moment
from smlearn_base.text import storable

FIELDS = (
    *("id", "ts", "session", "task", "skill", "home", "target", "scene", "type", "sub", "apr", "src"),
    *("raw", "norm", "section", "disp", "mrule", "note", "intent"),
)
REQUIRED = ("id", "ts", "type", "raw")
MOST_NAME_CHARACTERS = 400
MOST_SENTENCE_CHARACTERS = 10_000
_SENTENCES = ("raw", "norm", "note")
_CHOICES = {
    "type": ("question", "follow-up", "correction", "redirect", "approval"),
    "src": ("live", "mentor", "manual", "supervisor"),
    "sub": ("fmt", "src", "method", "evid", "other"),
    "apr": ("weak", "strong"),
    "disp": ("answered", "revised", "partial", "deferred", "declined"),
}
# These only shade an event, so a word of the writer's own is no reason to lose it.
_IN_DOUBT = {"sub": "other", "apr": "weak", "disp": ""}
_SPELLINGS = {name: {word.replace("-", ""): word for word in words} for name, words in _CHOICES.items()}
_SECTION_NUMBER = re.compile(r"^§\s*[\d.]+\s*|^[\d.]+$")


def parse_event(fields: object, profile: Profile, *, day_first: bool | None = None) -> dict[str, Any]:
    """Fields that are null, empty or unknown are left out. Parsing the result again changes nothing."""
    if not isinstance(fields, dict):
        raise Refused("it is not a JSON object")
    given = {str(name).strip().casefold(): value for name, value in fields.items() if value is not None}
    if given.get("v", 1) not in (1, "1", "1.0", ""):
        raise Refused("`v` is not 1, the only version there is")
    event = {name: text for name in FIELDS if name in given and (text := _text(name, given[name]))}
    if missing := ", ".join(f"`{name}`" for name in REQUIRED if name not in event):
        raise Refused("it has no {missing}", missing=missing)
    event.setdefault("session", event["id"].rpartition(".")[0])
    if not event["session"]:
        raise Refused("it has no `session`")

    event["ts"] = iso_text(read_moment(event["ts"], day_first=day_first))
    event["skill"] = profile.skill_name(event.get("skill", ""))
    home = profile.skill_name(event.get("home", event["skill"]))
    event["home"] = NO_HOME if profile.skill_kind(home) == "no-home" else home
    event["section"] = _SECTION_NUMBER.sub("", event.get("section", ""))
    event |= {name: _choice(name, event[name]) for name in _CHOICES if name in event}
    return {"v": 1} | {name: event[name] for name in FIELDS if event.get(name)}


def iso_text(moment: datetime) -> str:
    return moment.isoformat(timespec="auto" if moment.second or moment.microsecond else "minutes")


def _text(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Refused("`{name}` is not text", name=name)
    text = storable(str(value)).replace("\xa0", " ").strip()
    most = MOST_SENTENCE_CHARACTERS if name in _SENTENCES else MOST_NAME_CHARACTERS
    if len(text) > most:
        raise Refused("`{name}` is longer than {most} characters", name=name, most=most)
    return text


def _choice(name: str, word: str) -> str:
    if known := _SPELLINGS[name].get(re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", word).casefold())):
        return known
    if name in _IN_DOUBT:
        return _IN_DOUBT[name]
    choices = ", ".join(_CHOICES[name])
    raise Refused("`{name}` is {word!r}, not one of {choices}", name=name, word=word[:40], choices=choices)
