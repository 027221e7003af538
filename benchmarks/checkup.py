"""`smlearn checkup` on tests/data/history, against `replay` and `guard report` in release 0.2.0.

The judge is an endpoint on loopback. It answers from the history's model-made labels, and takes time in proportion to
its answer. It is quicker than a model, so only the time in which a question was open counts as the wait. The release
asks one question at a time, so its wait is the sum of those times, and is not sat through. It is taken from git,
so the benchmark needs a clone with its history.

`python -m benchmarks.checkup PROJECT TRANSCRIPTS` times the part with no model on a history of your own.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks import traffic, transcripts
from learning.judges.costs import tokens_in

RELEASE = "fa9cba3"
TOKENS_A_SECOND = 150  # about three times a model's pace
MEGABYTES = 300
Figures = list[tuple[str, float, float | None]]


class StandIn(BaseHTTPRequestHandler):
    calls: list[tuple[float, float, int]]  # when each began and ended, and its tokens
    is_sat_through: bool

    def do_POST(self) -> None:
        system, user = (
            message["content"]
            for message in json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        )
        began, schema = time.monotonic(), json.loads(system.rpartition("`answer_schema`: ")[2])
        answer = json.dumps(traffic.answer_to(json.loads(user.partition("\n")[2]) | {"answer_schema": schema}))
        usage = {"prompt_tokens": tokens_in(system + user), "completion_tokens": tokens_in(answer)}
        ended = began + usage["completion_tokens"] / TOKENS_A_SECOND
        time.sleep(max(0, ended - time.monotonic()) if self.is_sat_through else 0)
        self.calls.append((began, ended, sum(usage.values())))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}], "usage": usage}).encode())

    def log_message(self, *_: object) -> None:
        """Keep the figures readable."""


def measure() -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        sessions, project = Path(scratch, "sessions"), Path(scratch, "project")
        project.mkdir()
        shutil.copy(traffic.HISTORY / "AGENTS.md.txt", project / "AGENTS.md")
        transcripts.write_sessions(sessions, MEGABYTES * 1_000_000)
        return [*with_a_judge(), *with_no_model(project, sessions)]


def with_a_judge() -> Figures:
    sessions = str(traffic.HISTORY / "sessions")
    with tempfile.TemporaryDirectory() as scratch:
        released = Path(scratch, "release.zip")
        subprocess.run(["git", "archive", "-o", released, RELEASE], cwd=traffic.ROOT, check=True)
        shutil.unpack_archive(released, released.with_suffix(""))
        old, before = _run(released.with_suffix(""), ["replay", sessions, "--json"], ["guard", "report", "--json"])
    new, after = _run(traffic.ROOT, ["checkup", sessions, "--yes", "--json"])
    estimate, spent = after["estimate"], after["spent"]
    return [
        (
            "the wait for the judge, against release 0.2.0",
            _waited(new) / sum(end - start for start, end, _ in old),
            1 / 3,
        ),
        ("tokens, against release 0.2.0", sum(call[2] for call in new) / sum(call[2] for call in old), 2 / 3),
        ("the estimate's error, in tokens", abs(estimate["tokens"] / spent["tokens"] - 1), 0.3),
        ("the estimate's error, in calls", abs(estimate["calls"] / spent["calls"] - 1), 0.3),
        ("calls", len(new), None),
        ("calls of release 0.2.0", len(old), None),
        ("demands that became a rule or a proposal", traffic.found_in(after), None),
        ("the same with release 0.2.0", traffic.found_in(before), None),
    ]


def with_no_model(project: Path, sessions: Path) -> Figures:
    """CPU times, in a data folder that exists already."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = _environment(scratch, traffic.ROOT)
        transcripts.cost([*transcripts.SMLEARN, "config", "set", "judge.parallel", "4"], project, environment)
        bare, _ = transcripts.cost([sys.executable, "-c", transcripts.BARE_PARSE, str(sessions)], project, environment)
        seconds, _ = transcripts.cost([*transcripts.SMLEARN, "checkup", str(sessions)], project, environment)
    return [("the part with no model, against json.loads", seconds / bare, 5), ("its CPU seconds", seconds, None)]


def _run(source: Path, *commands: list[str]) -> tuple[list[tuple[float, float, int]], dict[str, Any]]:
    """The judge's calls, and what the first command printed."""
    StandIn.calls, StandIn.is_sat_through = [], source == traffic.ROOT
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        (work := Path(scratch, "work")).mkdir()
        shutil.copy(traffic.HISTORY / "AGENTS.md.txt", work / "AGENTS.md")
        address, environment = f"http://127.0.0.1:{server.server_port}", _environment(scratch, source)
        set_up = [["init"], ["config", "set", "judge.url", address], ["config", "set", "judge.model", "stand-in"]]
        printed = [
            subprocess.run([*transcripts.SMLEARN, *words], cwd=work, env=environment, capture_output=True, check=True)
            for words in (*set_up, *commands)
        ]
        server.shutdown()
    return StandIn.calls, json.loads(printed[len(set_up)].stdout)


def _environment(scratch: str, source: Path) -> dict[str, str]:
    return os.environ | {"SMLEARN_HOME": f"{scratch}/data", "HOME": scratch, "PYTHONPATH": str(source)}


def _waited(calls: list[tuple[float, float, int]]) -> float:
    """The seconds in which at least one question was open."""
    seconds = until = 0.0
    for began, ended, _ in sorted(calls):
        seconds, until = seconds + max(0, ended - max(began, until)), max(until, ended)
    return seconds


if __name__ == "__main__":
    own = [Path(name).resolve() for name in sys.argv[1:3]]
    for what, figure, target in with_no_model(*own) if own else with_a_judge():
        print(f"{what}: {figure:.2f}" + (f" (at most {target:.2f})" if target else ""))
