"""From a judge's draft to a rule: code, not the judge, chooses the layer and adds the conditions."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from learning.engine.facts import GENERAL_HOME, Candidate, Draft, Place
from learning.engine.groups import Group, commonest
from learning.profiles.schema import Profile
from smlearn_base.words import Words

_OR = Words.within("between the scenes or skills of a rule", " or ")


def candidate_from(group: Group, draft: Draft) -> Candidate:
    homes = _homes(group, draft)
    if draft.reach == "target" and group.only_target:
        place = Place("target", group.only_target)
    elif len(homes) == 1 and homes[0] != GENERAL_HOME:
        place = Place("overlay", homes[0])
    else:
        place = Place("global")
    conditions = _conditions(group, draft)
    return Candidate(
        text=with_conditions(draft.rule, conditions, group.profile.language),
        kind=group.kind,
        place=place,
        homes=homes,
        section=group.section,
        norm=commonest(event.norm for event in group.events),
        conditions=conditions,
        contradicts=draft.contradicts,
        confidence=draft.confidence,
    )


def _homes(group: Group, draft: Draft) -> tuple[str, ...]:
    profile = group.profile
    if group.taught and group.homes == (GENERAL_HOME,) and profile.skill_name(draft.home) in profile.skills:
        named: tuple[str, ...] = (profile.skill_name(draft.home),)
    else:
        named = group.homes
    return tuple(home for home in named if profile.skill_kind(home) != "no-home")


def _conditions(group: Group, draft: Draft) -> dict[str, Any]:
    profile = group.profile
    conditions: dict[str, Any] = {}
    if draft.trigger:
        conditions["trigger"] = draft.trigger
    if draft.reach == "sector" and draft.sector:
        conditions["sector"] = draft.sector
    scenes = {event.scene for event in group.events if event.type == "correction" and event.src != "mentor"}
    if scenes and scenes < set(profile.scenes):
        conditions["scenes"] = [scene for scene in profile.scenes if scene in scenes]
    if group.kind == "de-emphasis":
        skills = redirected_skills(group)
        kinds = {profile.skill_kind(skill) for skill in skills}
        if kinds == {"quick-look"}:
            conditions["quick_look"] = True
        elif not kinds >= {"quick-look", "deep-work"} and not skills & {"none", GENERAL_HOME}:
            conditions["skills"] = sorted(skills)
    return conditions


def redirected_skills(group: Group) -> set[str]:
    return {event.skill for event in group.events if event.type == "redirect"}


def with_conditions(rule: str, conditions: Mapping[str, Any], language: str) -> str:
    rule = " ".join(rule.split())
    clauses = []
    if (trigger := conditions.get("trigger", "")) and trigger.casefold() not in rule.casefold():
        bare = re.sub(r"^(?:当|when(?:ever)?\b|if\b)\s*|时$", "", trigger, flags=re.IGNORECASE)
        clauses.append(Words("when {trigger}", trigger=bare))
    if sector := conditions.get("sector"):
        clauses.append(Words("only for {sector}", sector=sector))
    if scenes := conditions.get("scenes"):
        clauses.append(scenes_clause(scenes))
    if skills := conditions.get("skills"):
        clauses.append(Words("in {skills} tasks", skills=Words.listed(skills, _OR)))
    if conditions.get("quick_look"):
        clauses.append(Words("in quick-look tasks"))
    if not clauses:
        return rule
    listed = Words.listed(clauses, Words.within("between clauses", "; "))
    return Words("{rule} ({conditions})", rule=rule.rstrip("。"), conditions=listed).in_language(language)


def scenes_clause(scenes: Sequence[str]) -> Words:
    return Words("in {scenes} work", scenes=Words.listed(scenes, _OR))


def first_status(place: Place, profile: Profile) -> str:
    return "adopted" if place.layer == "target" or skips_trial(place, profile) else "trial"


def skips_trial(place: Place, profile: Profile) -> bool:
    """A skill that is run less than monthly would never finish one, so its rule is adopted with low confidence."""
    return place.layer == "overlay" and profile.skill_kind(place.name) == "rare"
