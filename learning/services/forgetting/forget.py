"""Erasing what a person said, from every record and file within reach.

Ids, dates and counts stay, so that nothing is read in again. The text leaves the database last: after a crash,
forgetting again still knows what to look for.
"""

from collections.abc import Sequence
from datetime import datetime

from django.db import OperationalError, connection
from django.db.models import Q, QuerySet

from learning.capture.quotations import Quotations, letters_of
from learning.capture.redact import redact
from learning.models import Event, Message, Rule, Session, Signal, StoredAction, Undo, Workspace
from learning.models.events import SECOND_DEMAND
from learning.selectors.pages.search import has_search_index
from learning.selectors.personal import personal_workspace
from learning.selectors.wordings import forms_of, wordings_of
from learning.services.changes import changing
from learning.services.files.workspace_files import files_locked
from learning.services.forgetting.files import copies_blank, ledgers_blank
from learning.services.forgetting.places import emptied
from learning.services.forgetting.rows import (
    Reach,
    questions_withdraw,
    quotations_erase,
    vocabulary_clear,
    wordings_replace,
)
from learning.services.rounds.lock import round_lock
from learning.services.running.intake import workspace_read
from learning.services.storing.transactions import history_add, locked
from learning.services.storing.writes import evidence_keys
from smlearn_base.words import Words

ROUND_WAIT_SECONDS = 20
NAMED_COPIES = 5
OUT_OF_REACH = Words(
    "Not reached: database backups, your agent's own transcripts, files that you imported from elsewhere, git "
    "history, and whatever a judge was already sent. Rules in a judge's or your own words stay; `smlearn forget` "
    "also takes a rule's id."
)


def event_forget(event: Event, *, actor: str) -> list[Words]:
    """Returns what the person should know: rules that changed, and what could not be reached."""
    workspace = event.workspace
    key = event.key.removesuffix(SECOND_DEMAND)
    events = workspace.events.filter(key__in=(key, key + SECOND_DEMAND))
    return _forget(workspace, events, workspace.messages.filter(events=event), actor)


def rule_forget(rule: Rule, *, actor: str) -> list[Words]:
    """Revokes it, and erases every wording that it had and the events behind it."""
    workspace, notes = rule.workspace, []
    wordings, keys = wordings_of(rule), evidence_keys(rule)
    for original in Event.objects.filter(copies__rules=rule):  # a personal rule's were said in other workspaces
        notes += event_forget(original, actor=actor)
    events = workspace.events.filter(key__in=keys)
    messages = workspace.messages.filter(pk__in=list(events.values_list("message", flat=True)))
    return notes + _forget(workspace, events, messages, actor, rule=rule, wordings=wordings)


def message_forget(message: Message, *, actor: str) -> list[Words]:
    workspace = message.workspace
    return _forget(workspace, message.events.all(), workspace.messages.filter(pk=message.pk), actor)


def workspace_forget(workspace: Workspace, *, actor: str) -> list[Words]:
    return _forget(workspace, workspace.events.all(), workspace.messages.all(), actor, everything=True)


def _forget(
    workspace: Workspace,
    events: QuerySet[Event],
    messages: QuerySet[Message],
    actor: str,
    *,
    everything: bool = False,
    rule: Rule | None = None,
    wordings: Sequence[str] = (),
) -> list[Words]:
    workspace_read(workspace)
    _scratch_copies_drop(workspace)
    notes = _personal_copies_forget(events, actor)
    # A running round holds the text in memory, and would write it back.
    with round_lock(workspace, wait=ROUND_WAIT_SECONDS):
        with locked(workspace):
            events.update(forgotten=True, processed=True)
        forgotten = list(events.all())
        people = {event.person for event in forgotten} | set(messages.values_list("person", flat=True))
        reach = Reach(workspace, people, None if everything else [event.pk for event in forgotten], rule)
        said = [text for event in forgotten for text in (event.raw, event.norm)]
        said += forms_of(
            events.filter(Q(rules__isnull=False) | Q(proposals__isnull=False) | Q(intent__isnull=False)).distinct(),
            workspace.profile,
        )
        if not everything:
            said += messages.values_list("text", flat=True)
        if workspace.has_files:
            with files_locked(workspace):
                said += ledgers_blank(workspace, forgotten, everything=everything)
        unique, holders = _unshared(workspace, said)
        quotations = Quotations([*unique, *wordings])
        names = Quotations(_unshared_names(workspace, forgotten))
        for erased in (quotations, names):
            _copies_blank(workspace, erased, everything)
        with changing(workspace):
            keys = {event.key for event in forgotten}
            if everything:
                _conversations_erase(workspace)
            else:
                keys |= _messages_erase(workspace, forgotten, list(messages.all()))
            events.update(**emptied(Event), standing=False, intent=None)
            if rule:
                _guards_erase(rule)
            notes += wordings_replace(reach, quotations, actor=actor)
            questions_withdraw(workspace, quotations, keys)
            vocabulary_clear(workspace, quotations, keys)
            quotations_erase(reach, quotations, names)
            workspace.jobs.all().delete()
            Undo.objects.all().delete()  # one may span workspaces
            reason = Words("The stored text was erased on request.")
            after = {"events": "all" if everything else sorted(keys)}
            history_add(workspace, "forgotten", actor=actor, reason=reason, after=after)
        _copies_blank(workspace, quotations, everything)  # rendering backs up a file that it does not know
    return list(dict.fromkeys([*notes, *_still_held(reach, holders), *_free_space_wipe(), OUT_OF_REACH]))


def _personal_copies_forget(events: QuerySet[Event], actor: str) -> list[Words]:
    copies = list(Event.objects.filter(origin__in=events).values_list("pk", flat=True))
    if not copies or not (personal := personal_workspace()):
        return []
    return _forget(personal, personal.events.filter(pk__in=copies), personal.messages.none(), actor)


def _guards_erase(rule: Rule) -> None:
    rule.guards.all().delete()
    rule.history.filter(action__startswith="guard-").update(before={}, after={"id": rule.code})


def _unshared_names(workspace: Workspace, forgotten: Sequence[Event]) -> set[str]:
    remaining = workspace.events.filter(forgotten=False).values_list("target", "section").distinct()
    kept = {name for names in remaining for name in names} | set(workspace.rules.values_list("place_name", flat=True))
    return {name for event in forgotten for name in (event.target, event.section) if name} - kept


def _scratch_copies_drop(workspace: Workspace) -> None:
    """A dry run that was killed leaves its copy of the workspace behind."""
    for scratch in Workspace.objects.filter(scratch=True, root=workspace.root, name=workspace.name):
        with round_lock(scratch, wait=ROUND_WAIT_SECONDS):
            Workspace.objects.filter(pk=scratch.pk).delete()


def _unshared(workspace: Workspace, said: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sentences that no remaining event holds too, and the ids of the events that hold the others."""
    remaining = [
        (key, letters_of(raw), letters_of(norm))
        for key, raw, norm in workspace.events.filter(forgotten=False).order_by("pk").values_list("key", "raw", "norm")
    ]
    unique, holders = [], []
    for sentence in dict.fromkeys(filter(None, said)):
        letters = letters_of(redact(sentence)) if remaining else ""
        holding = [key for key, raw, norm in remaining if letters and (letters in raw or letters == norm)]
        holders += holding
        if not holding:
            unique.append(sentence)
    return unique, list(dict.fromkeys(holders))


def _copies_blank(workspace: Workspace, quotations: Quotations, everything: bool) -> None:
    if workspace.has_files:
        with files_locked(workspace):
            copies_blank(workspace, quotations, everything=everything)


def _messages_erase(workspace: Workspace, events: Sequence[Event], sources: Sequence[Message]) -> set[str]:
    """Also the copies in the same session: one sent twice, or one that the agent recorded as an event itself."""
    words = Quotations([*(event.raw for event in events), *(message.text for message in sources)])
    sessions = {each.session for each in events} | {each.session for each in sources}
    nearby = workspace.messages.filter(session__in=sessions).values_list("key", "text")
    keys = {message.key for message in sources} | {key for key, text in nearby if words.occur_in(text)}
    for message in workspace.messages.filter(key__in=keys):
        _reply_erase(workspace, message.session, message.at)
    for event in (event for event in events if not event.message_id):
        _reply_erase(workspace, event.session, event.at)
    workspace.messages.filter(key__in=keys).update(**emptied(Message), state="erased")
    workspace.sessions.filter(key__in=sessions).update(**emptied(Session))
    workspace.questions.filter(kind="check", subject__session__in=list(sessions)).delete()
    return keys


def _reply_erase(workspace: Workspace, session: str, at: datetime) -> None:
    """What the agent said and did in answer is likely to restate the words, in a form that no search would find."""
    later = workspace.messages.filter(session=session, at__gt=at).order_by("at")
    following = later.exclude(context="").first() or later.first()
    actions = workspace.actions.filter(session=session, at__gte=at)
    if following:
        later.filter(at__lte=following.at).update(context="")
        later.filter(context=following.context).update(context="")
        questions_withdraw(workspace, Quotations(()), [following.key])
    if (actions.filter(at__lte=following.at) if following else actions).update(**emptied(StoredAction)):
        workspace.questions.filter(kind="guard").delete()


def _conversations_erase(workspace: Workspace) -> None:
    workspace.messages.update(**emptied(Message), state="erased")
    workspace.sessions.update(**emptied(Session))
    workspace.actions.update(**emptied(StoredAction))
    workspace.bad_lines.all().delete()
    workspace.questions.all().delete()
    Signal.objects.filter(rule__workspace=workspace).update(**emptied(Signal))
    for records in (workspace.rules, workspace.proposals, workspace.vetoes):
        for pk, imported in list(records.filter(imported__has_key="raw").values_list("pk", "imported")):
            records.filter(pk=pk).update(imported={name: each for name, each in imported.items() if name != "raw"})


def _still_held(reach: Reach, holders: Sequence[str]) -> list[Words]:
    workspace, notes = reach.workspace, []
    # Naming a colleague's event would tell what they said.
    own = set(reach.said(workspace.events.all()).values_list("key", flat=True)) if holders else set()
    if holders := [key for key in holders if key in own]:
        ids = ", ".join(holders[:NAMED_COPIES]) + (", …" if len(holders) > NAMED_COPIES else "")
        notes.append(
            Words(
                "Other events hold the same words, so their quotations stay until you forget those too: {ids}", ids=ids
            )
        )
    workspace.refresh_from_db()
    if not workspace.has_files and not workspace.is_personal:
        notes.append(
            Words("The workspace's files are not on this machine now, so its ledger and reports were not erased.")
        )
    elif workspace.render_error:
        notes.append(
            Words(
                "Rule files may still quote it until they can be written: {render_error}",
                render_error=workspace.render_error,
            )
        )
    return notes


def _free_space_wipe() -> list[Words]:
    """SQLite keeps deleted text in free pages and in its log until both are rewritten."""
    if connection.vendor != "sqlite":
        return [Words("PostgreSQL keeps old row versions until VACUUM FULL, and its log until that is recycled.")]
    try:
        with connection.cursor() as cursor:
            if has_search_index():  # it too keeps what was deleted, until it is built again
                cursor.execute("INSERT INTO event_search (event_search) VALUES ('rebuild')")
            if not connection.in_atomic_block:
                cursor.execute("VACUUM")
                if not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return []
    except OperationalError:
        pass  # locked, or no room on the disk for the copy
    return [
        Words("The database is in use, so its free pages may still hold the text. Run forget again when it is idle.")
    ]
