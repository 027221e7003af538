"""A clock that had jumped ahead leaves no date behind once it is put right."""

from django.db.models import DateTimeField

from learning import clock
from learning.models import Message, Proposal, Rule, Veto, Workspace


def future_dates_mend(workspace: Workspace) -> None:
    """Called as a round begins."""
    if clock.is_replaying() or not workspace.last_round_at or workspace.last_round_at <= clock.horizon():
        return
    for model in (Rule, Proposal, Veto, Message):
        for column in model._meta.concrete_fields:
            if isinstance(column, DateTimeField):
                ahead = model.objects.filter(workspace=workspace, **{f"{column.name}__gt": clock.horizon()})
                ahead.update(**{column.name: clock.now()})
