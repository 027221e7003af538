"""Adding a rule's guards to `.smlearn.toml`, with all that people wrote there left as it is."""

import re
from collections.abc import Sequence
from typing import Any

import tomlkit

from learning.guards.fields import LEVELS
from learning.project.guard_file import ProjectGuard, guards_in
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused

ID_WORDS = 5
HEADING = "# The project's guards. `smlearn check` and each connected agent hold changes to them.\n"


def with_guards(content: str | None, text: str, guards: Sequence[tuple[str, dict]]) -> str:
    """`guards` are levels with definitions. One that the file has is changed in place, and never lowered."""
    text, old = " ".join(text.split()), content or ""
    held = _sound(old)
    same = [one for one in held if one.text == text] or [one for one in held if one.tested in [g for _, g in guards]]
    code, text = (same[0].code, same[0].text) if same else (_new_id(text, {one.code for one in held}), text)
    document = tomlkit.parse(old.removeprefix("\ufeff").replace("\r\n", "\n") or HEADING)
    tables: Any = document.get("guard", [])
    theirs = [(at, one) for at, one in enumerate(held) if one.code == code]
    unchanged = [(at, one) for at, one in theirs if one.tested in [guard for _, guard in guards]]
    # A table is rewritten only for a guard that the file lacks. One that is left over is somebody's, and stays.
    spare = [pair for pair in theirs if pair not in unchanged]
    appended = ""
    for level, guard in guards:
        wanted = {"id": code, "text": text, "level": level, **guard}
        found = next((pair for pair in unchanged if pair[1].tested == guard), None) or (spare and spare.pop(0))
        if not found:
            appended += "\n" + tomlkit.dumps({"guard": [{name: _item(value) for name, value in wanted.items()}]})
            continue
        at, was = found
        wanted["level"] = max(level, was.level, key=LEVELS.index)
        before = {"id": code, "text": was.text, "level": was.level, **was.tested}
        for name in before.keys() - wanted.keys():
            del tables[at][name]
        tables[at].update({name: _item(value) for name, value in wanted.items() if before.get(name) != value})
    new = document.as_string().rstrip("\n") + "\n" + appended if appended else document.as_string()
    new = "\ufeff" * old.startswith("\ufeff") + (new.replace("\n", "\r\n") if "\r\n" in old else new)
    _sound(new)
    return new


def _sound(content: str) -> list[ProjectGuard]:
    guards, faults = guards_in(content.encode())
    if faults:
        raise Refused(faults[0])
    return guards


def _item(value: object) -> object:
    """An expression is easier to read without doubled backslashes."""
    is_raw = isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable()
    return tomlkit.string(str(value), literal=True) if is_raw else value


def _new_id(text: str, taken: set[str]) -> str:
    """A rule's own id means nothing in another clone."""
    first_clause = re.split(r"(?<=.{12})[,;:] ", re.sub("['’]", "", text.lower()))[0]
    words = re.findall(r"[a-z][a-z0-9]*", first_clause)
    code = "-".join(words[:ID_WORDS])[:50].rstrip("-")
    return code if len(code) > 3 and code not in taken else f"{code or 'guard'}-{digest_of(text)[:4]}"
