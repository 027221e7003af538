"""Which new events a round takes."""

from dataclasses import dataclass

from django.db.models import Max, Q, QuerySet

from learning.models import Event, Workspace
from learning.selectors.backlog import mentor_inbox_is_clear
from learning.selectors.facts import new_events, window_events


@dataclass(frozen=True)
class Batch:
    workspace: Workspace
    last: int  # events stored after this one wait for the next round
    carried: tuple[int, ...]  # so do a mentor's items past the first few

    @classmethod
    def take(cls, workspace: Workspace, *, limited: bool, teaching: bool = False) -> "Batch":
        limits = workspace.profile.thresholds
        new = new_events(workspace).order_by("pk")
        room = limits.mentor_items if teaching or mentor_inbox_is_clear(workspace) else 0
        items = list(new.filter(src="mentor").values_list("pk", "person"))
        # On a team, whoever is teaching now does not wait behind a colleague's long list.
        due = [pk for pk, person in items if not teaching or person == items[-1][1]][:room]
        carried = tuple(pk for pk, _ in items if pk not in due)
        taken = new.exclude(pk__in=carried)
        last = (taken[: limits.round_events] if limited else taken).aggregate(last=Max("pk"))["last"]
        return cls(workspace, last or 0, carried)

    @property
    def _taken(self) -> Q:
        return Q(processed=False, pk__lte=self.last) & ~Q(pk__in=self.carried)

    @property
    def events(self) -> QuerySet[Event]:
        return new_events(self.workspace).filter(self._taken)

    @property
    def window(self) -> QuerySet[Event]:
        """These events and those of earlier rounds, within the window."""
        return window_events(self.workspace).filter(Q(processed=True) | self._taken)
