"""Eight writers append to the ledger while two processes run rounds and a server shows its pages."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime

import httpx

from tests.faults.sites import DEMANDS, LEDGER, Site, environment_for, forking

WRITERS = 8
PAGES = ("", "rules/", "events/", "proposals/", "watch/")

# Appends each line of stdin as a shell's >> does. A slow one has the file open for a while before it writes.
WRITER = """
import random, sys, time
chance = random.Random(sys.argv[2])
for line in sys.stdin.buffer.readlines():
    with open(sys.argv[1], "ab", buffering=0) as ledger:
        time.sleep(chance.choice((0, 0, 0, 0.3)))
        ledger.write(line)
    time.sleep(chance.choice((0,) * 9 + (3,)) * chance.random())
"""


@dataclass
class Tally:
    events: int
    rounds: int
    pages: int
    archives: int


def crowd(site, *, events_each):
    site.now = datetime.now()
    expected, rules = site.event_ids(), site.active_rules()
    with ExitStack() as stack:
        learners = [Site(site.base, site.ask), Site(site.base, stack.enter_context(forking(site.base)))]
        browser = stack.enter_context(_serving(site))
        writers = []
        for number in range(WRITERS):
            events = [_event(site, number, count) for count in range(events_each)]
            expected += [event["id"] for event in events]
            writers.append(stack.enter_context(_writer(site, number, events)))

        def while_they_write(work):
            done = 0
            while not done or any(writer.poll() is None for writer in writers):
                work(done)
                done += 1
            return done

        uid = json.loads((site.folder / ".learning/workspace.json").read_text())["id"]
        with ThreadPoolExecutor() as pool:
            rounds = [pool.submit(while_they_write, lambda _, each=each: _learn(each)) for each in learners]
            pages = while_they_write(lambda n: browser.get(f"/w/{uid}/{PAGES[n % len(PAGES)]}").raise_for_status())
            finished = sum(each.result() for each in rounds)
        assert not site.rows("SELECT error FROM learning_round WHERE status = 'failed'")
    site.run("learn")
    site.assert_sound()
    assert site.event_ids() == sorted(expected), "events were lost or doubled"
    on_disk = "".join(text for path, text in site.files().items() if "question-ledger" in path)
    assert sorted(json.loads(line)["id"] for line in on_disk.splitlines()) == sorted(expected)
    assert not site.rows("SELECT key FROM learning_event WHERE NOT processed") + site.records()["bad lines"]
    assert rules.items() <= site.active_rules().items()
    assert sorted(site.active_rules().values()) == sorted(DEMANDS), "a rule was missed or doubled"
    archives = len(list(site.folder.glob(".learning/archive/*.jsonl")))
    return Tally(WRITERS * events_each, finished, pages, archives)


def _event(site, writer, count):
    demand = DEMANDS[2 + count % 3]
    # Unknown fields are not stored; this one makes the ledger grow past the size at which it is archived.
    return site.event(f"w{writer}-{count}", demand, 1 + writer, intent=demand, padding="." * 3000)


def _learn(site):
    done = site.attempt("learn")
    assert done.code == 0 or "already running" in done.stderr, done.stderr


def _writer(site, number, events):
    lines = site.base / f"writer-{number}.jsonl"
    site.append(events, lines)
    with lines.open("rb") as stdin:
        return subprocess.Popen([sys.executable, "-S", "-c", WRITER, site.folder / LEDGER, str(number)], stdin=stdin)


@contextmanager
def _serving(site):
    command = [sys.executable, "-P", "-m", "smlearn_site", "serve", "--port", "0", "--no-browser"]
    log = site.base / "server.log"
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=stderr, env=environment_for(site.base, site.home), text=True
        ) as server,
    ):
        try:
            link = httpx.URL(server.stdout.readline().split()[-1])
            with httpx.Client(base_url=link.join("/"), follow_redirects=True, timeout=60, trust_env=False) as browser:
                browser.get(link).raise_for_status()
                yield browser
        finally:
            server.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
