"""Giving a rule in force another text. Called inside a change."""

from contextlib import suppress
from dataclasses import replace

from learning.engine.candidates import scenes_clause
from learning.engine.caps import overflow, rules_in
from learning.models import Rule
from learning.selectors.facts import active_rules, known_rule
from learning.selectors.instructions.twins import require_no_twin, require_not_written
from learning.selectors.personal import rules_in_force
from learning.selectors.room import size_meter
from learning.services.storing.admission import allowed_text
from learning.services.storing.guards import guards_step_back
from learning.services.storing.transactions import LEARNER
from learning.services.storing.writes import rule_change
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words


def rule_reword(rule: Rule, *, text: str, actor: str) -> None:
    require_active(rule)
    text = fitting_text(rule, text)
    if text != rule.text:
        require_no_twin(rule, text, rules_in_force(rule.workspace))
        require_not_written(rule, rule.workspace, text)
        rule_change(rule, "edited", actor=actor, reason=Words("You reworded it."), text=text)
        guards_step_back(rule)


def fitting_text(rule: Rule, text: str) -> str:
    """`text`, if it may take the place of this rule's."""
    workspace = rule.workspace
    text = allowed_text(workspace, text)
    known = [known_rule(other) for other in active_rules(workspace)]
    after = [replace(other, text=text) if other.id == rule.code else other for other in rules_in(rule.place, known)]
    too_big = overflow(rule.place, after, workspace.profile, size_meter(workspace))
    if too_big and len(text) > len(rule.text):
        raise Refused("{too_big} Shorten the rule.", too_big=too_big)
    return text


def scenes_widen(rule: Rule, corrected_in: set[str]) -> None:
    """The same correction in another scene would otherwise join the evidence for ever, and change nothing."""
    profile, old = rule.workspace.profile, rule.conditions.get("scenes", [])
    scenes = [scene for scene in profile.scenes if scene in corrected_in or scene in old]
    start, clause, end = rule.text.rpartition(scenes_clause(old).in_language(profile.language))
    if not old or scenes == old or not clause:  # without the clause, the wording is the person's own
        return
    with suppress(Refused):  # its file is full
        text = fitting_text(rule, start + scenes_clause(scenes).in_language(profile.language) + end)
        reason = Words("You made the same correction in another scene.")
        conditions = rule.conditions | {"scenes": scenes}
        rule_change(rule, "edited", actor=LEARNER, reason=reason, text=text, conditions=conditions)


def require_active(rule: Rule) -> None:
    if not rule.is_active:
        raise Stale("{code} is not in force; restore it first", code=rule.code)
