"""A phrase typed in chat, as far as the hook can take it without the database."""

from pathlib import Path

from learning.agents.delivering.blocks import BEGIN, block_of
from learning.agents.delivering.listing import fits_context, revoked_words
from learning.agents.delivering.loading import ENTRY_FILES, RULE_FILES, glance
from learning.agents.hooks.launch import catch_up, is_workstation, launch
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.phrases import LOOKS
from learning.agents.limits import MOST_MESSAGE_CHARACTERS
from learning.agents.local.local_files import twin_was_first, write_briefing
from learning.agents.local.spool import spool_write
from learning.agents.user_files import apply_edits, edit_of
from learning.capture.redact import redact_typed
from learning.words import Words

_TAKEN = Words(
    "SM Learn has taken this command, so nothing more needs to be run. The user will be shown the result.",
    "SM Learn 已接收这条指令，无需再执行任何操作。结果稍后会显示给用户。",
)
_ANSWERED = Words("SM Learn's answer to the user's request:", "SM Learn 对用户这条指令的答复：")
_ROUND_STARTED = Words(
    'SM Learn has started a round. In a moment, "show what you learned" gives its result.',
    "SM Learn 已开始一轮学习，稍后说“看看学了什么”即可查看。",
)


def obey(
    call: Call, phrase: tuple[str, str], root: str, home: str, briefing: dict, record: dict[str, object]
) -> tuple[str, list[str]]:
    """The context for the agent and the notices for the person."""
    name, argument = phrase
    language = briefing.get("language", "en")
    if twin_was_first(root, f"command {call.session} {name} {argument}", call.handler):
        return "", []
    if name in LOOKS and (answer := briefing.get("answers", {}).get(name)):
        return _within_context([_ANSWERED.in_language(language), *answer.splitlines()], call.agent), []
    if name == "learn" and not is_workstation(root):
        launch(root, home, "learn")
        return _ROUND_STARTED.in_language(language), []

    text = redact_typed(argument)[:MOST_MESSAGE_CHARACTERS]
    spool_write(root, record | {"kind": "command", "command": name, "text": text})
    try:
        if name == "revoke":
            _strike(root, briefing, argument.split())
    finally:
        catch_up(root, home, at_once=True)
    context = _TAKEN.in_language(language)
    if name == "revoke":
        context += f" {revoked_words(argument.split()).in_language(language)}"
    return context, []


def _within_context(lines: list[str], agent: str) -> str:
    """The first line gives the count and the last the command that lists them all, so both stay."""
    while len(lines) > 3 and not fits_context("\n".join(lines), agent):
        del lines[-2]
    return "\n".join(lines)


def _strike(root: str, briefing: dict, codes: list[str]) -> None:
    """Take the rules out of our copies now: the next session may start before the database has heard."""
    revoked = [item for item in briefing.get("rules", ()) if item["id"] in codes]
    if not revoked:
        return

    def without_revoked(text: str) -> str:
        return "".join(line for line in text.splitlines(keepends=True) if not any(code in line for code in codes))

    def struck(_name: str, text: str | None) -> str | None:
        return text and text.replace(block_of(text), without_revoked(block_of(text)))

    briefing["rules"] = [item for item in briefing["rules"] if item not in revoked]
    briefing["summaries"] = [[key, without_revoked(text)] for key, text in briefing["summaries"]]
    briefing["answers"] = {name: without_revoked(text) for name, text in briefing["answers"].items()}
    write_briefing(root, briefing)
    for name in (*RULE_FILES.values(), *ENTRY_FILES):
        if BEGIN in glance(Path(root, name)):
            apply_edits(Path(root), [edit_of(Path(root), name, struck)])
