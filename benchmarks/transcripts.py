"""Importing generated transcripts through the real command, against a bare `json.loads` of each line.

Run `python -m benchmarks.transcripts [MEGABYTES]`. Times are CPU times, so that a busy machine matters less.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

LINES_A_SESSION = 2_000
TYPED_ONE_IN = 100
SMLEARN = [sys.executable, "-P", "-m", "smlearn_site"]
BARE_PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    with path.open("rb") as lines:
        for line in lines:
            try:
                json.loads(line)
            except ValueError:
                pass
"""
THINGS = ("export", "login form", "invoice job", "cache layer", "search index", "billing page", "upload queue")
TYPED = (
    "Add pagination to the {thing} and show {n} rows a page.",
    "The {thing} fails after about {n} requests. Find out what is going on and fix it.",
    "Could you split the {thing} into smaller functions? It has grown past {n} lines.",
    "Don't add comments that repeat the code, I counted {n} in the {thing}.",
    "Why does the {thing} need {n} queries for one request?",
    "把 {thing} 的超时改成 {n} 秒，然后看一下日志。",
    "以后改完 {thing} 先跑测试，这次又挂了 {n} 个。",
    "continue",
)


def measure(megabytes: int = 700) -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as scratch:
        sessions, workspace = Path(scratch, "sessions"), Path(scratch, "workspace")
        workspace.mkdir()
        typed = write_sessions(sessions, megabytes * 1_000_000)
        environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        environment |= {"SMLEARN_HOME": str(Path(scratch, "data")), "HOME": scratch}
        cost([*SMLEARN, "init"], workspace, environment)
        bare, _ = cost([sys.executable, "-c", BARE_PARSE, str(sessions)], workspace, environment)
        seconds, memory = cost([*SMLEARN, "import", str(sessions)], workspace, environment)
        listed = subprocess.check_output([*SMLEARN, "messages", "--json"], cwd=workspace, env=environment)
    if (stored := len(json.loads(listed))) != typed:
        raise RuntimeError(f"{typed} messages were typed, but {stored} were stored")
    return [
        (f"importing {megabytes} MB of transcripts with their actions, against json.loads", seconds / bare, 3),
        ("its peak memory, in MB", memory, 300),
        (f"its CPU seconds, for {typed} typed messages", seconds, None),
    ]


def cost(command: list[str], folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one process."""
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def write_sessions(folder: Path, size: int) -> int:
    """Returns how many lines were typed."""
    folder.mkdir()
    chance = random.Random(7)
    began = datetime.now(UTC) - timedelta(days=30)
    typed = 0
    for number in count():
        if size <= 0:
            break
        session = str(uuid.UUID(int=chance.getrandbits(128)))
        text = "".join(_lines(session, began + timedelta(minutes=30 * number), chance))
        size -= (folder / f"{session}.jsonl").write_bytes(text.encode())
        typed += LINES_A_SESSION // TYPED_ONE_IN
    return typed


def _lines(session: str, began: datetime, chance: random.Random) -> Iterator[str]:
    """Claude Code's lines: a typed turn, tool calls with their results, and the agent's closing words."""
    parent = None
    for number in range(LINES_A_SESSION):
        key, step = str(uuid.UUID(int=chance.getrandbits(128))), number % TYPED_ONE_IN
        thing = chance.choice(THINGS)
        if step == 0:
            body = _user(chance.choice(TYPED).format(thing=thing, n=number))
        elif step == TYPED_ONE_IN - 1:
            words = f"I changed the {thing} and ran its {number} tests, which pass. " * chance.randint(1, 12)
            body = _agent({"type": "text", "text": words}, key)
        elif step % 2:
            call = {"command": f"grep -rn '{thing}' src", "description": f"Look for the {thing}"}
            body = _agent({"type": "tool_use", "id": f"toolu_{key[:8]}", "name": "Bash", "input": call}, key)
        else:
            output = f'src/app.py:{number}:    result = handle(request, "{thing}")\n' * int(chance.expovariate(1 / 10))
            body = _user([{"tool_use_id": f"toolu_{key[:8]}", "type": "tool_result", "content": output}])
            body["toolUseResult"] = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        line = {"parentUuid": parent, "isSidechain": False, "userType": "external", "cwd": "/home/dev/shop"}
        line |= {"sessionId": session, "version": "2.1.240", "gitBranch": "main", **body, "uuid": key}
        line["timestamp"] = (began + timedelta(seconds=number)).isoformat()
        parent = key
        yield json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n"


def _user(content: object) -> dict[str, object]:
    return {"type": "user", "message": {"role": "user", "content": content}}


def _agent(block: dict[str, object], key: str) -> dict[str, object]:
    message = {"model": "example-model", "id": f"msg_{key[:8]}", "type": "message", "role": "assistant"}
    usage = {"input_tokens": 900, "output_tokens": 40}
    return {"type": "assistant", "message": {**message, "content": [block], "usage": usage}, "requestId": key[:13]}


if __name__ == "__main__":
    for what, figure, target in measure(*map(int, sys.argv[1:2])):
        print(f"{what}: {figure:.2f}" + (f" (at most {target})" if target else ""))
