"""The characters that a replay of tests/data/history exchanges with a judge, against those of release 0.1.0.

The judge is this file, run as a command. It answers from the history's model-made labels, so both are told the same.
The release is taken from git, so the benchmark needs a clone with its history.
"""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
HISTORY = ROOT / "tests/data/history"
RELEASE = "8ff71d9"
TELLING_CHARACTERS = 25  # a shorter message is recognised only as a whole


def measure() -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as scratch:
        released = Path(scratch, "release.zip")
        subprocess.run(["git", "archive", "-o", released, RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(released, released.with_suffix(""))
        (old, old_found), (new, found) = _replay(released.with_suffix("")), _replay(ROOT)
    return [
        ("characters sent and received, against release 0.1.0", sum(new) / sum(old), 0.5),
        ("thousands of characters", sum(new) / 1000, None),
        ("calls", len(new), None),
        ("calls of release 0.1.0", len(old), None),
        ("demands that became a rule or a proposal", found, None),
        ("the same with release 0.1.0", old_found, None),
    ]


def _replay(source: Path) -> tuple[list[int], int]:
    """The size of each call, and how many demands were found."""
    with tempfile.TemporaryDirectory() as scratch:
        work, sizes = Path(scratch, "work"), Path(scratch, "sizes")
        work.mkdir()
        shutil.copy(HISTORY / "AGENTS.md.txt", work / "AGENTS.md")
        environment = os.environ | {"SMLEARN_HOME": f"{scratch}/data", "HOME": scratch, "PYTHONPATH": str(source)}
        for words in (
            ["init"],
            ["config", "set", "judge.command", shlex.join([sys.executable, __file__, str(sizes)])],
            ["replay", str(HISTORY / "sessions"), "--json"],
        ):
            command = [sys.executable, "-P", "-m", "smlearn_site", *words]
            printed = subprocess.run(command, cwd=work, env=environment, capture_output=True, check=True).stdout
        return [*map(int, sizes.read_text().split())], found_in(json.loads(printed))


def found_in(outcome: dict[str, Any]) -> int:
    return len({item["intent"] for item in outcome["rules"] + outcome["proposals"]} & _demands().keys())


@functools.cache
def _demands() -> dict[str, dict[str, Any]]:
    return json.loads((HISTORY / "gold.json").read_bytes())["rules"]


@functools.cache
def _typed() -> dict[str, str]:
    """The words of each user's line, with single spaces."""
    lines = (json.loads(line) for path in HISTORY.glob("sessions/*.jsonl") for line in path.read_bytes().splitlines())
    contents = {line["uuid"]: line["message"]["content"] for line in lines if line["type"] == "user"}
    texts = {
        key: said
        if isinstance(said, str)
        else " ".join(str(block.get("text") or block.get("content")) for block in said)
        for key, said in contents.items()
    }
    return {key: " ".join(text.split()) for key, text in texts.items()}


def _captured(question: dict[str, Any]) -> dict[str, Any]:
    typed, events = _typed(), []
    demands = [(name, typed.get(key, "")) for name, demand in _demands().items() for key in demand["messages"]]
    may_leave_out = "complete" in question["answer_schema"]["properties"]
    for message in question["messages"]:
        start = " ".join(message["text"].split())[:60]
        names = {
            name for name, text in demands if start == text or (len(start) >= TELLING_CHARACTERS and start in text)
        }
        about = {"id": message["id"], "type": "correction", "raw": start, "home": "general"}
        events += [about | {"norm": name} for name in sorted(names)]
        events += [] if names or may_leave_out else [{"id": message["id"]}]
    return {"events": events} | ({"complete": True} if may_leave_out else {})


def answer_to(question: dict[str, Any]) -> dict[str, Any]:
    demands = _demands()
    if question["kind"] == "capture":
        return _captured(question)
    if question["kind"] == "label":
        named = [(event["id"], event.get("norm")) for event in question["events"]]
        return {"labels": [{"id": key, "intent": name if name in demands else None} for key, name in named]}
    if question["kind"] == "drafts":
        return {"drafts": [answer_to(group | {"kind": "draft"}) | {"id": group["id"]} for group in question["groups"]]}
    if question["kind"] == "draft" and (demand := demands.get(question["intent"])):
        return {"rule": demand["gist"], "reach": "any"} | (
            {"covered": demand["gist"]} if demand["written_down"] else {}
        )
    return {"scan": {"contradictions": [], "synonyms": []}, "guard": {"guards": []}}.get(
        question["kind"], {"pass": True}
    )


if __name__ == "__main__":
    asked = sys.stdin.buffer.read().decode()
    print(answered := json.dumps(answer_to(json.loads(asked))))
    with Path(sys.argv[1]).open("a") as log:
        print(len(asked) + len(answered), file=log)
