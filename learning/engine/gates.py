"""The gates between a draft and an automatic rule. The first that stops it decides."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from learning.engine.candidates import candidate_from, redirected_skills
from learning.engine.constraints import violated
from learning.engine.counts import is_burst, protected_section, span_days
from learning.engine.covering import Asks
from learning.engine.facts import ACTIVE, Candidate, Draft, KnownRule
from learning.engine.fates import Fate, GateResult, watch
from learning.engine.groups import Group
from smlearn_base.words import Words

OUTLINE_SECTIONS = 3
PLAIN_OUTLINE = (Words("Purpose"), Words("Inputs and steps"), Words("Output"))


@dataclass(frozen=True)
class Case:
    group: Group
    draft: Draft
    candidate: Candidate
    opposed: tuple[str, ...]  # ids of the active rules that it contradicts
    least_confidence: float = 0
    for_all_projects: bool = False

    @classmethod
    def of(cls, group: Group, draft: Draft, rules: Sequence[KnownRule], least_confidence: float = 0) -> "Case":
        opposed = tuple(rule.id for rule in rules if rule.id in draft.contradicts and rule.status in ACTIVE)
        return cls(group, draft, candidate_from(group, draft), opposed, least_confidence)

    @property
    def findings(self) -> dict[str, Any]:
        draft = self.draft
        found = {"covered": draft.covered, "norm_conflict": draft.norm_conflict, "includes": list(draft.includes)}
        return {name: finding for name, finding in found.items() if finding}


def _propose(kind: str, reason: Words) -> Fate:
    return Fate("propose", kind, reason)


def _hard_constraints(case: Case) -> Fate | None:
    matched = violated(case.group.profile, case.candidate.text)
    if cause := case.draft.violates or (matched.text if matched else "") or protected_section(case.group):
        return Fate("block", "", Words("It opposes a hard constraint: {cause}", cause=cause))
    return None


def _standing(case: Case) -> Fate | None:
    if not case.draft.one_off:
        return None
    return watch("events", Words("a sign that you want this every time"))


def _covered(case: Case) -> Fate | None:
    if not case.draft.covered:
        return None
    asks = case.draft.asks or Asks(since=len(case.group.counted))
    if complaint := asks.complaint(case.draft.covered):
        return _propose("reinforce", complaint)
    return watch("events", Words("a request since it was written down"))


def _targets(case: Case) -> Fate | None:
    missing = case.group.profile.thresholds.targets - len(case.group.targets)
    if missing > 0 and case.candidate.place.layer != "target":
        return watch("targets", Words("{count:more target|more targets}", count=missing))
    return None


def _personal(case: Case) -> Fate | None:
    if case.draft.personal:
        return None
    return watch("targets", Words("a judge's finding that it is not about one project"))


def _home(case: Case) -> Fate | None:
    if case.group.homes or (case.group.profile.new_skills_for == "procedures" and not case.draft.outline):
        return None
    outline = list(case.draft.outline)
    plain = [section.in_language(case.group.profile.language) for section in PLAIN_OUTLINE]
    outline += [section for section in plain if section not in outline][: max(0, OUTLINE_SECTIONS - len(outline))]
    fate = _propose("new-skill", Words("No existing skill fits these requests."))
    return replace(fate, findings={"outline": outline})


def _active_rules(case: Case) -> Fate | None:
    if not case.opposed:
        return None
    ids = ", ".join(case.opposed)
    return replace(_propose("amendment", Words("It contradicts {ids}.", ids=ids)), record=case.opposed[0])


def _norms(case: Case) -> Fate | None:
    norm = case.draft.norm_conflict
    return _propose("norm-conflict", Words("It conflicts with your instructions: {norm}", norm=norm)) if norm else None


def _quick_look(case: Case) -> Fate | None:
    kinds = {case.group.profile.skill_kind(skill) for skill in redirected_skills(case.group)}
    if case.group.kind == "de-emphasis" and kinds != {"quick-look"}:
        return _propose(
            "de-emphasis", Words("It would shorten a section outside quick-look tasks, which is your decision.")
        )
    return None


def _spread(case: Case) -> Fate | None:
    days = case.group.profile.thresholds.spread_days
    exempt = case.draft.trigger or case.candidate.place.layer == "target"
    if not exempt and is_burst(case.group) and span_days(case.group) <= days:
        return watch("spread", Words("evidence that spans over {days} days", days=days))
    return None


def _judge(case: Case) -> Fate | None:
    if case.draft.sure:
        return None
    return _propose("suggestion", Words("These look alike, but without a judge that is not sure enough for a rule."))


def _confidence(case: Case) -> Fate | None:
    stated, least, events = case.draft.confidence, case.least_confidence, len(case.group.counted)
    enough = case.group.profile.thresholds.convincing_events
    if stated is None or stated >= least or events >= enough:
        return None
    return _propose(
        "suggestion",
        Words(
            "The judge is only {stated:.0%} sure of it, and you asked {times:time|times}. It starts by itself at "
            "{least:.0%}, or once you have asked {enough} times.",
            stated=stated,
            times=events,
            least=least,
            enough=enough,
        ),
    )


GATES: dict[str, tuple[Callable[[Case], Fate | None], Words]] = {
    "hard-constraints": (_hard_constraints, Words("It opposes no hard constraint.")),
    "standing": (_standing, Words("It is wanted every time.")),
    "covered": (_covered, Words("Neither the skill nor your instructions say it yet.")),
    "targets": (_targets, Words("It came up on enough targets for its reach.")),
    "personal": (_personal, Words("It is not about one project.")),
    "home": (_home, Words("It belongs to an existing skill.")),
    "active-rules": (_active_rules, Words("It contradicts no active rule.")),
    "norms": (_norms, Words("It agrees with your instructions.")),
    "quick-look": (_quick_look, Words("It shortens nothing outside quick looks.")),
    "spread": (_spread, Words("It is no passing burst.")),
    "judge": (_judge, Words("It needs no confirmation from you.")),
    "confidence": (_confidence, Words("It is sure enough, or asked for often enough.")),
}


def pass_gates(case: Case, waived: Collection[str] = ()) -> Fate:
    results = []
    fate = Fate("activate", "", Words("It passed every gate."))
    for name, (gate, passed) in GATES.items():
        if name in waived or (name == "personal" and not case.for_all_projects):
            continue
        stop = gate(case)
        results.append(GateResult(name, stop is None, stop.reason if stop else passed))
        if stop:
            fate = stop
            break
    return replace(fate, candidate=case.candidate, findings=case.findings | fate.findings, gates=tuple(results))
