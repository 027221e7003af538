"""The guards of `.smlearn.toml` as the checkout's last commit has them, so that no edit of the file weakens one.

Git is asked, and the guards are worded, once for each commit.
"""

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH118, PTH123
import json
import os
from contextlib import suppress
from zlib import crc32

from learning.agents.checkout import GUARD_FILE, head_mark
from learning.agents.local.local_files import PROJECT, put

CHOSEN, TOLD = "levels.json", "told.json"
MOST_TOLD = 50


def with_project_guards(briefing: dict, root: str, tops: list[str]) -> dict:
    """`tops` are the workspace's checkouts that a call concerns, the session's own first."""
    known = {top: _committed(root, top, briefing.get("language", "en")) for top in tops}
    if not any(known.values()):
        return briefing
    entries: dict[str, dict] = {}
    for top, committed in known.items():
        for entry in committed.get("guards", ()):
            absent_in = entries.setdefault(entry["key"], entry | {"absent_in": tops})["absent_in"]
            entries[entry["key"]]["absent_in"] = [
                other for other in absent_in if os.path.realpath(other) != os.path.realpath(top)
            ]
    guards = _each_once(briefing.get("guards", []), [*entries.values()])
    return briefing | {"guards": guards, "project": known[tops[0]], "shared": {one["rule"] for one in entries.values()}}


def project_news(root: str, briefing: dict, *, at_start: bool) -> list[str]:
    """The guards are told once, and a mistake in the file to each session."""
    project, told = briefing["project"], read_record(root, TOLD)
    if project["digest"] in told:
        return project["faults"] if at_start else []
    with suppress(OSError):
        put(root, PROJECT, TOLD, json.dumps(dict.fromkeys([*told, project["digest"]][-MOST_TOLD:])))
    return [project["news"], *project["faults"]] if project["guards"] or told else project["faults"]


def read_record(root: str, name: str) -> dict:
    try:
        with open(os.path.join(root, ".learning", PROJECT, name), encoding="utf-8") as file:
            return json.load(file)
    except (OSError, ValueError):
        return {}


def _committed(root: str, top: str, language: str) -> dict:
    name = f"{crc32(os.fsencode(os.path.realpath(top)))}.json"
    kept = read_record(root, name)
    chosen = read_record(root, CHOSEN)
    if kept.get("mark") == (mark := [head_mark(top), language, chosen]):
        return kept
    from learning.project.briefing import committed_briefing
    from smlearn_base.errors import Refused

    try:
        fresh = committed_briefing(top, language, chosen)
    except Refused:  # git cannot read the repository just now
        return kept
    signs = (os.path.join(root, ".learning", PROJECT), os.path.join(top, GUARD_FILE))
    if not (fresh["guards"] or fresh["faults"] or any(map(os.path.exists, signs))):
        return {}
    with suppress(OSError):
        put(root, PROJECT, name, json.dumps(fresh | {"mark": mark}, ensure_ascii=False))
    return fresh


def _each_once(own: list[dict], shared: list[dict]) -> list[dict]:
    """Whoever shared a guard has it twice. The stricter refuses, so that one `allow` lifts it."""
    from learning.guards.fields import LEVELS

    own, kept = list(own), []
    for entry in shared:
        twins = [at for at, mine in enumerate(own) if mine["guard"] == entry["guard"] and not mine.get("absent_in")]
        if all(LEVELS.index(own[at]["level"]) < LEVELS.index(entry["level"]) for at in twins):
            kept.append(entry)
            for at in twins:
                own[at] = own[at] | {"level": "observe"}
    return [*own, *kept]
