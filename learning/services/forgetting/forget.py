"""Erasing what a person said, from every record and file within reach.

Ids, dates and counts stay, so that nothing is read in again. The text leaves the database last: after a crash,
forgetting again still knows what to look for.
"""

from collections.abc import Sequence

from django.db import OperationalError, connection
from django.db.models import QuerySet

from learning.capture.quotations import Quotations, letters_of
from learning.capture.redact import redact
from learning.models import Event, Message, Signal, Undo, Workspace
from learning.services.forgetting.files import copies_blank, ledgers_blank
from learning.services.forgetting.rows import (
    Reach,
    questions_withdraw,
    quotations_erase,
    vocabulary_clear,
    wordings_replace,
)
from learning.services.one_round.lock import round_lock
from learning.services.rendering.sync import changing
from learning.services.rendering.workspace_files import files_locked
from learning.services.running.intake import workspace_read
from learning.services.storing.changes import history_add, locked
from learning.words import Words

ROUND_WAIT_SECONDS = 20
NAMED_COPIES = 5
OUT_OF_REACH = Words(
    "Not reached: database backups, your agent's own transcripts, files that you imported from elsewhere, git history,"
    " and whatever a judge was already sent. Rules in a judge's or your own words stay; revoke those that should go.",
    "未触及：数据库备份、agent 自己的对话记录、从别处导入的文件、git 历史，以及已经发给评审的内容。"
    "由评审或你本人措辞的规则仍然保留，如需去掉请撤销。",
)


def event_forget(event: Event, *, actor: str) -> list[Words]:
    """Returns what the person should know: rules that changed, and what could not be reached."""
    workspace = event.workspace
    return _forget(workspace, workspace.events.filter(pk=event.pk), workspace.messages.filter(events=event), actor)


def message_forget(message: Message, *, actor: str) -> list[Words]:
    workspace = message.workspace
    return _forget(workspace, message.events.all(), workspace.messages.filter(pk=message.pk), actor)


def workspace_forget(workspace: Workspace, *, actor: str) -> list[Words]:
    return _forget(workspace, workspace.events.all(), workspace.messages.all(), actor, everything=True)


def _forget(
    workspace: Workspace, events: QuerySet[Event], messages: QuerySet[Message], actor: str, *, everything: bool = False
) -> list[Words]:
    workspace_read(workspace)
    _scratch_copies_drop(workspace)
    # A running round holds the text in memory, and would write it back.
    with round_lock(workspace, wait=ROUND_WAIT_SECONDS):
        with locked(workspace):
            events.update(forgotten=True, processed=True)
        forgotten = list(events.all())
        people = {event.person for event in forgotten} | set(messages.values_list("person", flat=True))
        reach = Reach(workspace, people, None if everything else [event.pk for event in forgotten])
        said = [text for event in forgotten for text in (event.raw, event.norm)]
        if not everything:
            said += messages.values_list("text", flat=True)
        if workspace.has_files:
            with files_locked(workspace):
                said += ledgers_blank(workspace, forgotten, everything=everything)
        unique, holders = _unshared(workspace, said)
        quotations = Quotations(unique)
        _copies_blank(workspace, quotations, everything)

        with changing(workspace):
            keys = {event.key for event in forgotten}
            if everything:
                _conversations_erase(workspace)
            else:
                keys |= _messages_erase(workspace, forgotten, list(messages.all()))
            events.update(raw="", norm="", note="", task="", given_intent="", standing=False, intent=None)
            notes = wordings_replace(reach, quotations, actor=actor)
            questions_withdraw(workspace, quotations, keys)
            vocabulary_clear(workspace, quotations, keys)
            quotations_erase(reach, quotations)
            reach.said(workspace.backtests.all()).delete()
            Undo.objects.all().delete()  # one may span workspaces
            reason = Words("The stored text was erased on request.", "已按要求抹除存储的文字。")
            after = {"events": "all" if everything else sorted(keys)}
            history_add(workspace, "forgotten", actor=actor, reason=reason, after=after)
        _copies_blank(workspace, quotations, everything)  # rendering backs up a file that it does not know
    return [*notes, *_still_held(reach, holders), *_free_space_wipe(), OUT_OF_REACH]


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
    workspace.messages.filter(key__in=keys).update(text="", context="", state="erased")
    workspace.sessions.filter(key__in=sessions).update(output="")  # the agent's reply is likely to restate it
    return keys


def _conversations_erase(workspace: Workspace) -> None:
    workspace.messages.update(text="", context="", state="erased")
    workspace.sessions.update(output="")
    workspace.bad_lines.all().delete()
    workspace.questions.all().delete()
    Signal.objects.filter(rule__workspace=workspace).update(note="")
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
                f"Other events hold the same words, so their quotations stay until you forget those too: {ids}",
                f"其他事件含有同样的话，在抹除它们之前相关引用仍会保留：{ids}",
            )
        )
    workspace.refresh_from_db()
    if not workspace.has_files:
        notes.append(
            Words(
                "The workspace's files are not on this machine now, so its ledger and reports were not erased.",
                "工作区的文件目前不在本机，因此其中的台账和报告未被抹除。",
            )
        )
    elif workspace.render_error:
        notes.append(
            Words(
                f"Rule files may still quote it until they can be written: {workspace.render_error}",
                f"规则文件在能够写入之前可能仍有引用：{workspace.render_error}",
            )
        )
    return notes


def _free_space_wipe() -> list[Words]:
    """SQLite keeps deleted text in free pages and in its log until both are rewritten."""
    if connection.vendor != "sqlite":
        return [
            Words(
                "PostgreSQL keeps old row versions until VACUUM FULL, and its log until that is recycled.",
                "PostgreSQL 在 VACUUM FULL 之前仍保留旧的行版本，其日志在回收之前也会保留。",
            )
        ]
    try:
        with connection.cursor() as cursor:
            if not connection.in_atomic_block:
                cursor.execute("VACUUM")
                if not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return []
    except OperationalError:
        pass  # locked, or no room on the disk for the copy
    return [
        Words(
            "The database is in use, so its free pages may still hold the text. Run forget again when it is idle.",
            "数据库正在使用，空闲页中可能仍有这些文字。请在空闲时再运行一次 forget。",
        )
    ]
