"""What the admin calls the records and their main columns. Set here so that wording never needs a migration."""

from typing import Any

from django.apps import apps
from django.utils.translation import gettext_lazy as _

MODEL_NAMES = {
    "badline": (_("Bad line"), _("Bad lines")),
    "event": (_("Event"), _("Events")),
    "fileimport": (_("Import of a file"), _("Imports of files")),
    "guard": (_("Guard"), _("Guards")),
    "guardtally": (_("Guard count"), _("Guard counts")),
    "history": (_("History entry"), _("History")),
    "intent": (_("Intent"), _("Intents")),
    "job": (_("Background job"), _("Background jobs")),
    "undo": (_("Offer to undo"), _("Offers to undo")),
    "judgecall": (_("Judge call"), _("Judge calls")),
    "judgequestion": (_("Judge question"), _("Judge questions")),
    "message": (_("Message"), _("Messages")),
    "placement": (_("Personal rule in a workspace"), _("Personal rules in workspaces")),
    "proposal": (_("Proposal"), _("Proposals")),
    "erasure": (_("Erasure"), _("Erasures")),
    "readmark": (_("Read mark"), _("Read marks")),
    "renderedfile": (_("Written file"), _("Written files")),
    "round": (_("Round"), _("Rounds")),
    "rule": (_("Rule"), _("Rules")),
    "session": (_("Session"), _("Sessions")),
    "sessionstart": (_("Session start"), _("Session starts")),
    "writteninstruction": (_("Instruction"), _("Instructions")),
    "setting": (_("Setting"), _("Settings")),
    "signal": (_("Trial signal"), _("Trial signals")),
    "storedaction": (_("Agent action"), _("Agent actions")),
    "veto": (_("Veto"), _("Vetoes")),
    "workspace": (_("Workspace"), _("Workspaces")),
}

FIELD_NAMES = {
    "action": _("Action"),
    "actor": _("Who"),
    "after": _("After"),
    "agent": _("Agent"),
    "answer": _("Answer"),
    "answered_by": _("Answered by"),
    "asked_at": _("Asked"),
    "at": _("Time"),
    "audit": _("Audit"),
    "before": _("Before"),
    "breaches": _("Broken"),
    "caught": _("Caught"),
    "cause": _("Cause"),
    "code": _("Id"),
    "conditions": _("Conditions"),
    "created_at": _("Created"),
    "decided_at": _("Decided"),
    "definition": _("Guard"),
    "error": _("Error"),
    "finished_at": _("Finished"),
    "gates": _("Gates"),
    "guard": _("Guard"),
    "ignored": _("You waved it away"),
    "intent": _("Intent"),
    "key": _("Id"),
    "kind": _("Kind"),
    "layer": _("Reach"),
    "level": _("Level"),
    "message": _("Message"),
    "name": _("Name"),
    "number": _("Number"),
    "occasions": _("Occasions"),
    "outcome": _("Outcome"),
    "origin": _("Copied from"),
    "path": _("File"),
    "payload": _("What was asked"),
    "person": _("Person"),
    "phrase": _("Phrase"),
    "profile_name": _("Profile"),
    "proposal": _("Proposal"),
    "question": _("Judge question"),
    "raw": _("Quotation"),
    "reason": _("Reason"),
    "recurrence": _("You asked again"),
    "root": _("Folder"),
    "round": _("Round"),
    "rule": _("Rule"),
    "rule_kind": _("Kind"),
    "satisfied": _("Followed"),
    "session": _("Session"),
    "skill": _("Skill"),
    "source": _("Source"),
    "started_at": _("Started"),
    "state": _("Status"),
    "status": _("Status"),
    "summary": _("Round summary"),
    "target": _("Target"),
    "text": _("Wording"),
    "trigger": _("Trigger"),
    "type": _("Kind"),
    "value": _("Value"),
    "waiting_for": _("Waiting for"),
    "withheld": _("Not given because"),
    "workspace": _("Workspace"),
}


# The columns that hold one of a fixed set of values, and the table of `LABELS` that names them.
VALUE_NAMES = {
    "event": {"type": "event_type", "src": "source"},
    "guard": {"level": "guard_level"},
    "history": {"action": "action", "actor": "actor"},
    "job": {"kind": "job", "status": "round_status"},
    "judgecall": {"kind": "question_kind"},
    "judgequestion": {"kind": "question_kind", "status": "question_status"},
    "proposal": {"kind": "proposal_kind", "status": "proposal_status", "layer": "layer", "rule_kind": "rule_kind"},
    "round": {"trigger": "trigger", "status": "round_status", "actor": "actor"},
    "rule": {"status": "status", "retire_reason": "retire_reason", "layer": "layer", "rule_kind": "rule_kind"},
    "veto": {"kind": "veto_kind"},
}


def field_name(field: str) -> Any:
    """A bookkeeping column goes by its name in the database."""
    return FIELD_NAMES.get(field, field.replace("_", " "))


def name_models() -> None:
    app = apps.get_app_config("learning")
    app.verbose_name = _("Learning")
    for model in app.get_models():
        options = model._meta
        if names := MODEL_NAMES.get(str(options.model_name)):
            options.verbose_name, options.verbose_name_plural = names
        for field in options.concrete_fields:
            field.verbose_name = field_name(field.name)
