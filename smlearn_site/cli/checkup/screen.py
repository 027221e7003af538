"""The checkup in one screen of the terminal. It uses no word that a newcomer would have to look up."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from learning.selectors.checkup import Checkup, Finding, Repeat
from smlearn_base.words import Words, about
from smlearn_site.cli.common import printable

WIDEST = 110
QUOTED_REPEATS = 5
FINDINGS_SHOWN = {"not-loaded": 2, "stale": 2, "ignored": 3, "works": 2}
COLOURS = {"not-loaded": "red", "stale": "yellow", "ignored": "red", "works": "green"}
BAR = 24


class Screen:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr, highlight=False)
        self.console.width = min(self.console.width, WIDEST) if self.console.is_terminal else WIDEST

    def line(self, text: object = "", style: str = "") -> None:
        self.console.print(_text(text, style), soft_wrap=not self.console.is_terminal)

    def heading(self, title: Words, remark: object = "") -> None:
        self.line()
        self.console.print(Text.assemble(_text(title, "bold cyan"), "  " if remark else "", _text(remark, "dim")))

    def opening(self, checkup: Checkup) -> None:
        self.line(Words("SM Learn checkup of {name}", name=checkup.workspace.name), "bold")
        self.line(checkup.read, "dim")

    def repeats(self, checkup: Checkup) -> None:
        if checkup.offers:
            self.heading(Words("What you keep repeating"), Words("and the rule that would end it"))
            self._repeats(checkup.offers, numbered=True)
        if checkup.unworded:
            self.heading(Words("What you keep repeating"), Words("so far; no rule is worded yet"))
            self._repeats(checkup.unworded, numbered=False)
        if checkup.noted.get("finished") and not checkup.offers:
            self.heading(Words("What you keep repeating"))
            self._note(Words("Nothing new came up often enough for a rule."))
        if checkup.in_force:
            self._note(Words("In force already: {count:rule|rules}. See `smlearn rules`.", count=checkup.in_force))
        if checkup.undecided:
            self._note(Words("{count} more need a closer look: `smlearn proposals`.", count=checkup.undecided))

    def instructions(self, checkup: Checkup) -> None:
        if not checkup.standings:
            self.heading(Words("Your instructions"))
            self._note(Words("No instructions were found in files such as CLAUDE.md or AGENTS.md."))
            return
        self.heading(Words("Your instructions"), Words("what your agent does with them"))
        table = _grid("left", "left")
        left_out = 0
        for verdict, name, _meaning, findings in checkup.sections:
            most = FINDINGS_SHOWN.get(verdict, 0)
            left_out += len(findings[most:]) if most else 0
            for finding in findings[:most]:
                table.add_row(_text(name, f"bold {COLOURS[verdict]}"), _one_line(finding.text))
                table.add_row("", _text(_with_remedy(finding), "dim"))
        self._show(table)
        counts = {"kept": checkup.verdicts["kept"], "unknown": checkup.verdicts["unknown"]}
        rest = [Words("{count} more like these", count=left_out)] if left_out else []
        rest += [Words("{kept} followed", **counts)] if counts["kept"] else []
        rest += [Words("{unknown} with too little to count", **counts)] if counts["unknown"] else []
        if rest:
            self._note(Words("{counts}. All of them: `smlearn instructions`.", counts=Words.listed(rest)))

    def claims(self, checkup: Checkup) -> None:
        if not (claims := checkup.claims):
            return
        self.heading(Words("When your agent said “done”"), Words("going by your next message"))
        filled = round(BAR * claims["true"] / claims["count"])
        said = _text(Words("it was true {true} of {count:time|times} ({percent}%)", **claims))
        self.console.print(Text.assemble("  ", ("━" * filled, "green"), ("─" * (BAR - filled), "red"), "  ", said))

    def choices(self, lines: list[tuple[str, Words]]) -> None:
        table = _grid("right", "left")
        for key, meaning in lines:
            table.add_row(_text(key, "bold"), _text(meaning))
        self._show(table)

    def _repeats(self, repeats: list[Repeat], *, numbered: bool) -> None:
        table = _grid("right", "right", "left")
        for number, repeat in enumerate(repeats, start=1):
            label = f"{number}." if numbered else ""
            table.add_row(_text(label, "dim"), _text(f"{repeat.times}×", "bold yellow"), _text(repeat.text))
            if number <= QUOTED_REPEATS and repeat.quotations:
                table.add_row("", "", _one_line(Words("you: “{said}”", said=repeat.quotations[0].raw), style="dim"))
        self._show(table)

    def _note(self, words: Words) -> None:
        self._show(_text(words, "dim"))

    def _show(self, part: Table | Text) -> None:
        if not isinstance(part, Table) or part.row_count:
            for line in self.console.render_lines(Padding(part, (0, 0, 0, 2)), pad=False):
                text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
                text.rstrip()
                self.console.print(text)


def _with_remedy(finding: Finding) -> Words:
    reason = about(finding.where, finding.reason) if finding.where else finding.reason
    if finding.verdict not in ("not-loaded", "stale"):
        return reason
    return Words.joined([reason, Words("To mend it: smlearn instructions --fix {code}", code=finding.code)])


def _grid(*sides: str) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0), expand=True)
    for side in sides[:-1]:
        table.add_column(justify="right" if side == "right" else "left", no_wrap=True)
    table.add_column(ratio=1, overflow="fold")
    return table


def _text(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def _one_line(text: object, style: str = "") -> Text:
    return Text(" ".join(printable(text).split()), style, no_wrap=True, overflow="ellipsis")
