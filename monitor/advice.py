"""What the counts in learned_patterns.json say."""

from typing import Any

from monitor.patterns import Patterns
from monitor.policy import Verdict

LEAST_OPERATIONS = 10
LEAST_ERRORS = 3
REPEATED = 2
RARE_SHARE = 0.1
MOST_LISTED = 5

WHEN_FREQUENT = {
    Verdict.PROCEED: "report outcomes, to check that going ahead is deserved",
    Verdict.DEGRADE: "give the agent more context or narrower tasks",
    Verdict.DEFER: "the agent proposes much that nobody needs; tell it what matters",
    Verdict.SEEK_HELP: "supply the knowledge or tools that it keeps asking for",
    Verdict.OVERCONFIDENT: "do not rely on its stated confidence; certify a threshold from outcomes",
}
WHEN_RARE = {
    Verdict.PROCEED: "the tasks may lie outside what this agent can do",
    Verdict.DEGRADE: "check that the agent reports moderate doubt, not only the extremes",
    Verdict.SEEK_HELP: "check against outcomes that it asks when it should",
}


def insight(patterns: Patterns) -> dict[str, Any]:
    operations = patterns["totalOps"]
    return {
        "operations": operations,
        "errors": patterns["totalErrors"],
        "error_rate": patterns["totalErrors"] / operations if operations else None,
        "capabilities": _most_frequent_first(patterns["capabilityStats"]),
        "error_patterns": _most_frequent_first(patterns["errorPatterns"]),
        "preferences": patterns["preferences"],
    }


def can_reflect(patterns: Patterns) -> bool:
    return bool(patterns["totalOps"] >= LEAST_OPERATIONS or patterns["totalErrors"] >= LEAST_ERRORS)


def reflect(patterns: Patterns) -> list[str]:
    if not can_reflect(patterns):
        return []
    return _on_errors(patterns) + _on_use(patterns)


def _on_errors(patterns: Patterns) -> list[str]:
    advice = []
    for error in _most_frequent_first(patterns["errorPatterns"])[:MOST_LISTED]:
        if error["count"] >= REPEATED:
            note = f" Last note: {error['lastNote']}" if error.get("lastNote") else ""
            advice.append(f'The error "{error["name"]}" came {error["count"]} times: check for it beforehand.{note}')
    failing = [
        used
        for used in _most_frequent_first(patterns["capabilityStats"])
        if used["fail"] >= REPEATED and 2 * used["fail"] >= used["count"] and used["name"] != Verdict.OVERCONFIDENT
    ]
    return advice + [
        f'"{used["name"]}" failed {used["fail"]} of {used["count"]} times: ask for help sooner there.'
        for used in failing[:MOST_LISTED]
    ]


def _on_use(patterns: Patterns) -> list[str]:
    used = [one for one in _most_frequent_first(patterns["capabilityStats"]) if one["count"] > 0]
    if not used:
        return []
    total = sum(one["count"] for one in used)
    top = used[0]
    hint = WHEN_FREQUENT.get(top["name"], "improving it pays most")
    advice = [f'"{top["name"]}" is the most frequent, {top["count"]} of {total}: {hint}.']
    rare = [one for one in used[1:] if one["count"] <= RARE_SHARE * total]
    for one in rare[-MOST_LISTED:]:
        usual = "nothing to change" if one["name"] in WHEN_FREQUENT else "see whether it is still needed"
        advice.append(f'"{one["name"]}" is rare, {one["count"]} of {total}: {WHEN_RARE.get(one["name"], usual)}.')
    return advice


def _most_frequent_first(table: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(({**entry, "name": name} for name, entry in table.items()), key=lambda entry: -entry["count"])
