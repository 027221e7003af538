"""learned_patterns.json: counts of operations and errors, and preferences. Other tools may write it too."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from monitor.errors import BadInput
from monitor.values import parse_json
from smlearn_base.atomic import DRAFT, replace_whole
from smlearn_base.words import Words, quoted

FILE_NAME = "learned_patterns.json"
MOST_BYTES = 5_000_000
MOST_CHARACTERS = 500
MOST_PREFERENCES = 100
RECENT_OPERATIONS = 20
LOCK_SECONDS = 20
COUNTERS = {"capabilityStats": ("count", "success", "fail"), "errorPatterns": ("count",)}
Patterns = dict[str, Any]


def folder_in_use(folder: Path) -> Path | None:
    """A folder is only written to unasked when it already has the file."""
    return folder if (folder / FILE_NAME).is_file() else None


def read(folder: Path) -> Patterns:
    path = folder / FILE_NAME
    try:
        return _completed(_stored(path), skill=folder.resolve().name)
    except BadInput as error:
        raise BadInput(Words("{path}: {cause}; the file was left as it is", path=path, cause=error.words)) from error


def record(folder: Path, capability: str, *, failed: bool = False, error: str = "", note: str = "") -> Patterns:
    """Count one operation. Naming an error makes it a failure."""
    capability, error, note = _text("capability", capability, needed=True), _text("error", error), _text("note", note)
    failed = failed or bool(error)
    with _editing(folder) as patterns:
        now = patterns["lastUpdated"]
        patterns["totalOps"] += 1
        patterns["totalErrors"] += failed
        stats = patterns["capabilityStats"].setdefault(capability, {"count": 0, "success": 0, "fail": 0})
        stats["count"] += 1
        stats["fail" if failed else "success"] += 1
        if error:
            pattern = patterns["errorPatterns"].setdefault(error, {"count": 0})
            pattern.update(count=pattern["count"] + 1, lastNote=note, lastTime=now)
        operation = {"t": now, "cap": capability, "ok": not failed, "err": error or None, "note": note or None}
        patterns["recentOps"] = [*patterns["recentOps"], operation][-RECENT_OPERATIONS:]
    return patterns


def prefer(folder: Path, key: str, value: str) -> None:
    """Save a preference; an empty value takes it back."""
    key, value = _text("key", key, needed=True), _text("val", value)
    with _editing(folder) as patterns:
        preferences = patterns["preferences"]
        if not value:
            preferences.pop(key, None)
        elif key in preferences or len(preferences) < MOST_PREFERENCES:
            preferences[key] = value
        else:
            raise BadInput(Words("there are already {most} preferences", most=MOST_PREFERENCES))


def keep_advice(folder: Path, advice: list[str]) -> None:
    with _editing(folder) as patterns:
        # Another tool may keep a list here, which is then left alone.
        if isinstance(patterns["optimizations"], dict):
            patterns["optimizations"]["reflection"] = {"time": patterns["lastUpdated"], "advice": advice}


@contextmanager
def _editing(folder: Path) -> Iterator[Patterns]:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / FILE_NAME
    with FileLock(folder / f".{FILE_NAME}.lock", timeout=LOCK_SECONDS):
        patterns = read(folder)
        patterns["lastUpdated"] = datetime.now().astimezone().isoformat(timespec="seconds")
        yield patterns
        # The only thing that UTF-8 cannot hold is half a surrogate pair, which this writes as its JSON escape.
        content = (json.dumps(patterns, ensure_ascii=False, indent=2) + "\n").encode("utf-8", "backslashreplace")
        for draft in folder.glob(DRAFT.format(FILE_NAME)):  # of a writer that was killed
            draft.unlink()
        replace_whole(path, content)


def _stored(path: Path) -> object:
    if not path.exists():
        return {}
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(Words("it is larger than {most} MB", most=MOST_BYTES // 1_000_000))
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(Words("it is not UTF-8 text; save it as UTF-8")) from error
    return parse_json(text) if text.strip() else {}


def _completed(stored: Any, *, skill: str) -> Patterns:
    """Add the fields that are missing, check those that get counted on, and leave all others alone."""
    _expect("JSON", stored, {})
    stored.setdefault("version", 1)
    stored.setdefault("skill", skill)
    counted = {"totalOps": 0, "totalErrors": 0, "capabilityStats": {}, "errorPatterns": {}}
    for name, empty in {**counted, "preferences": {}, "recentOps": []}.items():
        _expect(name, stored.setdefault(name, empty), empty)
    stored.setdefault("optimizations", {})
    stored.setdefault("lastUpdated", "")
    for table, counters in COUNTERS.items():
        for name, entry in stored[table].items():
            _expect(f"{table}.{name}", entry, {})
            for counter in counters:
                _expect(f"{table}.{name}.{counter}", entry.setdefault(counter, 0), 0)
    return stored


def _expect(name: str, value: object, like: object) -> None:
    if type(value) is not type(like):
        kinds = {int: Words("a whole number"), dict: Words("an object"), list: Words("a list")}
        raise BadInput(
            Words(
                "{name} must be {kind}, not {value}",
                name=quoted(name),
                kind=kinds[type(like)],
                value=quoted(value),
            )
        )


def _text(name: str, value: str, *, needed: bool = False) -> str:
    value = value.strip()
    if needed and not value:
        raise BadInput(Words("{name} is empty", name=name))
    if len(value) > MOST_CHARACTERS:
        raise BadInput(Words("{name} is longer than {most} characters", name=name, most=MOST_CHARACTERS))
    return value
