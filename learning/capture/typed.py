"""What a person typed, out of a turn that an agent files under the user's name. Standard library only, for the hook."""

import re

# An agent puts these beside typed text: the span goes and the rest stays.
_SPANS = (
    *("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook"),
    *("environment_context", "user_instructions", "turn_aborted", "user_shell_command", "skill", "hook_prompt"),
    *("subagent_notification", "recommended_plugins", "goal_context", "codex_internal_context"),
)
# A turn that opens with one of these is a machine's to its end.
_MACHINE_OPENINGS = (
    *("<command-name>", "<command-message>", "<command-args>", "<local-command-", "<bash-input>", "<bash-stdout>"),
    *("<bash-stderr>", "<task-notification>", "<teammate-message", "<bash-notification>", "<agent-notification>"),
    "Implement the following plan:",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "SubagentStop hook feedback:",
    "This session is being continued from",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "The user wants to clarify these questions.",
    "# AGENTS.md instructions",
)
_INTERRUPTIONS = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")
_EDITOR_REQUEST = "## My request for Codex:"


def typed_text(text: str) -> str:
    """The person's own part of a turn, trimmed. It is empty when nobody typed it."""
    if "<" in text:
        for tag in _SPANS:
            if f"<{tag}" in text:
                text = _without_spans(text, tag)
    text = text.strip()
    if text.startswith(_MACHINE_OPENINGS) or _is_judge_question(text):
        return ""
    for interruption in _INTERRUPTIONS:
        text = text.removeprefix(interruption)
    return text.rpartition(_EDITOR_REQUEST)[2].strip()


def _without_spans(text: str, tag: str) -> str:
    before, *opened = re.split(rf"(<{tag}(?:\s[^<>]{{0,500}})?>)", text)
    kept = [before]
    for opening, following in zip(opened[::2], opened[1::2], strict=True):
        _, closing, after = following.partition(f"</{tag}>")
        if closing:
            kept.append(after)
        elif kept[-1].strip() or not following.startswith("\n"):  # a person naming the tag, not a span cut short
            kept.append(opening + following)
    return "".join(kept)


def _is_judge_question(text: str) -> bool:
    """A headless agent that serves as the judge files our own question as its prompt."""
    return "answer_schema" in text and bool(
        re.search(r'"id": ?"Q-|"kind": ?"(?:capture|label|draft|check|scan)"', text)
    )
