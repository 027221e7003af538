"""How a first import and round, and a round of 50 new events, grow with the number of events.

Each figure is the processor time of real `smlearn` commands with the offline judge. Those marked "work alone" leave
out the start of Python and its libraries, which costs the same at any size and so flatters a ratio.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

FEW, MANY, NEW = 2_000, 20_000, 50
WINDOW_DAYS = 85
LATER_ROUNDS = 3

VERBS = "add show put list check explain include move mark name state compare sort log test cite round link"
QUALITIES = "full exact short latest failing public raw missing default weekly nested cached empty final slow shared"
THINGS = (
    "unit source date total header timeout retry index migration fixture changelog traceback version licence "
    "margin forecast footnote warning schema token locale benchmark docstring import flag quota cursor checksum"
)
PLACES = "table summary chart commit report review README appendix test log diagram reply ticket dashboard script"
FRAMES = (
    "{} in the {}",
    "please {} in the {}",
    "could you {} in the {}?",
    "again, {} in the {}",
    "you forgot to {} in the {}",
    "{} in each {} too",
)
CHINESE = (
    ("请补上", "要写明", "再核对一下", "单独列出", "别漏掉", "先解释"),
    ("最新的", "分产品的", "近三年的", "同业的", "调整后的", "海外的", "季度的"),
    ("毛利率", "现金流", "存货周转", "客户集中度", "资本开支", "产能利用率", "估值假设", "数据来源", "订单", "费用率"),
)
SKILLS = ("implement", "debug", "review", "test", "commit", "docs", "plan")

# Runs a command, and leaves its processor time, that of its start, and its peak memory on the last line of stderr.
TIMED = """
import atexit, resource, sys, time
from smlearn_site.boot import boot
from smlearn_site.entry import main
boot()
if sys.argv[1] == "learn":
    import learning.judges.clustering, learning.services.running.rounds
start = time.process_time()
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
atexit.register(lambda: print(time.process_time(), start, peak(), file=sys.stderr))
main()
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    work: float
    megabytes: float


def measure() -> list[tuple[str, float, float | None]]:
    first_few, later_few = _costs(recent=FEW, old=0)
    figures: list[tuple[str, float, float | None]] = []
    for case, recent, most in (("2,000 in the window", FEW, 2.0), ("all in the window", MANY, None)):
        first, later = _costs(recent=recent, old=MANY - recent)
        start, again = f"first import and round, 20,000 events ({case})", f"round of 50, 20,000 stored ({case})"
        figures += [
            (f"{start} against 2,000", first.seconds / first_few.seconds, 12.0),
            (f"{start} against 2,000, work alone", first.work / first_few.work, None),
            (f"{start}, CPU seconds", first.seconds, None),
            (f"{start}, peak MB", first.megabytes, 500.0),
            (f"{again} against 2,000", later.seconds / later_few.seconds, most),
            (f"{again} against 2,000, work alone", later.work / later_few.work, most),
            (f"{again}, CPU seconds", later.seconds, None),
        ]
    return [
        *figures,
        ("first import and round, 2,000 events, CPU seconds", first_few.seconds, None),
        ("round of 50, 2,000 stored, CPU seconds", later_few.seconds, None),
    ]


def ledger_lines(events: int, *, from_days_ago: float, to_days_ago: float, seed: int) -> Iterator[str]:
    """Four events a session. Two in five repeat a demand in other words, a few of them often; the rest are one-offs."""
    chance, now = random.Random(seed), datetime.now()
    demands = random.Random(0).sample(list(product(*map(str.split, (VERBS, QUALITIES, THINGS, PLACES)))), 5_000)
    for number in range(events):
        days_ago = from_days_ago + (to_days_ago - from_days_ago) * number / events
        session = f"s{seed}-{number // 4}"
        event = {
            "id": f"{session}.{number % 4}",
            "ts": (now - timedelta(days=days_ago)).isoformat(timespec="seconds"),
            "session": session,
            "skill": chance.choice(SKILLS),
            "target": f"feature-{seed}-{number // 20}",
            "type": chance.choice(("correction", "correction", "question", "follow-up")),
            "raw": _sentence(chance, demands),
        }
        yield json.dumps(event, ensure_ascii=False) + "\n"


def _sentence(chance: random.Random, demands: list[tuple[str, ...]]) -> str:
    luck = chance.random()
    if luck < 0.1:
        return "".join(map(chance.choice, CHINESE))
    if luck < 0.4:
        verb, quality, thing, place = demands[int(len(demands) ** chance.random()) - 1]
        return chance.choice(FRAMES).format(f"{verb} the {quality} {thing}", place)
    names = [
        "".join(chance.choices(["ka", "lo", "mi", "ren", "tus", "vo", "dex", "pa", "shi", "bur"], k=4)) for _ in "ab"
    ]
    words = [*chance.sample(f"{QUALITIES} {THINGS} {PLACES}".split(), chance.randint(2, 6)), *names]
    chance.shuffle(words)
    return f"{chance.choice(VERBS.split())} the {' '.join(words)}"


def _costs(*, recent: int, old: int) -> tuple[Cost, Cost]:
    """Of the first import and round, and of the quickest of the later rounds."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, history = Path(scratch, "work"), Path(scratch, "history.jsonl")
        folder.mkdir()
        with history.open("w", encoding="utf-8") as file:
            file.writelines(ledger_lines(old, from_days_ago=900, to_days_ago=100, seed=1))
            file.writelines(ledger_lines(recent, from_days_ago=WINDOW_DAYS, to_days_ago=1, seed=2))
        _run(folder, "init", "--profile", "coding")
        imported, _ = _run(folder, "import", str(history))
        learned = _round(folder, old + recent)
        later = []
        for seed in range(3, 3 + LATER_ROUNDS):
            with (folder / ".learning/question-ledger.jsonl").open("a", encoding="utf-8") as ledger:
                ledger.writelines(ledger_lines(NEW, from_days_ago=1, to_days_ago=0, seed=seed))
            later.append(_round(folder, NEW))
    peak = max(imported.megabytes, learned.megabytes)
    first = Cost(imported.seconds + learned.seconds, imported.work + learned.work, peak)
    return first, min(later, key=lambda cost: cost.seconds)


def _round(folder: Path, events: int) -> Cost:
    cost, output = _run(folder, "learn", "--json")
    if (taken := json.loads(output)["audit"]["events"]["count"]) != events:
        raise RuntimeError(f"the round took {taken} events of {events}, so its time means nothing")
    return cost


def _run(folder: Path, *words: str) -> tuple[Cost, str]:
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment |= {"SMLEARN_HOME": str(folder.parent / "data"), "HOME": str(folder.parent)}
    command = [sys.executable, "-P", "-c", TIMED, *words]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=True)
    seconds, start, megabytes = map(float, done.stderr.splitlines()[-1].split())
    return Cost(seconds, seconds - start, megabytes), done.stdout


if __name__ == "__main__":
    for what, figure, _ in measure():
        print(f"{what}: {figure:.2f}")
