"""Looking over the active rules for contradictions, and over the vocabulary for synonyms."""

from itertools import combinations

from django.db.models import Count, Q, QuerySet

from learning.judges.answers import ScanAnswer
from learning.judges.questions import scan_payload
from learning.judges.similarity import opposes
from learning.models import Event, JudgeQuestion, Proposal, Rule, Workspace
from learning.selectors.facts import active_rules, candidate_of, phrase_of
from learning.selectors.norms import norms_of
from learning.selectors.scans import evidently_opposed
from learning.selectors.vocabulary import vocabulary_of
from learning.selectors.vouching import AGENT
from learning.services.judging.asking import Asking
from learning.services.storing import writes
from learning.services.storing.merging import rules_merge
from learning.services.storing.transactions import LEARNER, history_add
from learning.services.storing.vocabulary import intents_merge, placed_by_person
from smlearn_base.digests import digest_of
from smlearn_base.words import Words


def scan_ask(workspace: Workspace, asker: Asking) -> bool:
    """About what no judge has compared yet. False when one is expected to answer and has not."""
    if not asker.listening:
        return not asker.expects_answers
    active, norms = list(active_rules(workspace).select_related("intent")), norms_of(workspace)
    earlier = workspace.questions.filter(kind="scan", status="answered")
    compared = {mark for subject in earlier.values_list("subject", flat=True) for mark in subject.get("rules", ())}
    marks = {rule.code: digest_of([rule.code, rule.text, norms.digest])[:12] for rule in active}
    new = {rule.code for rule in active if marks[rule.code] not in compared and (len(active) > 1 or norms.lines)}
    # The judge that coined a phrase saw all the others, so a second look pays only once a phrase has company.
    unscanned = workspace.intents.filter(provisional=False, scanned=False).annotate(uses=Count("events"))
    uses, vocabulary = dict(unscanned.values_list("phrase", "uses")), vocabulary_of(workspace)
    if not new and (len(vocabulary) < 2 or max(uses.values(), default=0) < 2):
        return True
    rules = [
        {"id": rule.code, "status": rule.status, "intent": phrase_of(rule), "text": rule.text}
        | ({"new": True} if rule.code in new else {})
        for rule in (active if new else ())
    ]
    vocabulary = [entry | ({"new": True} if entry["intent"] in uses else {}) for entry in vocabulary]
    payload = scan_payload(rules, vocabulary, norms.lines if new else (), workspace.profile)
    return asker.ask("scan", payload, {"rules": sorted(marks[code] for code in new)})


def scan_apply(question: JudgeQuestion, answer: ScanAnswer | None) -> None:
    workspace = question.workspace
    workspace.intents.filter(phrase__in=[entry["intent"] for entry in question.payload["vocabulary"]]).update(
        scanned=True
    )
    if answer is None:
        return
    rules = {rule.code: rule for rule in active_rules(workspace)}
    for pair in answer.contradictions:
        if pair.a in rules and pair.b in rules:
            conflict_propose(rules[pair.a], rules[pair.b])
    # A team has no instruction files, and its question holds private rules, which these findings could quote.
    for conflict in () if workspace.is_team else answer.norm_conflicts:
        if conflict.rule in rules:
            _norm_conflict_propose(rules[conflict.rule], conflict.norm)
    for covered in () if workspace.is_team else answer.covered:
        rule = rules.get(covered.rule)
        if rule and not rule.absorbed:
            reason = Words("Your instructions now say it: {line}", line=covered.line)
            writes.rule_change(rule, "absorbed", actor=LEARNER, reason=reason, absorbed=True)
    for synonyms in answer.synonyms:
        _synonyms_merge(workspace, synonyms.keep, synonyms.merge, question.answered_by)
    for duplicate in answer.duplicates if question.answered_by != AGENT else ():
        keep, merge = (active_rules(workspace).filter(code=code).first() for code in (duplicate.keep, duplicate.merge))
        if keep and merge:
            rules_merge(keep, merge)


def scan_offline(workspace: Workspace, *, judged: bool) -> None:
    """What is mechanically evident. The scan stays wanted until an expected judge has answered too."""
    rules, norms = list(active_rules(workspace)), norms_of(workspace)
    for first, second in combinations(rules, 2):
        if evidently_opposed(first, second):
            conflict_propose(first, second)
    for rule in rules:
        if rule.checked_norms != norms.digest and (line := next((n for n in norms.lines if opposes(rule.text, n)), "")):
            _norm_conflict_propose(rule, line)
    _deferred_findings_return(workspace)
    active_rules(workspace).update(checked_norms=norms.digest)
    workspace.scan_wanted = not judged
    workspace.save(update_fields=["scan_wanted"])


def _deferred_findings_return(workspace: Workspace) -> None:
    """The judge is not asked about the same rules twice, so what it found comes back from here, with new evidence."""
    rules = {rule.code: rule for rule in active_rules(workspace)}
    for deferred in workspace.proposals.filter(status="deferred", findings__has_key="keeps"):
        if deferred.findings["keeps"] not in rules:
            continue
        kept, other = rules[deferred.findings["keeps"]], rules.get(deferred.rule.code if deferred.rule else "")
        if other and deferred.text == kept.text and deferred.kind == "amendment":
            conflict_propose(kept, other)
        elif (
            deferred.text == kept.text and (norm := deferred.findings.get("norm_conflict")) in norms_of(workspace).lines
        ):
            _norm_conflict_propose(kept, norm)


def conflict_propose(one: Rule, other: Rule, *, forced: bool = False) -> None:
    """Adopting keeps the newer rule, and rejecting the older."""
    if one == other:
        return
    old, new = sorted((one, other), key=lambda rule: (rule.in_force_at, rule.code))
    asked = old.proposals.filter(kind="amendment", findings__keeps=new.code)
    if asked.filter(status="open").exists() or (not forced and _still_deferred(asked, [old, new])):
        return
    writes.proposal_open(
        old.workspace,
        "amendment",
        candidate=candidate_of(new),
        reason=Words("{code} contradicts {old_code}.", code=new.code, old_code=old.code),
        evidence=writes.evidence_keys(new),
        intent=new.intent,
        rule=old,
        findings={"keeps": new.code, "replaces": [old.code]},
    )


def _still_deferred(asked: QuerySet[Proposal], rules: list[Rule]) -> bool:
    deferred = asked.filter(status="deferred").order_by("decided_at").last()
    if deferred is None:
        return False
    return not Event.objects.filter(rules__in=rules, round__finished_at__gt=deferred.decided_at).exists()


def _norm_conflict_propose(rule: Rule, norm: str) -> None:
    put_already = Q(rule=rule) | Q(result=rule)
    earlier = rule.workspace.proposals.filter(put_already, kind="norm-conflict").exclude(status="closed")
    settled = Q(status="open") | Q(status="adopted", findings__norm_conflict=norm)
    if earlier.filter(settled).exists() or _still_deferred(earlier, [rule]):
        return
    writes.proposal_open(
        rule.workspace,
        "norm-conflict",
        candidate=candidate_of(rule),
        reason=Words("{code} now conflicts with your instructions: {norm}", code=rule.code, norm=norm),
        evidence=writes.evidence_keys(rule),
        intent=rule.intent,
        rule=rule,
        findings={"keeps": rule.code, "norm_conflict": norm},
    )


def _synonyms_merge(workspace: Workspace, keep: str, merge: str, judge: str) -> None:
    intents = {intent.phrase: intent for intent in workspace.intents.filter(phrase__in=(keep, merge))}
    if len(intents) < 2 or placed_by_person(*intents.values()):
        return
    intents_merge(intents[keep], [intents[merge]])
    reason = Words("The judge found that two phrases mean the same.")
    history_add(workspace, "merged", actor=judge, reason=reason, before={"intent": merge}, after={"intent": keep})
