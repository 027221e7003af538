"""Carry out the phrases of chat."""

from dataclasses import dataclass
from typing import TypeVar

from learning.agents.hooks.phrases import DECISIONS, JUST_REMEMBERED, LOOKS, parse_phrase
from learning.agents.local.records import Record
from learning.engine.disclosure import disclosed
from learning.guards.fields import LEVELS
from learning.models import Proposal, Rule, Workspace
from learning.selectors.briefing import standing_answers
from learning.selectors.guards import Instruction, instruction_get
from learning.selectors.instructions.enforcing import is_enforced
from learning.selectors.lookups import proposal_get, rule_get
from learning.selectors.naming import plainly
from learning.selectors.pages.labels import label_words
from learning.selectors.vouching import AGENT
from learning.services.deciding.guards import guard_level, guard_override
from learning.services.deciding.personal import rule_restore_from
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_revoke
from learning.services.files.sync import workspace_rebuild
from learning.services.listening.agent_reports import message_classify
from learning.services.listening.mentor import mentor_teach
from learning.services.listening.remembering import last_remembered, rule_remember
from learning.services.rounds.steps import round_take
from learning.services.storing.events import event_record
from learning.services.storing.transactions import history_add, locked
from learning.workspace.mentor_list import mentor_items
from smlearn_base.errors import Refused
from smlearn_base.words import Words

NOTE_CHARACTERS = 320
ON_IDS = ("revoke", "restore", *DECISIONS, *LEVELS)
Owned = TypeVar("Owned", Rule, Proposal)


@dataclass(frozen=True)
class Speaker:
    actor: str  # as history names them
    session: str
    person: str = ""  # a team member's user name
    target: str = ""

    @property
    def is_agent(self) -> bool:
        return self.actor == AGENT or self.actor.endswith(f"({AGENT})")


def phrase_run(workspace: Workspace, text: str, speaker: Speaker) -> list[Words]:
    if not (phrase := parse_phrase(text)):
        raise Refused("that is not one of SM Learn's phrases")
    return command_run(workspace, *phrase, speaker)


def typed_command_run(workspace: Workspace, record: Record, *, person: str) -> list[Words]:
    """Once only, however often the record is read. A refusal is the answer, not a failure."""
    if workspace.history.filter(action="chat", after__record=record.key).exists():
        return []
    # A workstation passes on what its agent asked through MCP as such a record, too.
    actor = f"{person or 'person'} ({'agent' if record.agent == 'mcp' else 'chat'})"
    speaker = Speaker(actor, record.session, person, record.target)
    said: list[Words] = []
    for argument in record.text.split() if record.command in ON_IDS else [record.text]:
        try:
            said += command_run(workspace, record.command, argument, speaker)
        except Refused as refusal:
            said.append(refusal.words)
    with locked(workspace):
        reason = Words("Typed in chat: {command}", command=record.command)
        history_add(workspace, "chat", actor=speaker.actor, reason=reason, after={"record": record.key})
    said = [plainly(workspace, words, person=person) for words in said]
    return [Words("SM Learn: {words}", words=words) for words in said]


def command_run(workspace: Workspace, name: str, argument: str, speaker: Speaker) -> list[Words]:
    if name in LOOKS:
        person = speaker.person
        return [Words.from_json({one: standing_answers(workspace, one, person=person)[name] for one in ("en", "zh")})]
    if name == "remember":
        return [rule_remember(workspace, argument, actor=speaker.actor, session=speaker.session, person=speaker.person)]
    if name in ON_IDS and argument == JUST_REMEMBERED:
        argument = last_remembered(workspace, speaker.session).code
    if speaker.is_agent and (
        name in ("allow", *LEVELS) or (name == "revoke" and is_enforced(workspace, argument.split()))
    ):
        raise Refused(
            "only the user can set a guard, lower it or revoke its rule; they can type the phrase as a message"
        )
    if name in LEVELS or (name == "revoke" and argument.startswith("N-")):
        return [_level(instruction_get(workspace, code), name, speaker) for code in argument.split()]
    if name == "allow":
        # The project's own guards, whose ids are in lower case, are the hook's affair alone.
        lifted = [instruction_get(workspace, code) for code in argument.split() if code.isupper()]
        for rule in filter(None, (one.rule for one in lifted)):
            _theirs(rule, speaker)
        return [guard_override(one, session=speaker.session, actor=speaker.actor) for one in lifted]
    if name in ("revoke", "restore"):
        rules = [_theirs(rule_get(workspace, code), speaker) for code in argument.split()]
        return [_revoke(rule, speaker) if name == "revoke" else _restore(rule, workspace, speaker) for rule in rules]
    if name in DECISIONS:
        proposals = [_theirs(proposal_get(workspace, code), speaker) for code in argument.split()]
        return [proposal_decide(proposal, name, actor=speaker.actor).words for proposal in proposals]
    if name == "learn":
        return [Words.from_json(round_take(workspace, trigger="manual", actor=speaker.actor).summary)]
    if name == "rebuild":
        workspace_rebuild(workspace, actor=speaker.actor)
        return [Words("Every file was written again from the records.")]
    if name == "teach":
        return _teach(workspace, argument, speaker)
    if name == "note":
        return [_note(workspace, argument, speaker)]
    raise Refused("there is no command {name!r}", name=name)


def _theirs(record: Owned, speaker: Speaker) -> Owned:
    if speaker.person and record.person not in ("", speaker.person):
        raise Refused("there is no {code} here", code=record.code)
    return record


def _revoke(rule: Rule, speaker: Speaker) -> Words:
    rule_revoke(rule, actor=speaker.actor)
    return Words('Revoked {code}; "restore {code}" brings it back.', code=rule.code)


def _level(instruction: Instruction, name: str, speaker: Speaker) -> Words:
    """An instruction stands in the person's own file, so all that can be revoked of it is its guard."""
    if instruction.rule:
        _theirs(instruction.rule, speaker)
    said = [guard_level(instruction, "off" if name == "revoke" else name, actor=speaker.actor)]
    if not instruction.rule:
        said.append(Words("It is your instruction “{text}”", text=" ".join(instruction.text.split())))
    if name == "revoke":
        said.append(Words("The agent still reads it, until you delete it from your file."))
    return Words.joined(said)


def _restore(rule: Rule, workspace: Workspace, speaker: Speaker) -> Words:
    return rule_restore_from(rule, workspace, actor=speaker.actor).words


def _teach(workspace: Workspace, text: str, speaker: Speaker) -> list[Words]:
    taught = mentor_teach(workspace, mentor_items(text), original=text, actor=speaker.actor, person=speaker.person)
    said = []
    for one in taught.proposals:
        kind = label_words(one.kind, "proposal_kind").in_language(workspace.profile.language)
        said.append(disclosed(f"{one.code} [{kind}] {one.text}", one.findings))
    said += taught.notes
    if taught.plain:
        count, codes = len(taught.plain), " ".join(proposal.code for proposal in taught.plain)
        said.append(Words('To confirm the {count} without a conflict, type "adopt {codes}".', count=count, codes=codes))
    return said


def _note(workspace: Workspace, text: str, speaker: Speaker) -> Words:
    """With no text of its own, the phrase means the person's previous message."""
    earlier = workspace.messages.filter(session=speaker.session, person=speaker.person)
    previous = None if text else earlier.exclude(text="").order_by("at", "pk").last()
    if not (raw := " ".join((previous.text if previous else text).split())):
        raise Refused('there is no earlier message to note; write "note this down: …"')
    if len(raw) > NOTE_CHARACTERS:
        raise Refused(
            'a note holds {note_characters} characters at most; write its key sentence after "note this down:"',
            note_characters=NOTE_CHARACTERS,
        )
    kind = "follow-up" if raw.endswith(("?", "？", "吗", "呢")) else "correction"
    fields = {"type": kind, "src": "manual", "raw": raw, "target": speaker.target, "skill": "general"}
    fields["sub"] = "other" if kind == "correction" else ""
    with locked(workspace):
        if previous:
            event = message_classify(previous, fields)
        else:
            event = event_record(workspace, fields, session=speaker.session, person=speaker.person)
    return Words("Noted as {key}: {raw}", key=event.key, raw=event.raw)
