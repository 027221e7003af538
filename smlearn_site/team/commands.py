"""Chat phrases that a workstation passes on, carried out with no more rights than its person has on the pages."""

from django.contrib.auth.models import User

from learning.agents.hooks.phrases import DECISIONS, JUST_REMEMBERED, MOST_IDS
from learning.agents.local.records import Record
from learning.guards.fields import LEVELS
from learning.models import Workspace
from learning.selectors import access
from learning.selectors.naming import plainly
from learning.services.listening.chat import ON_IDS, Speaker, command_run
from learning.tasks import round_enqueue
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.team.models import Receipt

_ON_RULES = ("revoke", "restore", *LEVELS)


def command_obey(user: User, workspace: Workspace, record: Record) -> list[Words]:
    """Sent again after its answer was lost, it is not run again, which could undo what happened since."""
    if Receipt.objects.filter(workspace=workspace, key=record.key).exists():
        name = record.command
        return [Words("The server has already taken that `{name}`.", name=name)]
    through = "agent" if record.agent == "mcp" else "chat"
    speaker = Speaker(f"{user.username} ({through})", record.session, user.username, record.target)
    said: list[Words] = []
    for argument in record.text.split()[:MOST_IDS] if record.command in ON_IDS else [record.text]:
        try:
            said += _run(user, workspace, record.command, argument, speaker)
        except Refused as refusal:
            said.append(refusal.words)
    Receipt.objects.get_or_create(workspace=workspace, key=record.key)
    return [plainly(workspace, words, person=user.username) for words in said]


def _run(user: User, workspace: Workspace, name: str, argument: str, speaker: Speaker) -> list[Words]:
    if name == "learn":
        round_enqueue(workspace, actor=speaker.actor)
        return [Words("A round is queued on the server.")]
    if name == "rebuild":
        return [Words("This folder's files were written again from the server.")]
    if name in _ON_RULES and argument.startswith("N-"):
        if not access.may(user, workspace, "owner"):
            raise Refused("{argument} is for an owner to decide", argument=argument)
    elif name in ON_IDS and argument != JUST_REMEMBERED:
        records = workspace.rules.all() if name in _ON_RULES else workspace.proposals.all()
        readable = access.visible(user, records, workspace).filter(code=argument).exists()
        if not readable and not records.filter(code=argument, person=user.username).exists():
            raise Refused("there is no {argument} here", argument=argument)
        if name in DECISIONS and not (readable and access.may_decide(user, workspace.proposals.get(code=argument))):
            raise Refused("{argument} is for an owner to decide", argument=argument)
        # The rights are settled, and an owner's reach further than a speaker's own records.
        return command_run(workspace, name, argument, Speaker(speaker.actor, speaker.session))
    if name in ("teach", "note", "remember", "allow", "revoke", *LEVELS):
        return command_run(workspace, name, argument, speaker)
    raise Refused("there is no command {name!r}", name=name)
