"""What was typed and done in a session of Copilot CLI."""

from collections.abc import Iterable, Iterator

from learning.agents.adapters.calls import outcome_of_status
from learning.capture.lines import Record, id_from, record_at, record_of, text_at, time_of
from learning.capture.messages import TypedMessage
from learning.capture.reading import Reading
from learning.capture.typed import typed_text


def context_in(line: Record) -> Record:
    return record_at(record_at(line, "data"), "context")


def read(lines: Iterable[bytes], reading: Reading) -> Iterator[TypedMessage]:
    start = next((record for record in reading.opening if record.get("type") == "session.start"), {})
    reading.session = text_at(record_at(start, "data"), "sessionId") or reading.session
    branch, at, context, working = text_at(context_in(start), "branch"), reading.at, "", False
    reading.branch = branch
    for line in lines:
        if b'.message"' not in line and not (reading.actions_of and b'"tool.execution_' in line):
            continue
        record = record_of(line)
        kind, data, at = record.get("type"), record_at(record, "data"), time_of(record, at)
        key = text_at(data, "toolCallId")
        if kind == "assistant.message":
            context, working = text_at(data, "content") or context, bool(data.get("toolRequests"))
        elif kind == "tool.execution_start" and reading.actions_of:
            reading.call(key, reading.actions_of(text_at(data, "toolName"), data.get("arguments")), at=at)
        elif kind == "tool.execution_complete":
            status = record_at(data, "shellExecution").get("exitCode", int(not data.get("success")))
            refused = record_at(data, "error").get("code") in ("denied", "rejected")
            reading.result(
                key, outcome_of_status(status), refused=refused, output=text_at(record_at(data, "result"), "content")
            )
        elif kind == "user.message" and (text := typed_text(text_at(data, "content"), text_at(data, "source"))):
            reading.turn_begins(handed_back=not working)
            yield TypedMessage(
                id_from(reading.session, record.get("id"), text), text, at, reading.session, branch, context
            )
            context = ""
    reading.turn_ends(handed_back=not working)
