"""Erasing what a person said: a sweep over every table, file and backup, and then a search for what is left.

Ids, dates and counts stay, so that nothing is read in again. The text leaves the database after the files and backups:
after a crash, forgetting again still knows what to look for.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from django.db.models import Q, QuerySet

from learning.capture.quotations import Quotations
from learning.models import Event, Message, Rule, Workspace
from learning.models.events import SECOND_DEMAND
from learning.selectors.personal import personal_workspace
from learning.selectors.wordings import forms_of, wordings_of
from learning.services.changes import changing
from learning.services.files.hand_edits import hand_edits_read
from learning.services.files.sync import files_refresh
from learning.services.forgetting import files
from learning.services.forgetting.conversations import conversations_erase, messages_erase
from learning.services.forgetting.rows import questions_withdraw, vocabulary_clear, wordings_replace
from learning.services.forgetting.sweep import Progress, Sweep, emptied
from learning.services.forgetting.words import Forgetting, unique
from learning.services.rounds.lock import round_lock
from learning.services.running.intake import workspace_read
from learning.services.storing.backup_files import backups_change, free_space_wipe
from learning.services.storing.transactions import history_add, locked
from smlearn_base.words import Words

ROUND_WAIT_SECONDS = 20
MOST_NAMED = 5
OUT_OF_REACH = Words(
    "Not reached: your agent's own transcripts, git history, files and backups that you keep elsewhere, and whatever "
    "a judge was already sent. Rules in a judge's or your own words stay; `smlearn forget` also takes a rule's id."
)


def event_forget(event: Event, *, actor: str) -> list[Words]:
    return forget(event.workspace, events=[event], actor=actor)


def rule_forget(rule: Rule, *, actor: str) -> list[Words]:
    return forget(rule.workspace, rules=[rule], actor=actor)


def message_forget(message: Message, *, actor: str) -> list[Words]:
    return forget(message.workspace, messages=[message], actor=actor)


def workspace_forget(workspace: Workspace, *, actor: str) -> list[Words]:
    return forget(workspace, everything=True, actor=actor)


def forget(
    workspace: Workspace,
    *,
    events: Sequence[Event] = (),
    messages: Sequence[Message] = (),
    rules: Sequence[Rule] = (),
    everything: bool = False,
    actor: str,
    on_progress: Progress = lambda _done, _total: None,
) -> list[Words]:
    """A rule is revoked, and goes with every wording that it had and the events behind it.

    Returns what the person should know: rules that changed, what is left and where, and what cannot be reached.
    """
    workspace_read(workspace)
    notes: list[Words] = []
    # A personal rule's events were said in other workspaces, whose ledgers hold them.
    originals = Event.objects.filter(Q(copies__rules__in=rules) | Q(copies__in=events)).exclude(workspace=workspace)
    for other in Workspace.objects.filter(pk__in=originals.values("workspace")):
        notes += forget(other, events=list(originals.filter(workspace=other)), actor=actor, on_progress=on_progress)
    said, typed = workspace.events.all(), workspace.messages.all()
    if not everything:
        keys = {event.key.removesuffix(SECOND_DEMAND) + end for event in events for end in ("", SECOND_DEMAND)}
        meant = Q(key__in=keys) | Q(message__in=messages) | Q(rules__in=rules) | Q(copies__rules__in=rules)
        said = said.filter(pk__in=list(said.filter(meant).values_list("pk", flat=True)))
        typed = typed.filter(pk__in=[*said.values_list("message", flat=True), *(one.pk for one in messages)])
    forgetting = Forgetting(workspace, actor, everything, rules=rules)
    with ExitStack() as locks:
        # A running round holds the text in memory, and would write it back.
        for each in dict.fromkeys(filter(None, (workspace, personal_workspace()))):
            locks.enter_context(round_lock(each, wait=ROUND_WAIT_SECONDS))
            _scratch_copies_drop(each)
        notes += _erase(forgetting, said, typed, on_progress)
    return list(dict.fromkeys([*(note for note in notes if note != OUT_OF_REACH), *free_space_wipe(), OUT_OF_REACH]))


def _erase(forgetting: Forgetting, said: QuerySet[Event], typed: QuerySet[Message], report: Progress) -> list[Words]:
    workspace, actor = forgetting.workspace, forgetting.actor
    for other in Workspace.objects.exclude(pk=workspace.pk):
        hand_edits_read(other)
    copies = Event.objects.filter(Q(origin__in=said) | Q(rules__in=forgetting.rules))
    with locked(workspace):
        for events in (said, copies):
            events.update(forgotten=True, processed=True)
    forgotten = list(said.all())
    _words_gather(forgetting, forgotten, said, typed)
    sweep = Sweep(forgetting)
    for sought in sweep.sought.values():
        files.copies_blank(forgetting, sought)
    files.logs_blank(sweep.outside.all)
    notes, faults = [], backups_change(sweep.backup)
    with changing(workspace):
        if forgetting.everything:
            conversations_erase(workspace)
        else:
            messages_erase(forgetting, forgotten, list(typed.all()))
        for events in (copies, said):
            events.update(**emptied(Event))
        for sought in sweep.sought.values():
            if each := sought.workspace:
                told, wordings = wordings_replace(forgetting, sought)
                notes += told
                files.orders_leave(forgetting, sought, forgotten, wordings)
                if sought.is_near:
                    questions_withdraw(each, forgetting.keys)
                    sweep.touched.add(each.pk)
                vocabulary_clear(each, sought.all, forgetting.keys if sought.is_near else ())
        sweep.database(lambda done, total: report(done, 2 * total))
        for each in Workspace.objects.filter(pk__in=sweep.touched):
            with locked(each):
                pass  # its files are now behind
        after = {"events": "all" if forgetting.everything else sorted(forgetting.keys)}
        reason = Words("The stored text was erased on request.")
        history_add(workspace, "forgotten", actor=actor, reason=reason, after=after)
    for sought in sweep.sought.values():
        if each := sought.workspace:
            each.refresh_from_db()
            files_refresh(each)
            files.renders_blank(sought)
            files.copies_blank(forgetting, sought)  # rendering backs up a file that it does not know
    return [*notes, *faults, *_left(sweep, lambda done, total: report(total + done, 2 * total))]


def _words_gather(
    forgetting: Forgetting, forgotten: Sequence[Event], said: QuerySet[Event], typed: QuerySet[Message]
) -> None:
    workspace = forgetting.workspace
    spoken: list[Event | Message] = [*forgotten, *typed.all()]
    forgetting.people = {one.person for one in spoken} | {rule.person for rule in forgetting.rules}
    forgetting.sessions = {one.session for one in spoken}
    forgetting.keys = {one.key for one in spoken}
    forgetting.keys |= set(Event.objects.filter(origin__in=said).values_list("key", flat=True))
    sentences = [*forms_of(said, workspace.profile), *typed.values_list("text", flat=True)]
    if workspace.has_files:
        sentences += files.ledgers_blank(workspace, forgotten, everything=forgetting.everything)
    forgetting.wordings = [text for rule in forgetting.rules for text in wordings_of(rule)]
    forgetting.sentences = unique([*sentences, *forgetting.wordings])
    remaining = workspace.events.filter(forgotten=False).values_list("target", "section").distinct()
    kept = {name for names in remaining for name in names} | set(workspace.rules.values_list("place_name", flat=True))
    forgetting.names = Quotations(unique((name for one in forgotten for name in (one.target, one.section)), kept))


def _scratch_copies_drop(workspace: Workspace) -> None:
    """A dry run that was killed leaves its copy of the workspace behind."""
    for scratch in Workspace.objects.filter(scratch=True, root=workspace.root, name=workspace.name):
        with round_lock(scratch, wait=ROUND_WAIT_SECONDS):
            Workspace.objects.filter(pk=scratch.pk).delete()


def _left(sweep: Sweep, report: Progress) -> Iterator[Words]:
    forgetting = sweep.forgetting
    holders: list[str] = []
    places: list[str] = []
    for sought in sweep.sought.values():
        each = sought.workspace
        if not each or each.scratch or (each != forgetting.workspace and (each.is_team or forgetting.everything)):
            continue
        # Naming what is a colleague's would tell what they said.
        held = [*([] if each.is_personal else sought.holders), *sought.rules_holding]
        own = [key for key, person in held if person in forgetting.people or not each.is_team]
        holders += [key if each == forgetting.workspace else f"{key} ({each.name})" for key in own]
        places += files.files_holding(sought)
        if files.instructions_hold(sought):
            yield Words("Your own instruction files in {name} hold it. Only you change those.", name=each.name)
        if each.paused and sought.is_near:
            yield Words("The folder {root} is missing. Its files are erased when it is back.", root=each.root)
        elif each.is_team:
            yield Words("Each workstation erases it at its next sync.")
    places += [f"{model._meta.verbose_name} {row.get('code') or row['pk']}" for model, row in sweep.search(report)]
    if holders:
        yield Words("These hold the same words, which stay until you forget them too: {ids}", ids=_some(holders))
    if places:
        yield Words("A search afterwards still found it in: {places}", places=_some(places))


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:MOST_NAMED]) + (", …" if len(names) > MOST_NAMED else "")
