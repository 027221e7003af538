"""What rounds have done since the person last heard, as one summary."""

from learning.agents.local.local_files import claim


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


def _is_a_count(line: str) -> bool:
    return any(phrase in line for phrase in ('"show proposals"', '"show watch pool"', '"看提案"', '"看观察池"'))
