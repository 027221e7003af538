"""A throwaway copy of a workspace, in which a dry run meets the real rules, vetoes and evidence."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from learning.models import JudgeQuestion, Proposal, Rule, Signal, Veto, Workspace
from learning.models.workspaces import new_uid
from learning.selectors.facts import window_start

ABANDONED_AFTER = timedelta(days=1)


@contextmanager
def scratch_copy(workspace: Workspace) -> Iterator[Workspace]:
    Workspace.objects.filter(scratch=True, created_at__lt=timezone.now() - ABANDONED_AFTER).delete()
    scratch = _copy_of(workspace)
    try:
        yield scratch
        _keep_answers(scratch, workspace)
    finally:
        scratch.delete()


@transaction.atomic
def _copy_of(workspace: Workspace) -> Workspace:
    scratch = Workspace.objects.get(pk=workspace.pk)
    scratch.pk, scratch.uid, scratch.scratch, scratch.created_at = None, new_uid(), True, timezone.now()
    scratch.save()
    new_ids: dict[type[Model], dict[int, int]] = defaultdict(dict, {Workspace: {workspace.pk: scratch.pk}})
    backing = Q(rules__isnull=False) | Q(proposals__isnull=False) | Q(vetoes__isnull=False)
    events = workspace.events.filter(Q(at__gte=window_start(workspace)) | backing).distinct()
    copied: list[QuerySet[Any]] = [
        workspace.questions.filter(status="answered", round=None),
        workspace.intents.all(),
        workspace.messages.all(),
        events,
        workspace.sessions.filter(started_at__gte=window_start(workspace)),
        workspace.session_starts.all(),
        workspace.instructions.all(),
        workspace.file_imports.all(),
        workspace.rules.all(),
        workspace.proposals.all(),
        workspace.vetoes.all(),
        Signal.objects.filter(rule__workspace=workspace),
    ]
    for model, column in ((Rule, "rule"), (Proposal, "proposal"), (Veto, "veto")):
        copied.append(model.evidence.through.objects.filter(**{f"{column}__workspace": workspace}))
    for rows in copied:
        _copy_rows(rows, new_ids)
    scratch.rules.update(monitor_decision="")
    return scratch


def _copy_rows(queryset: QuerySet[Any], new_ids: dict[type[Model], dict[int, int]]) -> None:
    """Links point to the copies; a link to something that is not copied is cut."""
    rows = list(queryset.order_by("pk"))
    old_ids = [row.pk for row in rows]
    links = [field for field in queryset.model._meta.concrete_fields if field.is_relation]
    for row in rows:
        row.pk = None
        for link in links:
            setattr(row, link.attname, new_ids[link.related_model].get(getattr(row, link.attname)))
    queryset.model.objects.bulk_create(rows)
    new_ids[queryset.model] = {old: row.pk for old, row in zip(old_ids, rows, strict=True)}


def _keep_answers(scratch: Workspace, workspace: Workspace) -> None:
    """So that applying a preview does not pay for the same questions again."""
    answered = list(scratch.questions.filter(status="answered"))
    for question in answered:
        question.pk, question.workspace, question.round = None, workspace, None
    JudgeQuestion.objects.bulk_create(answered, ignore_conflicts=True)
