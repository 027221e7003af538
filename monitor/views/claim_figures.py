"""When the agent says that it is done, how often is it?"""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from monitor import report
from monitor.claims import WORDINGS, activity_of, grouped
from monitor.models import LoggedDecision
from monitor.selectors.outcomes import counted
from monitor.tally import Tally
from monitor.views import calibration_figures


def wording_names() -> dict[str, str]:
    return {"sure": _("Said it had checked"), "plain": _("Plainly done"), "hedged": _("Should work")}


def claims_context(scope: str) -> dict[str, Any]:
    rows = list(counted(LoggedDecision.objects.filter(domain__scope=scope, domain__inferred=True), "domain__name"))
    if not rows:
        return {}
    wordings = {confidence: wording for wording, confidence in WORDINGS.items()}
    by_wording = grouped((wordings[row[1]], *row[1:]) for row in rows)
    by_activity = grouped((activity_of(row[0]), *row[1:]) for row in rows)
    diagram = calibration_figures.reliability(report.summarise(Tally.of_counts(row[1:] for row in rows)), inferred=True)
    return {
        "claims": grouped(("", *row[1:]) for row in rows)[""],
        "by_wording": [(key, name, by_wording[key]) for key, name in wording_names().items() if key in by_wording],
        "by_activity": [
            (name, name, claims) for name, claims in sorted(by_activity.items(), key=lambda pair: -pair[1].record.n)
        ],
        "claims_reliability": replace(diagram, id="claims-reliability"),
    }
