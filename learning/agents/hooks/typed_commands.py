"""A phrase typed in chat, as far as the hook can take it without the database."""

from pathlib import Path

from learning.agents.delivering.blocks import Owner, block_of, holds_block
from learning.agents.delivering.listing import fits_context, revoked_words
from learning.agents.delivering.loading import ENTRY_FILES, RULE_FILES, glance
from learning.agents.hooks.guarding import guards_lift
from learning.agents.hooks.launch import catch_up, is_workstation, launch
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.phrases import LOOKS, WRITTEN
from learning.agents.hooks.pointing import JUST_REMEMBERED, WHICH, shown_note
from learning.agents.limits import MOST_MESSAGE_CHARACTERS
from learning.agents.local.local_files import twin_was_first, write_briefing
from learning.agents.local.spool import spool_write
from learning.agents.user_files import apply_edits, edit_of
from learning.capture.redact import redact, secrets_masked
from smlearn_base.words import Words

_TAKEN = Words("SM Learn has taken this command, so nothing more needs to be run. The user will be shown the result.")
_ANSWERED = Words("SM Learn's answer to the user's request:")
_WHICH = Words("SM Learn could not tell which is meant, and changed nothing. Ask the user to name one of these: {{}}")
_OPENING = Words("SM Learn is opening its dashboard in the user's browser.")
_LIFTED = Words("The user has lifted the guard of {{}} for this session. A call that it refused may be made again.")
_FOLLOW = Words("Follow the rule from now on.")
_REMEMBERING = Words(
    'SM Learn is checking this against your rules, and then starts it: “{{}}” To take it back, say "undo that rule".'
)
_HOLDS_A_SECRET = Words(
    "SM Learn did not keep that as a rule, since it holds a key or password. Name the variable that holds it instead."
)
_ROUND_STARTED = Words('SM Learn has started a round. In a moment, "show what you learned" gives its result.')


def obey(
    call: Call, phrase: tuple[str, str], root: str, home: str, briefing: dict, record: dict[str, object]
) -> tuple[str, list[str]]:
    """The context for the agent and the notices for the person."""
    name, argument = phrase
    language = briefing.get("language", "en")
    if twin_was_first(root, f"command {call.session} {name} {argument}", call.handler):
        return "", []
    if name in LOOKS and (answer := briefing.get("answers", {}).get(name)):
        record["command"] = name
        shown_note(root, call.session, answer)
        return _within_context([_ANSWERED.in_language(language), *answer.splitlines()], call.agent), []
    if name == WHICH:
        return _WHICH.in_language(language).format(argument.replace(" ", ", ")), []
    if name == "dashboard":
        launch(root, home, "open")
        return _OPENING.in_language(language), []
    if name == "learn" and not is_workstation(root):
        launch(root, home, "learn")
        return _ROUND_STARTED.in_language(language), []
    broad_trades = briefing.get("broad_trades", False)
    text = secrets_masked(argument) if name in WRITTEN else redact(argument, broad_trades=broad_trades)
    if name == "remember" and text != argument:
        return "", [_HOLDS_A_SECRET.in_language(language)]
    spool_write(root, record | {"kind": "command", "command": name, "text": text[:MOST_MESSAGE_CHARACTERS]})
    try:
        if name == "revoke":
            _strike(root, briefing, argument.split())
        elif name == "allow":
            guards_lift(call, root, argument.split())
    finally:
        catch_up(root, home, at_once=True)
    context = _TAKEN.in_language(language)
    if name == "remember":
        record["command"] = name
        shown_note(root, call.session, "", remembering=True)
        return f"{context} {_FOLLOW.in_language(language)}", [_REMEMBERING.in_language(language).format(text)]
    if name == "allow":
        return _LIFTED.in_language(language).format(argument), []
    if name == "revoke" and argument != JUST_REMEMBERED:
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

    owner = Owner(briefing.get("owner", ""), [item["line"] for item in briefing["rules"]])

    def without_revoked(text: str) -> str:
        return "".join(line for line in text.splitlines(keepends=True) if not any(code in line for code in codes))

    def struck(_name: str, text: str | None) -> str | None:
        ours = block_of(text or "", owner)
        return text and text.replace(ours, without_revoked(ours))

    briefing["rules"] = [item for item in briefing["rules"] if item not in revoked]
    briefing["guards"] = [entry for entry in briefing.get("guards", ()) if entry["rule"] not in codes]
    briefing["summaries"] = [[key, without_revoked(text)] for key, text in briefing["summaries"]]
    briefing["answers"] = {name: without_revoked(text) for name, text in briefing["answers"].items()}
    write_briefing(root, briefing)
    for name in (*RULE_FILES.values(), *ENTRY_FILES):
        if holds_block(glance(Path(root, name)), owner):
            apply_edits(Path(root), [edit_of(Path(root), name, struck)])
