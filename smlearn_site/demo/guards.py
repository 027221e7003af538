"""Simulated sessions in which two of the demo's rules are broken, caught and kept, counted by the hooks' own code."""

from datetime import timedelta

from learning import clock
from learning.guards.actions import Action
from learning.guards.watch import Watch
from learning.guards.wording import briefing_entry
from learning.models import Rule
from learning.selectors.guards import Instruction
from learning.services.deciding.guards import guard_set
from learning.services.listening.spool import spool_apply
from learning.services.storing.actions import actions_store

EARLIER_SESSIONS, GUARDED_SESSIONS = 12, 4
_CART = {"kind": "edit", "path": "src/cart/total.ts"}
# For each intent: its guard, an action that breaks it, and one that keeps it.
_GUARDED = {
    "pnpm-not-npm": (
        {"on": "command", "commands": ["npm", "npx"], "instead": ["pnpm"]},
        {"kind": "command", "text": "cd web && npm install date-fns"},
        {"kind": "command", "text": "cd web && pnpm add date-fns"},
    ),
    "no-any-types": (
        {"on": "edit", "paths": ["*.ts", "*.tsx"], "matching": r":\s*any\b"},
        _CART | {"text": "export function total(items: any) {"},
        _CART | {"text": "export function total(items: CartItem[]) {"},
    ),
}


def is_guarded(rule: Rule) -> bool:
    return rule.intent is not None and rule.intent.phrase in _GUARDED


def guarded_sessions(rule: Rule) -> None:
    guard, slip, kept = _GUARDED[rule.intent.phrase if rule.intent else ""]
    earlier = [
        _action(kept if number % 3 == 0 else slip, f"simulated-{rule.code}-{number}", timedelta(days=2 * number + 1))
        for number in range(EARLIER_SESSIONS)
    ]
    actions_store(rule.workspace, earlier)
    guard_set(Instruction.of_rule(rule), guard, actor="simulated person", level="remind")
    for number in range(GUARDED_SESSIONS):
        session, watch = (
            f"simulated-guarded-{rule.code}-{number}",
            Watch([briefing_entry(rule.code, rule.text, guard, "remind")], {}),
        )
        for attempt in (slip, kept) if number == 0 else (kept,):
            watch.before([_action(attempt, session, timedelta())])
        start = {"kind": "start", "at": clock.now().timestamp(), "session": session, "given": [rule.code]}
        spool_apply(rule.workspace, [start, start | {"kind": "end", "guards": watch.tallies()}])


def _action(fields: dict[str, str], session: str, ago: timedelta) -> Action:
    at = (clock.now() - ago).timestamp()
    return Action(
        fields["kind"], text=fields["text"], path=fields.get("path", ""), outcome="ok", session=session, at=at
    )
