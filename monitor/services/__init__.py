"""Every change to the monitor's records. `scope` is "" on one person's machine and a workspace's id on a server."""

from monitor.services.claims import claim_log
from monitor.services.decisions import confidence_log, decision_log, decision_preview, outcome_report, outcome_withdraw
from monitor.services.demo import demo_fill
from monitor.services.imports import import_remove, outcomes_import
from monitor.services.thresholds import certification_start, certification_stop, tuning_lines, tuning_undo

__all__ = [
    "certification_start",
    "certification_stop",
    "claim_log",
    "confidence_log",
    "decision_log",
    "decision_preview",
    "demo_fill",
    "import_remove",
    "outcome_report",
    "outcome_withdraw",
    "outcomes_import",
    "tuning_lines",
    "tuning_undo",
]
