"""The checkup from start to end. Whatever stops it, it ends with what is known so far and the next step."""

import sys
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from learning.agents.checkout import checkout_top
from learning.capture.finding import find_transcripts
from learning.engine.plan import OFFER
from learning.judges.protocol import Judge
from learning.models import Workspace
from learning.selectors.checkup import Checkup
from learning.selectors.instructions.reports import standing_json
from learning.selectors.lists import proposals_json
from learning.selectors.settings import configured_judge
from learning.services.running.checkups.reading import Look, Reading, checkup_look, checkup_read, costs_note
from learning.services.running.checkups.starting import checkup_start
from learning.services.running.estimates import Estimate
from learning.services.running.workspaces import workspace_register
from learning.services.storing.events import events_store
from learning.workspace.marker import find_root
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.checkup import prompts
from smlearn_site.cli.checkup.screen import Screen
from smlearn_site.cli.common import printable, say_json, speak, warn
from smlearn_site.cli.decide import ACTOR
from smlearn_site.cli.history import history_in

INTERRUPTED = 130
AGAIN = Words("The answers so far are kept. Run `smlearn checkup` again to go on; nothing is paid for twice.")


class Run:
    def __init__(
        self, folder: Path, paths: tuple[Path, ...], *, yes: bool, weeks: int | None, start: bool, as_json: bool
    ) -> None:
        self.paths, self.yes, self.weeks, self.start, self.as_json = paths, yes, weeks, start, as_json
        self.may_ask = not as_json and at_a_terminal()
        self.screen = Screen(stderr=as_json)
        self.workspace = _workspace_around(folder)
        self.estimate = Estimate()
        self.reading: Reading | None = None
        self.ending: list[Words] = []

    def whole(self) -> None:
        try:
            look = self._look()
            self._read(look)
        except (KeyboardInterrupt, click.Abort):
            self.ending = [Words("Stopped."), AGAIN if self.reading else Words("Run `smlearn checkup` again to go on.")]
            self._report()
            sys.exit(INTERRUPTED)
        checkup = self._report()
        if not self.as_json and not checkup.is_cut_short:
            self._start(checkup)

    def _look(self) -> Look:
        workspace = self.workspace
        with _progress() as progress:
            progress.add_task(printable(Words("Reading past sessions")), total=None)
            if self.paths:
                history = history_in(workspace, self.paths, False, "")
                events_store(workspace, history.events, historical=True)
                look = checkup_look(workspace, history.transcripts, warn, named=history.transcripts)
            else:
                found = find_transcripts(Path(workspace.root))
                look = checkup_look(workspace, found.paths, warn, remark=found.remark)
        checkup = Checkup(workspace)
        if not self.as_json:
            self.screen.opening(checkup)
        if remark := checkup.noted["remark"]:
            self.screen.line(Words.from_json(remark), "dim")
        if not self.as_json:
            self.screen.instructions(checkup)
        self.estimate = look.estimate(self.weeks)
        costs_note(look, None if self.weeks else self.estimate)
        return look

    def _read(self, look: Look) -> None:
        judge, weeks = configured_judge(), self.weeks
        if not (self.estimate.calls or Checkup(self.workspace).is_cut_short):
            if not (look.typed or self.workspace.events.exists()):
                self.ending = [
                    Words(
                        "If its transcripts are elsewhere, name them: `smlearn checkup PATH`. To learn from your next "
                        "sessions, run `smlearn connect AGENT`."
                    )
                ]
            return
        prompts.offer_tell(self.screen, judge, self.estimate)
        agreed = (judge, weeks) if judge and self.yes else None
        if not agreed and self.may_ask:
            agreed = prompts.spending_ask(self.screen, look, judge, weeks)
        if not agreed:
            self.ending = [prompts.next_step(judge)]
            return
        if agreed[1] != weeks:
            self.estimate = look.estimate(agreed[1])
        self._judge(look, *agreed)

    def _judge(self, look: Look, judge: Judge, weeks: int | None) -> None:
        with _progress() as progress:
            bar = progress.add_task("", total=self.estimate.calls)

            def on_progress(calls: int, step: Words) -> None:
                if not progress.console.is_terminal and printable(step) != progress.tasks[0].description:
                    warn(step)
                progress.update(bar, description=printable(step), completed=min(calls, self.estimate.calls - 1))

            self.reading = Reading(self.workspace, judge, on_progress)
            if not checkup_read(look, self.reading, weeks=weeks):
                self.ending = [Words("The model did not get to the end: {cause}", cause=self.reading.refusal), AGAIN]

    def _report(self) -> Checkup:
        self.workspace.refresh_from_db()
        checkup, screen = Checkup(self.workspace), self.screen
        if self.as_json:
            say_json(self._as_json(checkup))
        else:
            if self.reading:
                screen.line()
                screen.console.rule(style="dim")
                screen.opening(checkup)
            screen.repeats(checkup)
            if self.reading:
                screen.instructions(checkup)
            screen.claims(checkup)
            screen.line()
            if self.reading and self.reading.calls:
                calls, tokens = self.reading.calls, self.reading.tokens
                screen.line(
                    Words("This took {calls:call|calls} and {tokens:,} tokens.", calls=calls, tokens=tokens), "dim"
                )
        for words in self.ending:
            screen.line(words)
        return checkup

    def _as_json(self, checkup: Checkup) -> dict[str, object]:
        language, reading = self.workspace.profile.language, self.reading
        proposals = {row["id"]: row for row in proposals_json(self.workspace, language)}
        return {
            "sessions": checkup.noted.get("sessions", 0),
            "instructions": [standing_json(one, language) for one in checkup.standings],
            "rules": [proposals[one.offer.code] for one in checkup.offers if one.offer],
            "proposals": [row for row in proposals.values() if row["kind"] != OFFER],
            "claims": checkup.claims or None,
            "estimate": asdict(self.estimate),
            "spent": asdict(Estimate(reading.calls, reading.tokens) if reading else Estimate()),
            "finished": bool(checkup.noted.get("finished")),
            "judge_error": reading.failure if reading and checkup.is_cut_short else "",
        }

    def _start(self, checkup: Checkup) -> None:
        if checkup.offers:
            self.screen.line(Words("For more of your own words, run `smlearn open` and choose Checkup."), "dim")
        if not (steps := prompts.what_would_start(checkup)):
            return
        chosen = checkup.offers if self.start else None
        if chosen is None and self.may_ask:
            chosen = prompts.starting_ask(self.screen, checkup, steps)
        if chosen is None:
            self.screen.line(Words("Nothing was started. `smlearn checkup --start` would {steps}.", steps=steps))
            return
        offers = [(one.offer, one.offer.version) for one in chosen if one.offer]
        agents, enforced = [agent.name for agent in checkup.unconnected], [one.code for one in checkup.enforceable]
        for words in checkup_start(self.workspace, offers, agents, enforced, actor=ACTOR):
            self.screen.line(words)


def at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _workspace_around(folder: Path) -> Workspace:
    root = Path(find_root(str(folder)) or checkout_top(str(folder)) or folder)
    if root in (Path.home().resolve(), root.parent) and not find_root(str(root)):
        raise Refused("{root} holds more than one project. Run the checkup in a project's own folder.", root=root)
    registered = workspace_register(root)
    speak(registered.workspace.profile.language)
    for note in registered.notes:
        warn(note)
    return registered.workspace


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False)
