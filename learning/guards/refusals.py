"""What the agent is told of a refusal: the guard's own wording, and what only the moment can add."""

from learning.guards.evaluator import UNSEEN
from learning.guards.steps import Step
from smlearn_base.words import Words

MOST_NAMED_FILES = 10
_UNSEEN = Words(
    "The check ran, but it was not seen to pass. Run it again by itself, in the foreground and with no pipe, `;` or "
    "`|| true` after it, so that its exit status shows."
)


def refusal_of(refusing: list[tuple[dict, list[tuple[Step, str]]]], language: str) -> str:
    return "\n\n".join(dict.fromkeys(_refusal(entry, breaches, language) for entry, breaches in refusing))


def question_of(asking: list[tuple[dict, list[tuple[Step, str]]]]) -> str:
    """For the person, in the agent's own permission prompt."""
    return "\n\n".join(dict.fromkeys(entry["question"] for entry, _ in asking))


def _refusal(entry: dict, breaches: list[tuple[Step, str]], language: str) -> str:
    if found := [step.path for step, _ in breaches if step.action.found]:
        undo = Words(
            "Your commands or tools have already made such a change, in: {files}. Undo your own change there first, "
            "or tell the user why the rule does not apply.",
            files=Words.listed(map(repr, found[:MOST_NAMED_FILES])),
        )
        rule = entry["refusal"].rpartition("\n")[0]  # its last line is about a call that has not run yet
        return f"{rule}\n{undo.in_language(language)}"
    if all(verdict == UNSEEN for _, verdict in breaches):
        return f"{entry['refusal']}\n{_UNSEEN.in_language(language)}"
    return entry["refusal"]
