from django.db import models

from learning import clock
from learning.models.rules import Rule
from learning.models.undoing import Undoable
from learning.models.workspaces import Workspace


class StoredAction(models.Model):
    """A command, an edit or another tool call of an agent, redacted and cut, or the end of its turn."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="actions", db_index=False)
    session = models.TextField()
    key = models.TextField()
    at = models.DateTimeField()
    kind = models.CharField(max_length=10)  # command, edit, tool or finish
    text = models.TextField(blank=True)  # the command line, the added lines, or an MCP tool's name
    path = models.TextField(blank=True)
    created = models.BooleanField(default=False)
    outcome = models.CharField(max_length=10, default="unknown")  # ok, failed or unknown
    refused = models.BooleanField(default=False)  # so it never ran
    shows_failure = models.BooleanField(db_default=False)  # in its output, whatever its exit status
    powershell = models.BooleanField(db_default=False)
    checkout = models.TextField(blank=True, db_default="")  # its top, on the machine that the agent ran on
    folder = models.TextField(blank=True, db_default="")  # in which a command started
    branch = models.TextField(blank=True, db_default="")
    read_on = models.DateField()  # it is kept for 90 days from then

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "session", "key"], name="one_action_per_id")]

    def __str__(self) -> str:
        return self.key


def wrappers_of(workspace: Workspace) -> list[str]:
    return workspace.options.get("wrappers", "").replace(",", " ").split()


class Guard(Undoable):
    """A rule, or a line of the user's norms, in a form that code can test."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="guards")
    rule = models.ForeignKey(Rule, models.CASCADE, null=True, blank=True, related_name="guards")
    code = models.TextField()  # the rule's id, or the line's, which starts with N-
    text = models.TextField(blank=True)  # the wording that it was written for
    key = models.CharField(max_length=12)  # names it in the briefing and in what hooks count
    definition = models.JSONField()
    level = models.CharField(max_length=10, default="observe")  # off, observe, remind or block
    source = models.CharField(max_length=10)  # judge, offline or person
    lowered = models.BooleanField(default=False)  # by the person, so it does not rise by itself
    raised = models.BooleanField(default=False)  # by itself, so it may also fall by itself
    scope = models.JSONField(default=list, blank=True)  # patterns for the files that its instruction holds for
    absent_in = models.JSONField(default=list, blank=True)  # the tops of checkouts that lack its instruction
    false_alarms = models.JSONField(default=list, blank=True)  # [[session, the action's key]]
    proposed = models.JSONField(default=list, blank=True)  # the judge's newer draft, which waits for the person
    line_gone = models.BooleanField(default=False)  # the norms do not hold its line at present
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_guard_per_key")]

    def __str__(self) -> str:
        return f"guard of {self.code}"

    @property
    def tested(self) -> dict:
        """As the evaluator takes it."""
        return self.definition | {"within": self.scope} if self.scope else self.definition

    def false_alarms_in(self, session: str) -> list[str]:
        return [action for where, action in self.false_alarms if where == session]

    def entry_for(self, session: str) -> dict:
        """As a replay of that session takes it."""
        known = {"false_alarms": self.false_alarms_in(session), "wrappers": wrappers_of(self.workspace)}
        return {"key": self.key, "rule": self.code, "guard": self.tested, **known}


class GuardTally(models.Model):
    """How one guard fared in one session. It holds no text, so it outlives the actions."""

    guard = models.ForeignKey(Guard, models.CASCADE, related_name="tallies")
    session = models.TextField()
    at = models.DateTimeField()
    occasions = models.PositiveIntegerField(default=0)
    breaches = models.PositiveIntegerField(default=0)
    caught = models.PositiveIntegerField(default=0)
    # The part of each that another guard of the same rule counted too. For the rule, an occasion counts once.
    twice_occasions = models.PositiveIntegerField(default=0)
    twice_breaches = models.PositiveIntegerField(default=0)
    twice_caught = models.PositiveIntegerField(default=0)
    hooked = models.BooleanField(default=False)  # counted by the tool hooks, not from stored actions
    live = models.BooleanField(default=False)  # the session was under the rule; otherwise this is its backtest

    class Meta:
        constraints = [models.UniqueConstraint(fields=["guard", "session"], name="one_tally_per_guard_and_session")]

    def __str__(self) -> str:
        return f"tally in {self.session}"
