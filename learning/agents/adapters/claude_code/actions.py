"""The tool calls in a Claude Code transcript, and how each ended.

Most of its bytes are the output of tools, so a result is parsed only when it can tell more than that all went well.
"""

import re

from learning.capture.lines import Record, blocks_of, record_at, record_of, text_at, texts_of, time_of
from learning.capture.reading import Reading

REJECTION = "The user doesn't want to proceed with this tool use."
_REFUSALS = (REJECTION, "The user doesn't want to take this action", "PreToolUse:")
_ACTING_TOOL = re.compile(rb'"name":\s*"(?:Bash|PowerShell|Write|Read|Grep|\w*Edit|mcp__[^"]*)"')
_ERROR = re.compile(rb'"is_error":\s*true')
_OVERWRITTEN = re.compile(rb'"type":\s*"update"')
_NESTED_TURN = re.compile(rb'"data": ?\{ ?"(?:message"|type": ?"agent_progress)')
ATTACHED_FILE = re.compile(rb'"attachment": ?\{ ?"type": ?"file"')
HEAD_BYTES = 1_000  # in which a line says what it is
_ID_REACH = 200


def note_progress(line: bytes, reading: Reading) -> None:
    """Older versions keep a subagent's calls only here, inside the agent's own transcript."""
    if not reading.actions_of or not _NESTED_TURN.search(line, 0, HEAD_BYTES):
        return
    if (repeats := line.find(b',"normalizedMessages":')) > 0 and b'"data":{"message":' in line[:HEAD_BYTES]:
        line = line[:repeats] + b"}}"  # the rest is the subagent's whole conversation once more
    if b'"tool_use_id"' in line:
        note_results(line, reading)
    else:
        note_calls(line, reading)


def note_calls(line: bytes, reading: Reading) -> None:
    if not reading.actions_of or not _ACTING_TOOL.search(line):
        return
    record = record_of(line)
    reading.session = text_at(record, "sessionId") or reading.session
    reading.branch = text_at(record, "gitBranch") or reading.branch
    turn = _turn_in(record)
    at = time_of(turn, reading.at, local=False)
    for block in blocks_of(record_at(turn, "message").get("content")):
        if block.get("type") == "tool_use":
            actions = reading.actions_of(text_at(block, "name"), block.get("input"))
            reading.call(text_at(block, "id"), actions, at=at, folder=text_at(record, "cwd"))


def note_attached(line: bytes, reading: Reading) -> None:
    """A file that the person named with `@` is shown to the agent as if it had read it."""
    record = record_of(line) if reading.actions_of else {}
    if reading.actions_of and (name := text_at(record_at(record, "attachment"), "filename")):
        reading.session = text_at(record, "sessionId") or reading.session
        reading.branch = text_at(record, "gitBranch") or reading.branch
        at, actions = time_of(record, reading.at, local=False), reading.actions_of("Read", {"file_path": name})
        reading.call(text_at(record, "uuid"), actions, at=at, folder=text_at(record, "cwd"))


def note_results(line: bytes, reading: Reading) -> None:
    if not reading.awaits_any:
        return
    after_names = line.split(b'"tool_use_id"')[1:]  # several times as fast as an expression
    named = (rest[:_ID_REACH].partition(b'"')[2].partition(b'"')[0].decode(errors="replace") for rest in after_names)
    if not (keys := [key for key in named if reading.awaits(key)]):
        return
    overwrites = any(map(reading.creates, keys)) and _OVERWRITTEN.search(line)
    if not (overwrites or any(map(reading.needs_result, keys)) or _ERROR.search(line)):
        for key in keys:
            reading.result(key, "ok")
        return
    turn = _turn_in(record_of(line))
    details = record_at(turn, "toolUseResult")
    for block in blocks_of(record_at(turn, "message").get("content")):
        failed, said = bool(block.get("is_error")), "".join(texts_of(block.get("content")))
        if failed and said.startswith("<tool_use_error>"):
            reading.never_started(text_at(block, "tool_use_id"))
        reading.result(
            text_at(block, "tool_use_id"),
            "failed" if failed else "ok",
            refused=failed and ("toolDenialKind" in turn or said.startswith(_REFUSALS)),
            output=said,
            replaced=text_at(details, "originalFile") if overwrites else None,
            task=text_at(details, "backgroundTaskId"),
        )


def _turn_in(record: Record) -> Record:
    return record_at(record_at(record, "data"), "message") if record.get("type") == "progress" else record
