"""The judge compares personal rules with one workspace's own rules and norms, once for each wording of either."""

from typing import Any

from learning.judges.answers import ScanAnswer
from learning.judges.questions import scan_payload
from learning.models import JudgeQuestion, Rule, Workspace
from learning.selectors.facts import active_rules, phrase_of
from learning.selectors.norms import norms_of
from learning.selectors.personal import all_personal_rules, placements_unchecked
from learning.services.judging.asking import Asking
from learning.services.storing.personal_evidence import phrase_adopt


def placements_ask(workspace: Workspace, asker: Asking) -> None:
    if not asker.listening or not (unchecked := placements_unchecked(workspace)):
        return
    subject = {placement.rule.code: digest for placement, digest in unchecked}
    own, norms = list(active_rules(workspace).select_related("intent")), norms_of(workspace)
    if not own and not norms.lines:
        _findings_store(workspace, subject, None)
        return
    rules = [*own, *(placement.rule for placement, _ in unchecked)]
    listed: list[dict[str, Any]] = [
        {"id": rule.code, "status": rule.status, "intent": _phrase(rule), "text": rule.text}
        | ({"new": True} if rule.code in subject else {})
        for rule in rules
    ]
    vocabulary = [
        {"intent": one["intent"], "examples": [one["text"]], "new": "new" in one}
        for one in listed
        if one["intent"] and own
    ]
    asker.ask("scan", scan_payload(listed, vocabulary, norms.lines, workspace.profile), {"placements": subject})


def _phrase(rule: Rule) -> str:
    """A provisional phrase is a sentence of the person's, perhaps from another workspace."""
    return "" if rule.intent and rule.intent.provisional else phrase_of(rule)


def placements_apply(question: JudgeQuestion, answer: ScanAnswer | None) -> None:
    _findings_store(question.workspace, question.subject["placements"], answer)
    for rule in all_personal_rules().filter(code__in=question.subject["placements"]):
        for pair in answer.synonyms if answer else ():
            if phrase_of(rule) in (pair.keep, pair.merge):
                phrase_adopt(rule.intent, (pair.keep, pair.merge))


def _findings_store(workspace: Workspace, digests: dict[str, str], answer: ScanAnswer | None) -> None:
    for code, digest in digests.items():
        findings = _findings(code, answer) if answer else {}
        workspace.placements.filter(rule__code=code).update(checked=digest, findings=findings)


def _findings(code: str, answer: ScanAnswer) -> dict[str, object]:
    pairs = [{pair.a, pair.b} for pair in answer.contradictions]
    found = {
        "contradicts": sorted(other for pair in pairs if code in pair for other in pair - {code}),
        "norm_conflict": next((conflict.norm for conflict in answer.norm_conflicts if conflict.rule == code), ""),
        "covered": next((covered.line for covered in answer.covered if covered.rule == code), ""),
    }
    return {name: finding for name, finding in found.items() if finding}
