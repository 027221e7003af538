"""Pieces of work, and what each must come to however it was disturbed."""

import signal
from pathlib import Path

from tests.faults.sites import DEMANDS, LEDGER

# These count rounds, and a command that is killed after its commit and given again has run one more.
COUNTING_FILES = (".learning/learn-state.json", ".learning/agents/briefing.json")


def importing(site):
    history = site.base / "history.jsonl"
    site.append([site.event(f"old{n}", f"an old request, number {n}", 200) for n in range(950)], history)
    site.append(["not an event"], history)
    return ["import", history, Path(__file__).parents[1] / "data/agents"]


def learning(site):
    site.append(site.demand(DEMANDS[2], "general") + site.demand(DEMANDS[3], "implement"))
    site.append([site.event("standing", "From now on write dates as YYYY-MM-DD")])
    return ["learn"]


def rendering(site):
    for path in [*site.folder.glob(".learning/**/*.md"), site.folder / ".learning/agents/briefing.json"]:
        path.unlink()
    return ["rebuild"]


def archiving(site):
    site.append([site.event(f"long{n}", f"an old request, number {n}", 200, padding="." * 5000) for n in range(30)])
    site.append(["not an event"])
    return ["learn"]


def revoking(site):
    return ["revoke", next(code for code, text in site.active_rules().items() if text == DEMANDS[1])]


WORKS = {work.__name__: work for work in (importing, learning, rendering, archiving, revoking)}


class Trial:
    """One undisturbed run shows the steps there are, and what every other run must come to in the end."""

    def __init__(self, site, work, copy):
        self.site, self.copy = site, copy
        self.words = WORKS[work](site)
        site.save(copy)
        site.restore(copy)
        before = site.files()
        done = site.run(*self.words, kill_at=0)
        self.records, self.files = site.records(), site.files()
        self.whole = {*before.items(), *self.files.items(), *map(tuple, done.renamed)}
        self.steps = dict(enumerate(done.steps, 1))
        if work == "archiving":
            first = next(number for number, step in self.steps.items() if "archive" in step)
            self.steps = {number: step for number, step in self.steps.items() if number >= first}

    def reset(self):
        self.site.restore(self.copy)

    def kill_at(self, number):
        self.reset()
        assert self.site.attempt(*self.words, kill_at=number).code == -signal.SIGKILL, "the step was never reached"
        self.assert_heals()

    def assert_heals(self):
        """No file is half written, any command brings the files up to date, and this one again finishes the work."""
        site = self.site
        for path, text in site.files().items():
            assert (path, text) in self.whole or not text or path.endswith(".tmp"), f"{path} is half written"
            assert text or not self.files.get(path) or path.endswith((LEDGER, "trial-log.md")), f"{path} is empty"
        site.run("status")
        site.assert_sound()
        site.run(*self.words)
        site.assert_sound()
        records, files = site.records(), site.files()
        for kind in self.records:
            assert records[kind] == self.records[kind], f"the {kind} differ"
        for path in {*files, *self.files}.difference(COUNTING_FILES):
            assert files.get(path) == self.files.get(path), f"{path} differs"
