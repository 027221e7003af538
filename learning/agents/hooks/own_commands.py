"""Guards are the person's to set and to lower, so the agent may not do it through `smlearn` either."""

from learning.agents.hooks.payloads import Call
from learning.guards.actions import REFUSAL_MARK
from learning.guards.commands import is_listed_behind_runner
from learning.guards.shell import simple_commands
from smlearn_base.words import Words

_SETTING = ["smlearn guard set", "smlearn guard level"]
_ENDING = ["smlearn revoke"]
_ONLY_THE_USER = Words(
    'This call did not run: only the user sets or lowers a guard. They can type "block ID", "observe ID" or '
    '"revoke ID" as a message, or run the command themselves.'
)


def own_command_refusal(call: Call, briefing: dict) -> str:
    refusing = {entry["rule"] for entry in briefing.get("guards", ()) if entry["level"] != "observe"}
    lines = [one.text for one in call.adapter.actions_of(*call.adapter.call_in(call.fields)) if one.kind == "command"]
    for words in (command.words for line in lines for command in simple_commands(line)):
        ends_a_guard = is_listed_behind_runner(words, _ENDING) and refusing.intersection(map(str.upper, words))
        if "--help" not in words and (ends_a_guard or is_listed_behind_runner(words, _SETTING)):
            return f"{REFUSAL_MARK} {_ONLY_THE_USER.in_language(briefing.get('language', 'en'))}"
    return ""
