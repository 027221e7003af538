"""The typed turns of a Codex rollout, in its two envelope formats and the bare one before them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from learning.capture.lines import Record, id_from, record_at, record_of, text_at, texts_of, time_of
from learning.capture.messages import TypedMessage
from learning.capture.typed import typed_text


def is_codex(record: Record) -> bool:
    return "payload" in record or "record_type" in record or {"id", "instructions"} <= record.keys()


def codex_messages(lines: Iterable[bytes], *, session: str, at: datetime) -> Iterator[TypedMessage]:
    """`session` and `at` stand in until a line gives its own."""
    lines = iter(lines)
    opening = next(filter(record_of, lines), b"")
    first = record_of(opening)
    header = record_at(first, "payload") if first.get("type") == "session_meta" else first
    if header.get("source") in ("exec", "mcp") or "subagent" in record_at(header, "source"):
        return  # a program wrote its prompts
    session, at = text_at(header, "id") or session, time_of(header, at)
    branch = text_at(record_at(header, "git"), "branch")
    enveloped = "payload" in first
    turn = context = ""
    said: Counter[tuple[str, str, str]] = Counter()
    for line in chain([opening], lines):
        if not (_may_be_a_turn(line) if enveloped else b'"message"' in line):
            continue
        record = record_of(line)
        if enveloped and record.get("type") != "event_msg":
            continue  # the other lines repeat each prompt
        body = record_at(record, "payload") if enveloped else record
        turn = text_at(body, "turn_id") or turn
        kind, texts = _turn(body)
        if kind in ("agent_message", "AgentMessage", "assistant"):
            context = "\n".join(texts)
        elif kind in ("user_message", "UserMessage", "user") and (
            text := "\n".join(filter(None, map(typed_text, texts)))
        ):
            at = time_of(record, at)
            # A fork replays a turn under the same turn id, and a rollout may hold both kinds of event for one prompt.
            said[kind, turn, text] += 1
            yield TypedMessage(
                id_from(turn or session, text, said[kind, turn, text]), text, at, session, branch, context
            )
            context = ""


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
