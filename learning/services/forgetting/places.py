"""Every column and file that can hold a person's words, and what forgetting does with each.

A test fails when a model gains a text or JSON column that is not listed here.
"""

from typing import NamedTuple

from django.db.models import Model

from learning import models
from learning.services.files.workspace_files import BACKUPS


class Columns(NamedTuple):
    said: str = ""  # the words themselves: emptied in a forgotten row
    near: str = ""  # the same person's other words: quotations are cut out
    wording: str = ""  # a rule's words: quotations are cut out where the forgotten events are its evidence
    quoting: str = ""  # quotations are cut out of every row of the workspace
    naming: str = ""  # a target or section that no other event has is cut out
    dropped: str = ""  # the row is deleted, or written again from the others
    plain: str = ""  # ids, digests, fixed values, and settings
    workspace: str = "workspace"  # the way to it; empty for a table of the whole installation


_RULE = "code person rule_kind layer homes contradicts monitor_decision"
COLUMNS: dict[type[Model], Columns] = {
    models.Event: Columns(
        said="raw norm note task given_intent target section scene",
        near="note given_intent",
        plain="key digest ts session skill home type sub apr src disp mrule person labelled_by",
    ),
    models.Message: Columns(said="text context target", near="text context", plain="key session person state"),
    models.Session: Columns(said="output", near="output", plain="key agent person given"),
    models.StoredAction: Columns(
        said="text path checkout folder branch", quoting="text", plain="session key kind outcome"
    ),
    models.Rule: Columns(
        wording="text norm conditions",
        quoting="gates imported",
        naming="section",
        plain=f"{_RULE} place_name status retire_reason checked_norms",
    ),
    models.Proposal: Columns(
        wording="text norm conditions",
        quoting="gates imported reason findings",
        naming="section place_name",
        plain=f"{_RULE} kind status",
    ),
    models.Veto: Columns(wording="text", quoting="gates imported reason", plain="code person kind"),
    models.History: Columns(wording="reason before after", plain="actor action"),
    models.Guard: Columns(
        wording="text", plain="code key definition level source scope absent_in false_alarms proposed"
    ),
    models.Intent: Columns(
        quoting="draft lack fingerprint aliases",
        naming="fingerprint",
        dropped="phrase",
        plain="draft_events draft_basis waiting_for watched_events",
    ),
    models.Placement: Columns(quoting="reason findings", plain="withheld basis checked"),
    models.Signal: Columns(said="note", quoting="note", plain="session source", workspace="rule__workspace"),
    models.Round: Columns(quoting="audit summary error", naming="audit summary", plain="trigger actor status progress"),
    models.BadLine: Columns(quoting="text cause", plain="source digest"),
    models.JudgeCall: Columns(quoting="error", plain="kind", workspace=""),
    models.JudgeQuestion: Columns(dropped="payload answer error", plain="code kind subject status answered_by"),
    models.Job: Columns(dropped="name arguments told result progress", plain="kind actor status"),
    models.Undo: Columns(dropped="rows calls", plain="actor others"),
    models.RenderedFile: Columns(dropped="content", plain="path"),
    models.GuardTally: Columns(plain="session"),
    models.ReadMark: Columns(plain="path fingerprint"),
    models.Setting: Columns(plain="key value"),
    models.Workspace: Columns(plain="uid name root profile_name profile_changes options render_error cursor drift"),
}

# Files and folders of a workspace. The ledgers are blanked line by line, and rule files are rendered again.
COPIES_OF_WORDS = (
    ".learning/spool",
    ".learning/agents/notices",
    ".learning/proposals",
    ".learning/mentor-imports",
    BACKUPS,
)
QUOTING_FILES = (
    *COPIES_OF_WORDS,
    *(f".learning/{name}" for name in ("archive", "skills", "trial-log.md", "learn-state.json")),
)


def emptied(model: type[Model]) -> dict[str, str]:
    return dict.fromkeys(COLUMNS[model].said.split(), "")
