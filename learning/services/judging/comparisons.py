"""Drafts that were asked for at once have not seen each other, so the judge compares them before any is offered."""

from collections.abc import Mapping
from itertools import combinations

from learning.judges.answers import ScanAnswer
from learning.judges.questions import scan_payload
from learning.judges.similarity import opposes
from learning.models import JudgeQuestion, Workspace
from learning.services.judging.asking import Asking
from learning.services.judging.drafts import opposition_note
from learning.services.storing.vocabulary import intents_merge, placed_by_person
from smlearn_base.digests import digest_of


def comparison_ask(workspace: Workspace, drafts: Mapping[str, str], asker: Asking) -> bool:
    """`drafts` has each intent's wording. False when some are still to be compared."""
    earlier = workspace.questions.filter(kind="scan", status="answered", subject__has_key="drafts")
    compared = {mark for subject in earlier.values_list("subject", flat=True) for mark in subject["drafts"]}
    marks = {intent: digest_of([intent, text])[:12] for intent, text in drafts.items()}
    if len(drafts) < 2 or compared.issuperset(marks.values()):
        return True
    listed = [
        {"id": f"D-{number}", "intent": intent, "text": text} | ({} if marks[intent] in compared else {"new": True})
        for number, (intent, text) in enumerate(sorted(drafts.items()), start=1)
    ]
    return asker.ask("scan", scan_payload(listed, (), (), workspace.profile), {"drafts": sorted(marks.values())})


def comparison_apply(question: JudgeQuestion, answer: ScanAnswer | None) -> None:
    workspace = question.workspace
    phrases = {draft["id"]: draft["intent"] for draft in question.payload["rules"]}
    if answer:
        opposed = [(pair.a, pair.b) for pair in answer.contradictions]
    else:  # what their letters show
        pairs = combinations(question.payload["rules"], 2)
        opposed = [(one["id"], other["id"]) for one, other in pairs if opposes(one["text"], other["text"])]
    for one, other in opposed:
        opposition_note(workspace, phrases[one], phrases[other])
    for twins in answer.duplicates if answer else ():
        keep, merge = (workspace.intents.filter(phrase=phrases[code]).first() for code in (twins.keep, twins.merge))
        if keep and merge and not placed_by_person(keep, merge):
            # The judge has just said that the one wording answers for both, so it is not drafted again.
            seen = sorted({*keep.draft_events, *merge.draft_events})
            intents_merge(keep, [merge])
            workspace.intents.filter(pk=keep.pk).update(draft_events=seen)
