"""What a person typed, out of a turn that an agent files under the user's name. Standard library only, for the hook."""

import re

from learning.guards.actions import REFUSAL_MARK

# A turn that opens with one of these is a machine's to its end.
_MACHINE_OPENINGS = (
    *("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<teammate-message"),
    *("<agent-message", "<cross-session-message", "<ci-monitor-event", '{"task_id"'),
    "Another Claude session sent a message",
    "Implement the following plan:",
    "PLEASE IMPLEMENT THIS PLAN:",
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
_MACHINE_TURNS = ("Tool loaded.", "Continue from where you left off.")
_EDITOR_REQUEST = r"## My request for Codex:|(?<![^\n])## My request:"
_COMMAND_TAGS = ("<command-name>", "<command-message>", "<command-args>")
# What follows these steers the agent's own program, or is run again and again by it.
_BUILT_IN_COMMANDS = frozenset(
    "add-dir agents btw bug cd clear compact config context effort export feedback help hooks loop mcp model "  # noqa: SIM905
    "permissions plugin rename resume rewind schedule statusline theme".split()
)
_PEOPLES_SOURCES = ("", "user", "human", "sdk")  # an editor or a desktop app passes on what is typed as `sdk`


def typed_text(text: str, source: str = "") -> str:
    """The person's own part of a turn, trimmed. It is empty when nobody typed it.

    `source` is what a prompt hook was told about the turn's sender, such as `loop_wakeup`.
    """
    text = text.strip()
    if source not in _PEOPLES_SOURCES or text.startswith(_MACHINE_OPENINGS) or is_refusal(text):
        return ""
    if "<" in text and not text.startswith(_COMMAND_TAGS):
        from learning.capture.wrappers import without_wrappers

        text = without_wrappers(text, until=(*_MACHINE_OPENINGS, *_COMMAND_TAGS))
    if text.startswith(_COMMAND_TAGS):
        return _command_as_typed(text)
    if "## My request" in text and not text.startswith(_MACHINE_OPENINGS):
        text = re.split(_EDITOR_REQUEST, text)[-1].strip()
    if text.startswith(_MACHINE_OPENINGS) or text in _MACHINE_TURNS or _is_judge_question(text):
        return ""
    for interruption in _INTERRUPTIONS:
        text = text.removeprefix(interruption)
    return text.strip()


def is_refusal(text: str) -> bool:
    """A guard's refusal of a turn's end, which agents send back as a prompt, some behind a word of their own."""
    return REFUSAL_MARK in text[:200]


def words_after_command(text: str) -> str:
    """The "always as a draft" of `/pr always as a draft`. Nothing for names and numbers, as in `/review 482`."""
    command = re.match(r"/([\w:-]+)\s+", text) if text.startswith("/") else None
    if not command or command[1] in _BUILT_IN_COMMANDS:
        return ""
    words = text[command.end() :]
    is_prose = re.search(r"(?<!\S)[^\W\d_]+,? [^\W\d_]+[.,!?]?(?!\S)|[^\W\d\x00-\u2e7f]{5}", words)
    return words if is_prose else ""


def _command_as_typed(text: str) -> str:
    """A transcript files `/pr as a draft` under tags, where the prompt hook sees the line itself."""
    name, words = (text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("command-name", "command-args"))
    line = f"/{name.strip().lstrip('/')} {words.strip()}"
    return line if words_after_command(line) else ""


def _is_judge_question(text: str) -> bool:
    """A headless agent that serves as the judge files our own question as its prompt."""
    return "answer_schema" in text and bool(
        re.search(r'"id": ?"Q-|"kind": ?"(?:capture|label|draft|check|scan|guard)"', text)
    )
