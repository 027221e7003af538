"""Messages, transcript lines and made-up secrets for these tests."""

import itertools
import json
from datetime import timedelta
from pathlib import Path

from learning import clock
from learning.capture.messages import TypedMessage
from learning.capture.transcripts import read_transcript

DATA = Path(__file__).parents[1] / "data"
_numbers = itertools.count()

# Put together here, so that no scanner takes this file for a leak.
API_KEY = "sk-" + "proj-" + "a1B2c3D4e5F6g7H8i9J0k1L2"
BEARER = "q7Wm2" * 6
PASSWORD = "tr0ub4dor"
KEY_BODY = "MIIEvQIBADAN" + "x" * 40
PRIVATE_KEY = "-----BEGIN " + f"RSA PRIVATE KEY-----\n{KEY_BODY}\n-----END " + "RSA PRIVATE KEY-----"


def typed(text, *, session="s1", days_ago=0, id=None, **fields):
    number = next(_numbers)
    at = clock.now() - timedelta(days=days_ago, hours=1) + timedelta(milliseconds=number)
    return TypedMessage(id or f"t-{number}", text, at, session, **fields)


def on_three_days(*texts):
    return [typed(text, session=f"s{day}", days_ago=3 - day) for day, text in enumerate(texts)]


def user_line(content, **fields):
    line = {"type": "user", "sessionId": "s1", "uuid": f"u{next(_numbers)}", "timestamp": clock.now().isoformat()}
    return line | {"message": {"role": "user", "content": content}} | fields


def agent_line(*blocks):
    return {"type": "assistant", "sessionId": "s1", "message": {"role": "assistant", "content": list(blocks)}}


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def read(path):
    """The messages, and the warnings in English."""
    warnings = []
    return list(read_transcript(path, warnings.append)), [warning.en for warning in warnings]


def texts_in(path):
    return [message.text for message in read(path)[0]]


def places_holding(text, folder):
    """Every table and every file under `folder` in which the text occurs."""
    from django.apps import apps

    tables = [model.__name__ for model in apps.get_models() if text in str(list(model.objects.values()))]
    spellings = (text.encode(), json.dumps(text)[1:-1].encode())
    files = [path for path in folder.rglob("*") if path.is_file() and any(s in path.read_bytes() for s in spellings)]
    return tables + [path.relative_to(folder).as_posix() for path in files]


class Reader:
    """A judge that answers `capture` from a table of texts, and passes on everything else."""

    name = "reader"

    def __init__(self, findings):
        self.findings, self.questions = findings, []

    def ask(self, question):
        from learning.judges.protocol import Reply

        self.questions.append(question)
        if question["kind"] != "capture" or self.findings is None:
            return Reply({"pass": True}, 0, 0)
        events = [
            {"id": message["id"], **finding}
            for message in question["messages"]
            for finding in self.findings.get(message["text"], [{"type": None}])
        ]
        return Reply({"events": events}, 0, 0)


def judged(workspace, findings, most=None):
    from learning.services.judging.capture import capture_ask
    from learning.services.judging.questions import Asker

    reader = Reader(findings)
    capture_ask(workspace, Asker(workspace, reader), most=most)
    return reader
