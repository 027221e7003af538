"""Putting back what a decision changed, provided that nothing has built on it."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db import IntegrityError, transaction

from learning import clock
from learning.models import Proposal, Rule, Undo, Workspace
from learning.models.undoing import Journal, UndoKey, values_of
from learning.services.changes import changing
from learning.services.deciding.promoting import line_take_back
from learning.services.deciding.sharing import guard_file_take_back
from learning.services.files.skeletons import skill_take_back
from learning.services.files.sync import files_refresh
from learning.services.storing import writes
from learning.services.storing.admission import readmit
from learning.services.storing.self_check import outcome_set
from learning.services.storing.transactions import history_add, locked
from learning.services.storing.writes import Outcome
from smlearn_base.errors import Stale
from smlearn_base.words import Words

KEPT_FOR = timedelta(days=1)
# Of a row that the decision made, what may not have changed since. Its counters and dates move by themselves.
STANDING = ("status", "text", "last_used_at", "lifted_at")
TAKE_BACK: dict[UndoKey, Callable[..., None]] = {
    "instruction": line_take_back,
    "guard-file": guard_file_take_back,
    "skill": skill_take_back,
    "outcome": outcome_set,
}
Change = dict[str, Any]


def undo_offer(workspace: Workspace, journal: Journal, *, actor: str) -> Undo | None:
    """None if the decision changed nothing."""
    if not (journal.rows or journal.calls):
        return None
    workspace.undos.filter(at__lt=clock.now() - KEPT_FOR).delete()
    others = sorted(journal.workspaces - {workspace.pk})
    return workspace.undos.create(actor=actor, rows=journal.rows, calls=journal.calls, others=others)


def undo_apply(workspace: Workspace, pk: int, *, actor: str) -> Outcome:
    offers = workspace.undos.filter(pk=pk, actor=actor, at__gte=clock.now() - KEPT_FOR)
    others = list(Workspace.objects.filter(pk__in=offers.values_list("others", flat=True).first() or ()))
    with changing(workspace), ExitStack() as stack:
        for other in others:
            stack.enter_context(locked(other))
        if not (undo := offers.first()) or any(key not in TAKE_BACK for key, _ in undo.calls):
            raise Stale("That can no longer be undone.")
        undo.delete()
        try:
            with transaction.atomic():
                _put_back([_as_it_stands(change) for change in undo.rows])
        except IntegrityError:
            raise _overtaken() from None
        outcome = _record(workspace, undo.rows, actor)
        for key, arguments in reversed(undo.calls):
            TAKE_BACK[key](*arguments)
        writes.round_want(workspace)  # which brings the watch pool and the inbox up to date
    for other in others:
        files_refresh(other)
    return outcome


def _overtaken() -> Stale:
    return Stale("Something has built on that step since, so nothing was undone.")


def _as_it_stands(change: Change) -> Change:
    """The part of the change that is still as the decision left it."""
    model, before, after = apps.get_model(change["model"]), change["before"], change["after"]
    if after is None:
        return change
    names = [name for name in after if before is not None or name in STANDING]
    now = values_of(model, [change["pk"]], names).get(change["pk"], {})
    moved = {name for name in names if name not in now or now[name] != after[name]}
    if moved and not model.rewritten_by_rounds:
        raise _overtaken()
    return change | {"before": before and {name: before[name] for name in before.keys() - moved}}


def _put_back(changes: list[Change]) -> None:
    # First what was made goes, then what was deleted returns, so that the rest can point at it.
    for change in sorted(changes, key=lambda one: (one["before"] is not None, one["after"] is not None)):
        rows = apps.get_model(change["model"]).objects
        if change["before"] is None:
            rows.filter(pk=change["pk"]).delete()
        elif change["after"] is None:
            rows.create(pk=change["pk"], **change["before"])
        else:
            rows.filter(pk=change["pk"]).update(**change["before"])


def _record(workspace: Workspace, changes: list[Change], actor: str) -> Outcome:
    def touched(model: type[Rule] | type[Proposal]) -> dict[int, Change]:
        return {one["pk"]: one for one in changes if one["model"] == model._meta.label and one["before"]}

    reason, said = Words("You undid your last step."), [Words("Undone.")]
    rules, proposals = touched(Rule), touched(Proposal)
    for rule in Rule.objects.filter(pk__in=rules).order_by("code"):
        if rule.is_active:
            readmit(rule)
        after = writes.rule_state(rule)
        before = {name: rules[rule.pk]["after"].get(name, value) for name, value in after.items()}
        history_add(rule.workspace, "undone", actor=actor, reason=reason, rule=rule, before=before, after=after)
        said.append(
            Words("{code} is in force as it was.", code=rule.code)
            if rule.is_active
            else Words("{code} is out of force again.", code=rule.code)
        )
    for proposal in Proposal.objects.filter(pk__in=proposals).order_by("code"):
        history_add(proposal.workspace, "undone", actor=actor, reason=reason, proposal=proposal)
        if proposal.status == "open":
            said.append(Words("{code} awaits your decision again.", code=proposal.code))
    if not (rules or proposals):
        history_add(workspace, "undone", actor=actor, reason=reason)
    return Outcome(Words.joined(said))
