"""The moments of a conversation: its start, a prompt, the end of a turn, and its end."""

import os

from learning.agents.adapters.base import text_in
from learning.agents.checkout import branch_of
from learning.agents.hooks.news import overdue_notice, unseen_news
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.phrases import HINT, allowed_by_name, parse_phrase
from learning.agents.hooks.pointing import pointing_phrase, shown_note
from learning.agents.limits import MOST_MESSAGE_CHARACTERS, MOST_NAME_CHARACTERS, TURN_END_CHARACTERS
from learning.agents.local.local_files import take_notices
from learning.agents.local.spool import spool_write
from learning.agents.local.user_level import hears_scripts
from learning.capture.redact import redact
from learning.capture.standing import is_standing
from learning.capture.typed import typed_text
from smlearn_base.words import Words

Record = dict[str, object]


def converse(call: Call, root: str, folder: str, home: str, briefing: dict) -> dict[str, object]:
    if call.kind == "subagent":
        from learning.agents.hooks.session_start import brief_subagent

        return call.reply(context=brief_subagent(call, root, folder, briefing), notice="")
    record: Record = {
        "kind": "turn" if call.kind == "words" else call.kind,
        "session": call.session,
        "agent": call.agent,
        "target": branch_of(folder)[:MOST_NAME_CHARACTERS] if briefing.get("targets_are_branches", True) else "",
    }
    context = refusal = ""
    attended = call.kind in ("start", "message") and (
        not call.adapter.run_by_script(call.fields) or hears_scripts(home)
    )
    notices = take_notices(root) if call.can_be_told and attended else []
    if call.can_be_told and attended and briefing.get("project"):
        from learning.agents.hooks.project_guards import project_news

        notices += project_news(root, briefing, at_start=call.kind == "start")
    if call.kind == "start":
        from learning.agents.hooks.session_start import greet

        context, news = greet(call, root, folder, briefing, record, attended=attended)
        notices += news
        try:
            _pass_on(record, root, home, briefing, read_soon=True)
        except OSError as error:  # the rules are given all the same
            unsaved = Words(
                "SM Learn cannot write its records, so it learns nothing for now: {cause}.",
                cause=error.strerror or error,
            )
            notices.append(unsaved.in_language(briefing.get("language", "en")))
    elif call.kind == "message":
        if briefing.get("guards"):
            from learning.agents.hooks.turns import attachments_note, prompt_note

            prompt_note(root, call.session, call.text, typed=bool(typed_text(call.text[:2_000], call.source)))
            attachments_note(root, folder, call.session, call.text, briefing["guards"])
        if not attended:
            return call.reply(context="", notice="")
        context, said = _hear(call, root, home, briefing, record)
        if notices and said:  # or the late result of an earlier command reads as the answer to this one
            notices = [Words("From before this message:").in_language(briefing.get("language", "en")), *notices, ""]
        notices += said
        if call.can_be_told and "command" not in record:
            notices += unseen_news(root, briefing, only_urgent=True) + overdue_notice(root, briefing)
    else:
        refusal = _close(call, root, home, briefing, record)
    if refusal:
        return call.adapter.refusal(call.event, refusal)
    if "command" not in record:
        shown_note(root, call.session, "\n".join(notices))
    return call.reply(context=context, notice="\n".join(notices))


def _hear(call: Call, root: str, home: str, briefing: dict, record: Record) -> tuple[str, list[str]]:
    """The context for the agent and the notices for the person."""
    # Cut generously first: redaction takes time, and a cut through a secret could hide it from the patterns.
    if not (typed := typed_text(call.text, call.source)[: 2 * MOST_MESSAGE_CHARACTERS]):
        return "", []
    phrase = parse_phrase(typed) or allowed_by_name(typed, briefing.get("shared", set()))
    phrase = phrase or pointing_phrase(typed, root, call.session)
    hints = []
    if phrase and phrase[0] == HINT:
        from learning.agents.hooks.typed_commands import hint_for

        hints.append(hint_for(phrase[1], root, briefing.get("language", "en")))
    # A note is an event, and with the harness those are its postamble's to record.
    elif phrase and not (phrase[0] == "note" and briefing.get("harness")):
        from learning.agents.hooks.typed_commands import obey

        return obey(call, phrase, root, home, briefing, record)
    record["text"] = _redacted(typed, briefing)[:MOST_MESSAGE_CHARACTERS]
    _pass_on(record, root, home, briefing, read_soon=is_standing(typed))
    return "", hints


def _close(call: Call, root: str, home: str, briefing: dict, record: Record) -> str:
    """The end of a turn or of the session. Returns the refusal of a turn's end, if a guard refuses it."""
    refusal = ""
    if briefing.get("guards"):
        from learning.agents.hooks.guarding import turn_weigh

        refusal = turn_weigh(call, root, briefing, record)
    if call.kind != "end":
        record["text"] = _redacted(call.text[-MOST_MESSAGE_CHARACTERS:], briefing)[-TURN_END_CHARACTERS:].strip()
    transcript = text_in(call.fields, "transcript_path", "transcriptPath")
    if call.adapter.transcripts and os.path.isfile(transcript):  # noqa: PTH113
        record["transcript"] = transcript
    has_news = "transcript" in record or "guards" in record
    if call.kind == "end" or has_news or record["text"]:
        try:
            _pass_on(record, root, home, briefing, read_soon=call.kind == "end" or (has_news and not refusal))
        except OSError:
            if not refusal:  # a full disk is no reason to let a breach through
                raise
    return refusal


def _redacted(text: str, briefing: dict) -> str:
    return redact(text, broad_trades=briefing.get("broad_trades", False))


def _pass_on(record: Record, root: str, home: str, briefing: dict, *, read_soon: bool) -> None:
    if not briefing.get("harness"):
        spool_write(root, record)
    if read_soon:
        from learning.agents.hooks.launch import catch_up

        catch_up(root, home)
