"""A phrase typed in chat, as far as the hook can take it without the database."""

from contextlib import suppress
from pathlib import Path

from learning.agents.delivering.blocks import Owner, block_of, holds_block
from learning.agents.delivering.listing import fits_context, revoked_words
from learning.agents.delivering.loading import ENTRY_FILES, RULE_FILES, glance
from learning.agents.hooks.guarding import guards_lift
from learning.agents.hooks.launch import catch_up, is_workstation, launch
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.phrases import JUST_REMEMBERED, LOOKS, WHICH, WRITTEN
from learning.agents.hooks.pointing import asked_note, shown_note
from learning.agents.hooks.steering.known import names_known
from learning.agents.limits import MOST_MESSAGE_CHARACTERS
from learning.agents.local.local_files import read_briefing, twin_was_first, write_briefing
from learning.agents.local.spool import spool_write
from learning.agents.user_files import apply_edits, edit_of
from learning.capture.redact import redact, secrets_masked
from learning.guards.fields import LEVELS
from learning.guards.wording import LEVEL_NAMES
from learning.workspace.markdown import as_text
from smlearn_base.words import Words

MOST_QUOTED_CHARACTERS = 160
_TAKEN = Words("SM Learn has taken this command, so nothing more needs to be run. The user will be shown the result.")
_ANSWERED = Words("SM Learn's answer to the user's request:")
_WHICH = Words("SM Learn could not tell which is meant, and changed nothing. Type one of these, or its number:")
_LEAVE_IT = Words("This message was for SM Learn, so do nothing about it. The user is asked:")
_HINT = Words("SM Learn changed nothing. If you meant one of its rules, type:")
_NONE_FITS = Words('SM Learn has no such rule or guard, and changed nothing. "show what you learned" lists them.')
_NOT_SAVED = Words(
    "The user typed a command for SM Learn, which could not save it. Tell them that it was not carried out."
)
_VERBS = {
    "revoke": Words("revoke"),
    "restore": Words("restore"),
    "allow": Words("allow"),
    "adopt": Words("adopt"),
    "reject": Words("reject"),
    "defer": Words("defer"),
}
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
        record["command"], (verb, *codes) = name, argument.split()
        asked_note(root, call.session, verb, codes)
        choices = [
            f"{number}. {line}" for number, line in enumerate(_choices(argument, root, call.session, language), 1)
        ]
        question = "\n".join([_WHICH.in_language(language), *choices])
        return f"{_LEAVE_IT.in_language(language)}\n{question}", [question]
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
    try:
        spool_write(root, record | {"kind": "command", "command": name, "text": text[:MOST_MESSAGE_CHARACTERS]})
    except OSError as error:
        failed = Words(
            "SM Learn could not save that, so nothing changed: {cause}. Type it again once that is mended.",
            cause=error.strerror or error,
        )
        return _NOT_SAVED.in_language(language), [failed.in_language(language)]
    rules = [code for code in argument.split() if code.startswith("L-")]
    with suppress(OSError):  # the command is saved, and the files follow when it is carried out
        if name == "revoke":
            _strike(root, rules)
        elif name == "allow":
            guards_lift(call, root, argument.split())
    catch_up(root, home, at_once=True)
    context = _TAKEN.in_language(language)
    if name == "remember":
        record["command"] = name
        shown_note(root, call.session, "", remembering=True)
        return f"{context} {_FOLLOW.in_language(language)}", [_REMEMBERING.in_language(language).format(text)]
    if name == "allow":
        context = _LIFTED.in_language(language).format(argument)
        if shared := [code for code in argument.split() if code in briefing.get("shared", ())]:
            lifted = Words("SM Learn: {codes} is not enforced in this session.", codes=Words.listed(shared))
            return context, [lifted.in_language(language)]
    if name == "revoke" and rules:
        context += f" {revoked_words(rules).in_language(language)}"
    # Whoever did not type the id must see at once which rule was understood.
    is_of_rules = argument.startswith(("L-", "N-", JUST_REMEMBERED))
    if name in (*_VERBS, *LEVELS) and is_of_rules and argument[:8] not in call.text.upper():
        understood = Words(
            "SM Learn understood: {command}",
            command="; ".join(_choices(f"{name} {argument}", root, call.session, language)),
        )
        return context, [understood.in_language(language)]
    return context, []


def hint_for(wish: str, root: str, language: str) -> str:
    choices = _choices(wish, root, "", language)
    return "\n".join([_HINT.in_language(language), *choices]) if choices else _NONE_FITS.in_language(language)


def _choices(wish: str, root: str, session: str, language: str) -> list[str]:
    """For a verb and some ids, each command as it would be typed, with the text that its id stands for."""
    (verb, *codes), names, lines = wish.split(), names_known(root, session), []
    for code in codes:
        called = Words("that rule").in_language(language) if code == JUST_REMEMBERED else code
        if verb in _VERBS:
            typed = f"{_VERBS[verb].in_language(language)} {called}"
        else:
            typed = Words("set {code} to {level}", code=called, level=LEVEL_NAMES[verb]).in_language(language)
        lines.append(f"{typed} — {as_text(names[code][0])[:MOST_QUOTED_CHARACTERS]}" if code in names else typed)
    return lines


def _within_context(lines: list[str], agent: str) -> str:
    """The first line gives the count and the last the command that lists them all, so both stay."""
    while len(lines) > 3 and not fits_context("\n".join(lines), agent):
        del lines[-2]
    return "\n".join(lines)


def _strike(root: str, codes: list[str]) -> None:
    """Take the rules out of our copies now: the next session may start before the database has heard."""
    briefing = read_briefing(root)  # as it is stored, without the project's guards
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
