"""What was typed and done in a Codex rollout, in its two envelope formats and the bare one before them."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from learning.agents.adapters.calls import is_patch_command, outcome_of_status
from learning.capture.lines import Record, id_from, record_at, record_of, text_at, texts_of, time_of
from learning.capture.messages import TypedMessage
from learning.capture.reading import Reading
from learning.capture.typed import typed_text
from learning.guards.actions import Action
from learning.guards.edits import added_in_diff, patch_edits

_PROMPTS = ("user_message", "UserMessage", "user")
_ACTING = (b'"CommandExecution"', b'"FileChange"', b'"McpToolCall"', b'"function_call', b'"custom_tool_call')
_EXIT_STATUS = re.compile(r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(\d{1,3})', re.MULTILINE)
MOST_DAYS = 14  # with sessions, from the day on which a session began, that are searched for its subagents
_PROGRAMS = {"exec", "mcp", "subagent", "internal"}  # as a session's source


def folder_in(line: Record) -> str:
    named = re.search(r"<cwd>([^<]+)</cwd>", " ".join(texts_of(line.get("content"))))
    return text_at(record_at(line, "payload"), "cwd") or (named[1] if named else "")


def parent_in(line: Record) -> str:
    """The thread that started this one, if it is a subagent's."""
    spawn = record_at(record_at(record_at(record_at(line, "payload"), "source"), "subagent"), "thread_spawn")
    return text_at(spawn, "parent_thread_id")


def subagents_of(rollout: Path) -> list[Path]:
    """Their rollouts lie among the sessions' own, written after the parent's began."""
    day = rollout.parent
    days = [later for later in sorted(day.parent.parent.glob("*/*")) if later >= day] if day.name.isdecimal() else [day]
    found, names = [], rollout.name
    for path in (path for one in days[:MOST_DAYS] for path in sorted(one.glob("rollout-*.jsonl"))):
        if path != rollout and (parent := _parent_of(path)) and parent in names:
            found.append(path)
            names += path.name  # a subagent may start others
    return found


@lru_cache(maxsize=4096)
def _parent_of(rollout: Path) -> str:
    with suppress(OSError), rollout.open("rb") as lines:
        return parent_in(record_of(first)) if b"thread_spawn" in (first := lines.readline(2**20)) else ""
    return ""


def read(lines: Iterable[bytes], reading: Reading) -> Iterator[TypedMessage]:
    first = reading.opening[0] if reading.opening else {}
    header = record_at(first, "payload") if first.get("type") == "session_meta" else first
    scripted = bool(_PROGRAMS & {text_at(header, "source"), *record_at(header, "source")})
    reading.session, at = text_at(header, "id") or reading.session, time_of(header, reading.at)
    branch = reading.branch = text_at(record_at(header, "git"), "branch")
    if parent := parent_in(first):
        reading.session, reading.is_a_subagents = text_at(header, "session_id") or parent, True
    enveloped, working = "payload" in first, False
    turn = context = ""
    said: Counter[tuple[str, str, str]] = Counter()
    for line in lines:
        if reading.actions_of and any(mark in line for mark in _ACTING):
            record = record_of(line)
            _note(record_at(record, "payload") if enveloped else record, time_of(record, at), reading)
            working = True
        if not (_may_be_a_turn(line) if enveloped else b'"message"' in line):
            continue
        record = record_of(line)
        if enveloped and record.get("type") != "event_msg":
            continue  # the other lines repeat each prompt
        body = record_at(record, "payload") if enveloped else record
        turn = text_at(body, "turn_id") or turn
        kind, texts = _turn(body)
        if kind in ("agent_message", "AgentMessage", "assistant"):
            context, working = "\n".join(texts), False
        elif kind in ("task_started", "turn_started") or (kind in _PROMPTS and not turn):
            reading.turn_begins(handed_back=not working)
        if kind in _PROMPTS and not scripted and (text := "\n".join(filter(None, map(typed_text, texts)))):
            at, session = time_of(record, at), reading.session
            # A fork replays a turn under the same turn id, and a rollout may hold both kinds of event for one prompt.
            said[kind, turn, text] += 1
            key = id_from(turn or session, text, said[kind, turn, text])
            yield TypedMessage(key, text, at, session, branch, context)
            context = ""
    reading.turn_ends(handed_back=not working)


def _note(body: Record, at: datetime, reading: Reading) -> None:
    """Newer rollouts list each command and change as an item. Older ones have only the model's calls."""
    item, key = record_at(body, "item"), text_at(body, "call_id")
    if body.get("type") == "item_completed":
        key, status = text_at(item, "id"), item.get("status")
        if not reading.awaits(key):
            reading.call(key, _changes(item) or _mcp_call(item) or _command(item.get("command"), item), at=at)
        outcome = outcome_of_status(item.get("exit_code", {"completed": 0, "failed": 1}.get(str(status))))
        reading.result(key, outcome, refused=status == "declined", output=text_at(item, "aggregated_output"))
    elif body.get("type") in ("function_call", "custom_tool_call") and not _lists_items(reading):
        given = record_of(text_at(body, "arguments").encode(errors="replace"))
        actions = _command(given.get("cmd") or given.get("command"), given)
        patch = text_at(body, "input") or text_at(given, "input")
        reading.call(key, patch_edits(patch) if body.get("name") == "apply_patch" else actions, at=at)
    elif reading.awaits(key) and (status := _EXIT_STATUS.search(text_at(body, "output"))):
        reading.result(key, outcome_of_status(int(status[1])), output=text_at(body, "output"))


def _lists_items(reading: Reading) -> bool:
    return any(record_at(record, "payload").get("type") == "item_completed" for record in reading.opening)


def _mcp_call(item: Record) -> list[Action]:
    name = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
    return [Action("tool", text=name)] if item.get("type") == "McpToolCall" else []


def _command(given: object, call: Record) -> list[Action]:
    words = [word for word in given if isinstance(word, str)] if isinstance(given, list) else []
    line = words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else shlex.join(words)
    action = Action("command", text=given if isinstance(given, str) else line)
    action.folder = unquote((text_at(call, "workdir") or text_at(call, "cwd")).removeprefix("file://"))
    action.powershell = "-Command" in words[1:2]
    return patch_edits(action.text) if is_patch_command(action) else [action] if action.text else []


def _changes(item: Record) -> list[Action]:
    changes = {path: change for path, change in record_at(item, "changes").items() if isinstance(change, dict)}
    return [
        Action("edit", path=path, created=True, text=text_at(change, "content"))
        if change.get("type") == "add"
        else Action("edit", path=path, text=added_in_diff(text_at(change, "unified_diff").splitlines()))
        for path, change in changes.items()
    ]


def _may_be_a_turn(line: bytes) -> bool:
    return b'"event_msg"' in line and (b'essage"' in line or b'_started"' in line)


def _turn(body: Record) -> tuple[str, list[str]]:
    kind = text_at(body, "type")
    if kind == "item_completed":
        item = record_at(body, "item")
        return text_at(item, "type"), texts_of(item.get("content"))
    if kind == "message":
        return text_at(body, "role"), texts_of(body.get("content"))
    return kind, [text_at(body, "message")]
