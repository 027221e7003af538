"""Which guards are in force, and what can have one: rules, and the person's own instructions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from learning.instructions.wordings import id_of
from learning.models import Guard, Rule, Workspace, WrittenInstruction
from learning.models.guards import wrappers_of
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules
from learning.selectors.instructions.written import written_get, written_instructions
from learning.selectors.lookups import rule_get
from learning.selectors.personal import rules_in_force
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words


@dataclass(frozen=True)
class Instruction:
    """A learned rule, or one of the person's own instructions."""

    workspace: Workspace
    code: str
    text: str
    rule: Rule | None = None
    written: WrittenInstruction | None = field(default=None, compare=False)

    @classmethod
    def of_rule(cls, rule: Rule) -> "Instruction":
        return cls(rule.workspace, rule.code, rule.text, rule)

    @classmethod
    def of_written(cls, workspace: Workspace, row: WrittenInstruction) -> "Instruction":
        return cls(workspace, row.code, row.text, written=row)

    @classmethod
    def of_line(cls, workspace: Workspace, line: str) -> "Instruction":
        """One that is about to be written."""
        return cls(workspace, id_of(line), line)

    @classmethod
    def of_guard(cls, guard: Guard) -> "Instruction":
        if guard.rule:
            return cls.of_rule(guard.rule)
        row = guard.workspace.instructions.filter(code=guard.code).first()
        return cls(guard.workspace, guard.code, guard.text, written=row)

    @property
    def scope(self) -> list[str]:
        return self.written.scope if self.written else []

    @property
    def guards(self) -> QuerySet[Guard]:
        return self.workspace.guards.filter(code=self.code).order_by("pk")


def norm_instructions(workspace: Workspace) -> list[Instruction]:
    return [Instruction.of_written(workspace, row) for row in written_instructions(workspace)]


def instructions_of(workspace: Workspace) -> list[Instruction]:
    return [*map(Instruction.of_rule, active_rules(workspace)), *norm_instructions(workspace)]


def instruction_get(workspace: Workspace, code: str) -> Instruction:
    wanted = code.strip().strip("〔〕[]").lower()
    if not wanted.startswith("n-"):
        return Instruction.of_rule(rule_get(workspace, code))
    if row := written_get(workspace, wanted):
        return Instruction.of_written(workspace, row)
    if guard := workspace.guards.filter(code__iexact=wanted).first():
        return Instruction.of_guard(guard)
    raise Refused("none of your instructions has the id {code}; `smlearn instructions --all` lists them", code=code)


def guards_in_force(workspace: Workspace) -> QuerySet[Guard]:
    """At any level, `off` too."""
    standing = Q(rule__in=rules_in_force(workspace).values("pk")) | Q(workspace=workspace, rule=None, line_gone=False)
    return Guard.objects.filter(standing).select_related("rule", "workspace").order_by("code", "pk")


def guards_for(workspace: Workspace, person: str) -> QuerySet[Guard]:
    return guards_in_force(workspace).filter(Q(rule=None) | Q(rule__person__in=("", person)))


def lacked_in(checkouts: list[str], code: str, text: str) -> Words:
    return Words(
        "The instruction files in {checkouts} lack {code}, so its guard does not act there: {text}",
        checkouts=Words.listed(checkouts),
        code=code,
        text=text,
    )


def guards_idle(workspace: Workspace) -> list[Words]:
    """Of the guards that should refuse, those whose instruction is missing from some checkout or from all."""
    refusing = workspace.guards.filter(rule=None).exclude(level__in=("off", "observe")).order_by("code")
    lacked = {guard.code: lacked_in(guard.absent_in, guard.code, guard.text) for guard in refusing if guard.absent_in}
    return [*_gone(refusing), *lacked.values()]


def _gone(refusing: Iterable[Guard]) -> list[Words]:
    return [
        Words(
            "The guard of {code} refuses nothing: your instruction files no longer hold “{text}”", code=code, text=text
        )
        for code, text in {guard.code: guard.text for guard in refusing if guard.line_gone}.items()
    ]


def guards_hindered(workspace: Workspace, guards: Iterable[Guard]) -> list[Words]:
    """Why those of these guards that should refuse cannot."""
    refusing = [guard for guard in guards if guard.level not in ("off", "observe")]
    gone = _gone(refusing)
    if not workspace.path or workspace.demo or all(guard.line_gone for guard in refusing):
        return gone
    from learning.agents.connecting.hindrances import hindrances

    return [*gone, *hindrances(workspace.path, data_home())]


def guards_given(workspace: Workspace, *, person: str = "") -> list[dict[str, Any]]:
    """For the hooks of one person."""
    theirs = prepared(lambda its, who: guards_for(its, who).exclude(level="off"), workspace, person)
    return [
        {"rule": one.code, "text": (one.rule or one).text, "guard": one.tested, "level": one.level}
        | ({} if one.rule else {"key": one.key, "absent_in": one.absent_in})
        | ({"wrappers": wrappers} if (wrappers := wrappers_of(workspace)) else {})
        for one in theirs
    ]
