"""Which of a session's findings are kept where the profile sets a quota."""

from collections.abc import Callable, Sequence

from learning.capture.screen import Finding
from learning.capture.standing import is_standing
from learning.profiles.schema import Profile

QUESTIONS = ("question", "follow-up")


def within_quota(
    findings: Sequence[Finding], held: Sequence[Finding], profile: Profile, *, is_awaited: Callable[[Finding], bool]
) -> list[bool]:
    """For each finding, whether it is kept beside those that the session already `held`.

    What completes a watched group, a standing instruction and the session's first question go first, and only they
    may pass the usual quota, up to its most.
    """
    usual = profile.thresholds.quota
    kept = [not usual or profile.skill_kind(finding.home) == "batch" for finding in findings]
    used = sum(profile.skill_kind(finding.home) != "batch" for finding in held)
    contenders = [position for position, is_kept in enumerate(kept) if not is_kept]
    if not contenders or used + len(contenders) <= usual:
        return [True] * len(findings)

    first = [at for at in contenders if is_awaited(findings[at]) or is_standing(findings[at].raw)]
    if not any(finding.type in QUESTIONS for finding in held):
        first = [at for at in contenders if findings[at].type in QUESTIONS][:1] + first
    others = sorted(contenders, key=lambda at: findings[at].type == "approval")
    for position in dict.fromkeys(first + others):
        if used < (max(usual, profile.thresholds.quota_most) if position in first else usual):
            kept[position] = True
            used += 1
    return kept
