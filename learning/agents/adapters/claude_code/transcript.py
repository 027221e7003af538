"""What was typed and done in a Claude Code transcript.

Most of its bytes are the output of tools, so a result is parsed only when it shows that it holds more than that.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from learning.agents.adapters.calls import task_ends_in
from learning.agents.adapters.claude_code.actions import (
    ATTACHED_FILE,
    HEAD_BYTES,
    REJECTION,
    note_attached,
    note_calls,
    note_progress,
    note_results,
)
from learning.capture.lines import Record, blocks_of, id_from, record_at, record_of, text_at, texts_of, time_of
from learning.capture.messages import TRANSCRIPT_MARK, TypedMessage
from learning.capture.reading import Reading
from learning.capture.typed import typed_text

_REPLY_FOLLOWS = "the user said:\n"
_MACHINE_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")
_SCRIPTS = ("sdk-cli", "sdk-py", "sdk-ts")  # as a session's entry point
AGENT_LINES_KEPT = 4
QUEUE_LOOKAHEAD = 50  # messages held back while a queued one may still turn up as a turn of its own


@dataclass
class _Held:
    message: TypedMessage
    queue: str = ""  # for one known only from the queue: waiting, sent (a user line follows) or absorbed mid-turn


def read(lines: Iterable[bytes], reading: Reading) -> Iterator[TypedMessage]:
    agent_lines: deque[bytes] = deque(maxlen=AGENT_LINES_KEPT)
    held: list[_Held] = []
    branch, at, working = "", reading.at, False
    scripted = any(record.get("entrypoint") in _SCRIPTS for record in reading.opening)
    for line in lines:
        if _is_progress(line):
            note_progress(line, reading)
            continue
        if ATTACHED_FILE.search(line, 0, HEAD_BYTES):
            note_attached(line, reading)
            continue
        if b'"tool_result"' in line:
            note_results(line, reading)
            if not _may_hold_words(line):
                continue
        elif b'"assistant"' in line and (b'"user"' not in line or record_of(line).get("type") == "assistant"):
            agent_lines.append(line)
            if working := b'"tool_use"' in line:
                note_calls(line, reading)
            continue
        elif not (b'"user"' in line or b'"queue' in line):
            continue
        record = record_of(line)
        kind = record.get("type")
        branch = text_at(record, "gitBranch") or branch
        notices = [text for text in _all_texts(record) if text.startswith("<task-notification>")]
        for ended in task_ends_in("".join(notices)):
            reading.task_ended(*ended)
        if kind == "queue-operation" and (scripted or record.get("operation") != "enqueue"):
            _leave_queue(held, text_at(record, "operation"), text_at(record, "content").strip())
            continue
        aside = kind != "user" or b'"tool_result"' in line
        if not aside and not notices and not any(map(record.get, _MACHINE_FLAGS)):
            reading.turn_begins(handed_back=not working)
        if not (text := "\n".join(filter(None, map(typed_text, _texts(record))))):
            continue
        at, reading.session = time_of(record, at), text_at(record, "sessionId") or reading.session
        uuid = text_at(record, "uuid")
        key = TRANSCRIPT_MARK + uuid if uuid else id_from(record.get("timestamp") or reading.session, text)
        context = _agent_turn(agent_lines)
        message = TypedMessage(key, text, at, reading.session, branch, context, aside=aside or text.startswith("/"))
        if kind == "queue-operation":
            held.append(_Held(message, "waiting"))
        else:
            held = [each for each in held if not _is_delivered_by(each, text, mid_turn=kind == "attachment")]
            held.append(_Held(message))
            agent_lines.clear()
        while held and (not held[0].queue or len(held) > QUEUE_LOOKAHEAD):
            yield held.pop(0).message
    reading.turn_ends(handed_back=not working)
    yield from (each.message for each in held)


def _is_progress(line: bytes) -> bool:
    """Two in three lines are. Its type is looked for before its data, where a tool's arguments cannot stand."""
    at = line.find(b'"progress"', 0, HEAD_BYTES)
    return at > 0 and line.endswith((b'"type":', b'"type": '), 0, at) and line.find(b'"data"', at, HEAD_BYTES) > 0


def _may_hold_words(result: bytes) -> bool:
    """The details repeat the result, and hold only the answers to the agent's questions besides."""
    details = result.find(b'"toolUseResult"', result.find(b'"tool_result"'))
    end = details if details >= 0 else len(result)
    return (
        result.find(b'"text"', 0, end) >= 0
        or result.find(b"the user said:", 0, end) >= 0
        or (result.find(b'"answers"', max(details, 0)) >= 0)
    )


def _all_texts(record: Record) -> list[str]:
    content = record_at(record, "message").get("content") or record_at(record, "attachment").get("prompt")
    return texts_of(content or record.get("content"))


def _texts(record: Record) -> list[str]:
    kind, attachment = record.get("type"), record_at(record, "attachment")
    if _is_a_machines(record):
        return []
    if kind == "queue-operation":
        return [text for text in texts_of(record.get("content")) if not text.startswith("/")]
    if kind == "attachment" and attachment.get("type") == "queued_command":
        is_typed = attachment.get("commandMode", "prompt") == "prompt" and not _is_a_machines(attachment)
        return texts_of(attachment.get("prompt")) if is_typed else []
    if kind != "user":
        return []
    content = record_at(record, "message").get("content")
    replies = [reply for block in blocks_of(content) if (reply := _reply_to_rejection(block))]
    texts = texts_of(content)
    if texts and texts[0].lstrip().startswith(("<command-", "<task-notification>")):
        return [*replies, texts[0]]  # what follows in the same turn is the command's body
    return [*dict.fromkeys(replies), *_own_answers(record_at(record, "toolUseResult")), *texts]


def _is_a_machines(record: Record) -> bool:
    """The desktop app and the editor pass on what is typed through the SDK, as a script would."""
    origin = record_at(record, "origin").get("kind")
    in_an_app = origin == "human" or record.get("entrypoint") in ("claude-vscode", "claude-desktop")
    return (
        any(record.get(flag) for flag in _MACHINE_FLAGS)
        or origin not in (None, "human")
        or record.get("promptSource") == "system"
        or ((record.get("promptSource") == "sdk" or record.get("entrypoint") == "sdk-cli") and not in_an_app)
    )


def _reply_to_rejection(block: Record) -> str:
    if block.get("type") != "tool_result" or not block.get("is_error"):
        return ""
    result = "\n".join(texts_of(block.get("content")))
    return result.partition(_REPLY_FOLLOWS)[2] if result.startswith(REJECTION) else ""


def _own_answers(result: Record) -> list[str]:
    """Answers to the agent's questions that were written, not picked from its options."""
    written = []
    for question in blocks_of(result.get("questions")):
        answer = rest = text_at(record_at(result, "answers"), text_at(question, "question"))
        labels = [text_at(option, "label") for option in blocks_of(question.get("options"))]
        for label in sorted(labels, key=len, reverse=True):
            rest = rest.replace(label, "")
        if rest.strip(", "):
            written.append(answer)
    return written


def _leave_queue(held: list[_Held], operation: str, text: str) -> None:
    waiting = [each for each in held if each.queue == "waiting" and (not text or each.message.text in text)]
    if operation == "popAll":  # taken back into the editor
        held[:] = [each for each in held if each not in waiting]
    elif waiting:
        waiting[0].queue = "absorbed" if operation == "remove" else "sent"


def _is_delivered_by(held: _Held, text: str, *, mid_turn: bool) -> bool:
    """Several queued messages may arrive joined as one turn."""
    if not held.queue or (held.queue == "absorbed" and not mid_turn):
        return False
    return f"\n{held.message.text}\n" in f"\n{text}\n"


def _agent_turn(agent_lines: deque[bytes]) -> str:
    """Its last words, and the tool that it reached for after them, which is what a rejection answers."""
    action = ""
    for line in reversed(agent_lines):
        record = record_of(line)
        if record.get("isSidechain"):
            continue
        content = record_at(record, "message").get("content")
        for block in blocks_of(content):
            if block.get("type") == "tool_use" and not action:
                given = record_at(block, "input")
                action = f"[{text_at(block, 'name')}] {text_at(given, 'command') or text_at(given, 'file_path')}"
        if words := "\n".join(texts_of(content)).strip():
            return f"{words}\n{action}".strip()
    return action.strip()
