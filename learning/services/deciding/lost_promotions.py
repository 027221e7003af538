"""A promoted rule whose line vanishes before it was ever committed, as in a `git stash`, comes back."""

from pathlib import Path

from learning.agents.local.local_files import leave_notice
from learning.guards.validation import guard_key
from learning.models import Rule, Workspace
from learning.models.prepared import prepared
from learning.selectors.guards import Instruction
from learning.selectors.norms import norm_line
from learning.services.changes import changing
from learning.services.storing import writes
from learning.services.storing.admission import admit
from learning.services.storing.guards import guards_follow
from learning.services.storing.transactions import LEARNER
from learning.workspace.git_files import git_output
from learning.workspace.markdown import as_text
from smlearn_base.errors import Refused
from smlearn_base.words import Words

AWAITED = "promotion"  # in a rule's `imported`, until its line is known to have been committed: the files' names


def promotions_follow(workspace: Workspace) -> list[Words]:
    """After the instruction files were read. Returns what the person is told, now and in their next session."""
    told = []
    for rule in prepared(lambda its: its.rules.filter(imported__has_key=AWAITED).order_by("code"), workspace):
        line, names = Instruction.of_line(workspace, norm_line(rule.text)), rule.imported[AWAITED]
        is_there = workspace.instructions.filter(code=line.code, gone=False).exists()
        if is_there and rule.is_active:
            _give_way(rule, line, names)
        elif not is_there and rule.retire_reason == "upstreamed":
            told += _come_back(rule, line, names)
    for words in told:
        leave_notice(workspace.root, f"SM Learn: {words.in_language(workspace.profile.language)}")
    return told


def _come_back(rule: Rule, line: Instruction, names: list[str]) -> list[Words]:
    workspace, listed = rule.workspace, Words.listed(names)
    # Not `--all`, which would count the stash as history.
    history = ("log", "-1", "--format=%h", "--branches", "--tags", "--remotes", f"-S{as_text(rule.text)}")
    was_committed = bool(git_output(Path(workspace.root), *history, "--", *names))
    with changing(workspace):
        rule.refresh_from_db()
        if rule.is_active or AWAITED not in rule.imported:
            return []  # another process was first
        try:
            outcome = None if was_committed else admit(rule, {"restores": rule.code}, actor=LEARNER)
        except Refused as refusal:
            outcome = writes.Outcome(refusal.words)
        if not (outcome and outcome.rule):  # it was the person's own instruction by then, or is a proposal now
            del rule.imported[AWAITED]
            rule.save(update_fields=["imported"])
            return [outcome.words] if outcome else []
        for guard in workspace.guards.filter(rule=None, code=line.code):
            guard.rule, guard.code, guard.text = rule, rule.code, rule.text
            guard.key, guard.line_gone = guard_key(rule.code, guard.definition), False
            guard.save()
    return [
        Words(
            "{code} is a rule again, with its guards: its instruction left {names} before it was committed. “{text}”",
            code=rule.code,
            names=listed,
            text=rule.text,
        )
    ]


def _give_way(rule: Rule, line: Instruction, names: list[str]) -> None:
    """The line is back, as after `git stash pop`."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.is_active:
            guards_follow(rule, line, actor=LEARNER)
            reason = Words("You wrote it into {names}.", names=", ".join(names))
            writes.rule_stop(
                rule, "upstreamed", status="retired", retire_reason="upstreamed", actor=LEARNER, reason=reason
            )
            rule.workspace.rules.filter(pk=rule.pk).update(restore_offered=True)
