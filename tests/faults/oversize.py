"""Inputs past each limit. A case writes its input, and gives the command and what the refusal must say."""

import json
import os
import shlex
import sys
from dataclasses import dataclass, field

from tests.faults.sites import DEMANDS, GLOBAL_RULES, LEDGER

SPARE_MEGABYTES = 200  # of address space, beyond what the loaded libraries take
HUGE = 210 * 2**20
DEEP = "[" * 100_000


@dataclass
class Case:
    words: list
    says: str
    more: dict = field(default_factory=dict)


def _grown(path, beginning=""):
    """One line that is larger than the memory cap. It is a hole, so it takes no room on the disk."""
    with path.open("a", encoding="utf-8") as file:
        file.write(beginning)
    os.truncate(path, HUGE)
    return path


def _written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def ledger_line(site):
    with _grown(site.folder / LEDGER, '{"raw": "').open("a") as ledger:
        ledger.write("\n")
    return Case(["events"], "longer than 256 KB")


def ledger_nesting(site):
    _written(site.folder / LEDGER, f"{DEEP}\n")
    return Case(["events"], "nested too deeply")


def event_field(site):
    site.append([site.event("long", "word " * 2001)])
    return Case(["events"], "longer than 10000 characters")


def event_file(site):
    return Case(["import", _grown(site.base / "events.csv", "ts,type,raw\n")], "larger than 64 MB")


def event_file_nesting(site):
    return Case(["import", _written(site.base / "events.json", DEEP)], "nested too deeply")


def bad_rows(site):
    return Case(["import", _written(site.base / "events.jsonl", "{}\n" * 5_000_000)], "lines or more that are not")


def table_rows(site):
    table = _written(site.base / "events.csv", "ts,type,raw\n" + "a,b,c\n" * 3_000_000)
    return Case(["import", table], "more than 200,000 rows")


def transcript_line(site):
    typed = {"type": "user", "uuid": "u", "sessionId": "s", "timestamp": "2026-01-01T00:00:00Z"}
    first = json.dumps(typed | {"message": {"role": "user", "content": "sort the rows"}})
    return Case(["import", _grown(site.base / "session.jsonl", f'{first}\n{{"type": "user')], "16 MB")


def rule_file(site):
    _grown(site.folder / GLOBAL_RULES)
    return Case(["rules"], "larger than 16 MB")


def agents_file(site):
    _grown(site.folder / "AGENTS.md")
    return Case(["connect", "codex"], "larger than 16 MB")


def state_nesting(site):
    _written(site.folder / ".learning/learn-state.json", DEEP)
    return Case(["rules"], "learn-state.json")


def spooled_record(site):
    (site.folder / ".learning/spool").mkdir(exist_ok=True)
    _grown(site.folder / ".learning/spool/1-message.json")
    return Case(["rules"], "record")


def profile_file(site):
    _grown(site.folder / ".learning/profile.toml")
    return Case(["rules"], "larger than 1 MB")


def profile_nesting(site):
    _written(site.folder / ".learning/profile.toml", f"a = {DEEP}")
    return Case(["rules"], "not valid TOML")


def mentor_list(site):
    return Case(["teach", _grown(site.base / "list.txt")], "MB")


def outcome_file(site):
    return Case(["calibration", _grown(site.base / "outcomes.csv", "confidence,correct\n")], "50 MB")


def outcome_nesting(site):
    return Case(["calibration", _written(site.base / "outcomes.json", DEEP)], "nest")


def monitor_state_nesting(site):
    return Case(["monitor", "--json", DEEP], "nest")


def patterns_file(site):
    _grown(site.base / "learned_patterns.json")
    return Case(["learner", "insight", site.base], "5 MB")


def screened_line(site):
    return Case(["screen"], "longer than", {"stdin": "x" * 5_000_000})


def _judge_that_runs(site, code):
    site.run("config", "set", "judge.command", shlex.join([sys.executable, "-S", "-c", code]))
    site.append(site.demand(DEMANDS[2], "docs"))


def judge_reply(site):
    _judge_that_runs(site, "import time\nwhile True: print('x' * 100_000, flush=True); time.sleep(0.001)")
    return Case(["learn"], "longer than")


def judge_reply_nesting(site):
    _judge_that_runs(site, """print('{"a":' * 100_000)""")
    return Case(["learn"], "stay pending")


CASES = {
    case.__name__: case
    for case in (
        *(ledger_line, ledger_nesting, event_field, event_file, event_file_nesting, bad_rows, table_rows),
        *(transcript_line, rule_file, agents_file, state_nesting, spooled_record, profile_file, profile_nesting),
        *(mentor_list, outcome_file, outcome_nesting, monitor_state_nesting, patterns_file, screened_line),
        *(judge_reply, judge_reply_nesting),
    )
}


def refusal_of(site, name):
    """The command names the cause within the memory cap, and every rule and event is still there."""
    rules, events = site.active_rules(), site.event_ids()
    case = CASES[name](site)
    done = site.attempt(*case.words, spare_megabytes=SPARE_MEGABYTES, **case.more)
    assert case.says in done.stderr, done.stderr
    assert site.active_rules() == rules and set(events) <= set(site.event_ids())
    return done
