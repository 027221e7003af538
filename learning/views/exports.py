"""The rules that the list shows, as files."""

import csv
import unicodedata
from collections import defaultdict
from typing import Any

from django.http import HttpResponse, JsonResponse

from learning.engine.facts import PERSONAL
from learning.models import Intent, Rule
from learning.views.common import Visit, page
from learning.views.rules import chosen_rules

COLUMNS = ("id", "status", "layer", "place", "home", "kind", "text", "intent", "started", "events")
FORMULA_STARTS = ("=", "+", "-", "@")


@page()
def rules_as_json(visit: Visit) -> HttpResponse:
    style = {"ensure_ascii": False, "indent": 2}
    return JsonResponse(_records(visit), safe=False, json_dumps_params=style, headers=_download("rules.json"))


@page()
def rules_as_csv(visit: Visit) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=_download("rules.csv"))
    response.write("\ufeff")  # without it Excel misreads Chinese
    table = csv.writer(response, quoting=csv.QUOTE_ALL)
    table.writerow(COLUMNS)
    for record in _records(visit):
        record["events"] = " ".join(record["events"])
        table.writerow(_as_text(record[column]) for column in COLUMNS)
    return response


def _records(visit: Visit) -> list[dict[str, Any]]:
    rules = chosen_rules(visit)
    evidence = defaultdict(list)
    links = Rule.evidence.through.objects.filter(rule__in=rules.values("pk")).order_by("event_id")
    for rule_id, key in links.values_list("rule_id", "event__key"):
        evidence[rule_id].append(key)
    # A group's phrase may be a colleague's sentence.
    phrases = dict(visit.related(Intent.objects.filter(pk__in=rules.values("intent"))).values_list("pk", "phrase"))
    return [
        {
            "id": rule.code,
            "status": rule.status,
            "layer": PERSONAL if rule.workspace.is_personal else rule.layer,
            "place": rule.place_name,
            "home": rule.home,
            "kind": rule.rule_kind,
            "text": rule.text,
            "intent": phrases.get(rule.intent_id or 0, ""),
            "started": rule.created_at.astimezone().date().isoformat(),
            "events": evidence[rule.pk],
        }
        for rule in rules
    ]


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, in full-width signs too."""
    return f"'{cell}" if unicodedata.normalize("NFKC", cell).lstrip().startswith(FORMULA_STARTS) else cell


def _download(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
