"""What rounds have done since the person last heard, as one summary."""

from learning.agents.local.local_files import claim
from learning.agents.local.spool import has_overdue_command
from smlearn_base.words import Words


def unseen_news(root: str, briefing: dict, *, only_urgent: bool = False) -> list[str]:
    """`only_urgent` keeps it for the next session, unless a "from now on" awaits the person's yes."""
    summaries = briefing.get("summaries", ())
    if only_urgent and not any("\n   P-" in text for _, text in summaries[-1:]):
        return []
    unseen = [text.splitlines() for key, text in summaries if claim(root, f"summary {key}")]
    rounds = [lines for lines in unseen if len(lines) > 1]
    notices = ["".join(lines) for lines in unseen if len(lines) <= 1]
    if rounds:
        # Of earlier rounds, what happened still matters; their counts and advice do not.
        *earlier, (heading, *latest) = rounds
        happened = [line for lines in earlier for line in lines[1:-1] if not _is_a_count(line)]
        notices.append("\n".join([heading, *happened, *latest]))
    return notices


def overdue_notice(root: str, briefing: dict) -> list[str]:
    """What carries a command out may have failed where it could not even leave a notice, as on a full disk."""
    overdue = Words(
        "A command that you typed for SM Learn has not been carried out yet. It is kept; `smlearn doctor` says what "
        "is wrong."
    )
    return [overdue.in_language(briefing.get("language", "en"))] if has_overdue_command(root) else []


def _is_a_count(line: str) -> bool:
    return any(phrase in line for phrase in ('"show proposals"', '"show watch pool"', '"看提案"', '"看观察池"'))
