"""Whether a group has been asked for often enough to be worth a draft."""

from collections.abc import Collection

from learning.engine.facts import Evidence
from learning.engine.fates import Fate, watch
from learning.engine.groups import Group, target_of
from smlearn_base.words import Words


def count_lack(group: Group, approved: Collection[tuple[str, str]]) -> Fate | None:
    """`approved` holds the home and section of each approval in the window."""
    limits = group.profile.thresholds
    if (missing := limits.events - len(group.counted)) > 0:
        return watch("events", Words("{count:more event|more events}", count=missing))
    if (missing := limits.days - group.days) > 0:
        return watch("days", Words("an event on {days:more day|more days}", days=missing))
    if group.kind == "question" and (missing := limits.unmet_questions - sum(map(_unmet, group.counted))) > 0:
        return watch("follow-ups", Words("{count:more follow-up|more follow-ups}", count=missing))
    return _held_redirects(group, approved) if group.kind == "de-emphasis" else None


def _unmet(event: Evidence) -> bool:
    return event.type == "follow-up" or event.disp in ("partial", "deferred")


def protected_section(group: Group) -> str:
    named = [event.section for event in group.events if event.type == "redirect"]
    return next((name for name in group.profile.protected_sections if any(name in section for section in named)), "")


def _held_redirects(group: Group, approved: Collection[tuple[str, str]]) -> Fate | None:
    if section := protected_section(group):
        return watch("approval", Words("nothing that can come: {section} is protected", section=section))
    for event in group.events:
        if event.section and (event.home, event.section) in approved:
            return watch("approval", Words("your approval of {section} to leave the window", section=event.section))
    return None


def is_burst(group: Group) -> bool:
    """Whether the earliest events that meet the threshold all lie within the burst window."""
    limits = group.profile.thresholds
    if not limits.burst_days:
        return False
    targets, days = set(), set()
    for count, event in enumerate(group.counted, 1):
        targets.add(target_of(event, group.profile))
        days.add(event.day)
        if count >= limits.events and len(targets - {""}) >= limits.targets and len(days) >= limits.days:
            return (max(days) - min(days)).days <= limits.burst_days
    return False


def span_days(group: Group) -> int:
    days = [event.day for event in group.counted]
    return (max(days) - min(days)).days
