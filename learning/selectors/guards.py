"""Which guards are in force, and what can have one: rules, and the lines of the user's norms."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django.db.models import Q, QuerySet

from learning.models import Guard, Rule, Workspace
from learning.selectors.facts import active_rules
from learning.selectors.lookups import rule_get
from learning.selectors.norms import norms_of
from learning.selectors.personal import rules_in_force
from smlearn_base.errors import Refused


@dataclass(frozen=True)
class Instruction:
    """A rule, or a line of the norms."""

    workspace: Workspace
    code: str
    text: str
    rule: Rule | None = None

    @classmethod
    def of_rule(cls, rule: Rule) -> "Instruction":
        return cls(rule.workspace, rule.code, rule.text, rule)

    @classmethod
    def of_line(cls, workspace: Workspace, line: str) -> "Instruction":
        """The id follows the words, so the line can be moved or made bold."""
        words = " ".join(line.replace("**", "").split())
        return cls(workspace, f"N-{sha256(words.encode()).hexdigest()[:6].upper()}", line)

    @classmethod
    def of_guard(cls, guard: Guard) -> "Instruction":
        return cls.of_rule(guard.rule) if guard.rule else cls(guard.workspace, guard.code, guard.text)

    @property
    def guards(self) -> QuerySet[Guard]:
        return self.workspace.guards.filter(code=self.code).order_by("pk")


def norm_instructions(workspace: Workspace) -> list[Instruction]:
    """The personal workspace has none: each workspace guards the user's own instructions on its own actions."""
    lines = (Instruction.of_line(workspace, line) for line in norms_of(workspace).lines if not workspace.is_personal)
    return list({line.code: line for line in lines}.values())


def instructions_of(workspace: Workspace) -> list[Instruction]:
    return [*map(Instruction.of_rule, active_rules(workspace)), *norm_instructions(workspace)]


def instruction_get(workspace: Workspace, code: str) -> Instruction:
    wanted = code.strip().strip("〔〕[]").lower()
    if not wanted.startswith("n-"):
        return Instruction.of_rule(rule_get(workspace, code))
    if guard := workspace.guards.filter(code__iexact=wanted).first():
        return Instruction.of_guard(guard)
    for line in norm_instructions(workspace):
        if line.code.lower() == wanted:
            return line
    raise Refused("no line of your instructions has the id {code}; `smlearn guard report --all` lists them", code=code)


def guards_in_force(workspace: Workspace) -> QuerySet[Guard]:
    """At any level, `off` too."""
    standing = Q(rule__in=rules_in_force(workspace).values("pk")) | Q(workspace=workspace, rule=None, line_gone=False)
    return Guard.objects.filter(standing).select_related("rule", "workspace").order_by("code", "pk")


def guards_given(workspace: Workspace, *, person: str = "") -> list[dict[str, Any]]:
    """For the hooks of one person."""
    theirs = guards_in_force(workspace).exclude(level="off").filter(Q(rule=None) | Q(rule__person__in=("", person)))
    return [
        {"rule": one.code, "text": (one.rule or one).text, "guard": one.definition, "level": one.level}
        for one in theirs
    ]
