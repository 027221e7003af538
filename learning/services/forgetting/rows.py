"""The records that cannot simply lose the words: wordings, the vocabulary and questions. Called inside a change."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from learning.capture.quotations import FORGOTTEN, Quotations
from learning.engine.constraints import violated
from learning.guards.wording import in_plain_words
from learning.models import Proposal, Rule, Veto, Workspace
from learning.services.forgetting.words import Forgetting, Sought
from learning.services.storing.admission import rule_veto
from learning.services.storing.private_words import authors_quoted
from learning.services.storing.readers import readers_settle
from learning.services.storing.rewording import fitting_text
from learning.services.storing.transactions import LEARNER
from learning.services.storing.vocabulary import PHRASE_CHARACTERS, unused_phrases_drop
from learning.services.storing.writes import proposal_end, rule_change
from smlearn_base.errors import Refused
from smlearn_base.words import Words

SAYS_THE_SAME = 0.4  # the similarity at which the offline judge groups two sentences
_WHY = Words("Its wording was a sentence that is now forgotten.")


def wordings_replace(forgetting: Forgetting, sought: Sought) -> tuple[list[Words], list[str]]:
    """A record worded in a forgotten sentence takes other words, or ends.

    Returns what the person should hear, and the old wordings of the rules that were everyone's.
    """
    workspace, actor, notes, wordings = sought.workspace, forgetting.actor, [], []
    assert workspace
    for rule in forgetting.worded(workspace.rules.order_by("code")):
        if rule not in forgetting.rules and not sought.all.occur_in(rule.text):
            continue
        wordings += [] if rule.person else [rule.text]
        if rule in forgetting.rules:
            rule.guards.all().delete()
            rule.history.filter(action__startswith="guard-").update(before={}, after={"id": rule.code})
        elif text := next(_other_wordings(rule, sought.all), ""):
            notes += _reword(rule, text, forgetting)
            continue
        if rule.is_active:
            rule_veto(rule, actor=actor, reason=_WHY)
            notes.append(Words("{code} is revoked. {why}", code=rule.code, why=_WHY))
        # There is nothing left to offer.
        text = FORGOTTEN if rule in forgetting.rules else sought.all.erased(rule.text)
        workspace.rules.filter(pk=rule.pk).update(restore_offered=True, text=text)
    waiting = workspace.proposals.filter(status__in=("open", "queued", "deferred")).order_by("code")
    for proposal in forgetting.worded(waiting):
        if not sought.all.occur_in(proposal.text):
            continue
        # A queued one was adopted in its old words, which the new ones may not match.
        if proposal.status != "queued" and (text := next(_other_wordings(proposal, sought.all), "")):
            proposal.text, proposal.version = text, proposal.version + 1
            proposal.save(update_fields=["text", "version"])
            readers_settle(proposal)
        else:
            proposal_end(proposal, "closed", actor=actor, reason=_WHY)
            notes.append(Words("{code} is closed. {why}", code=proposal.code, why=_WHY))
    for veto in forgetting.worded(workspace.vetoes.all()):
        if sought.all.occur_in(veto.text) and (text := next(_other_wordings(veto, sought.all), "")):
            veto.text = text
            veto.save(update_fields=["text"])
            readers_settle(veto)
    return notes, wordings


def _other_wordings(record: Rule | Proposal | Veto, quotations: Quotations) -> Iterator[str]:
    """Best first: a like sentence that its readers may read, its guards' own words, a colleague's like sentence."""
    like = [text for text in _like_wordings(record, quotations) if _fits(record, text)]
    yield from (text for text in like if not authors_quoted(record, text, record.person))
    if isinstance(record, Rule) and record.is_active:
        guards = record.guards.exclude(level="off").order_by("pk").values_list("definition", flat=True)
        said = Words.joined([in_plain_words(guard) for guard in guards])
        if guards:
            yield quotations.erased(said.in_language(record.workspace.profile.language))
    yield from like  # with which it is that colleague's alone


def _like_wordings(record: Rule | Proposal | Veto, quotations: Quotations) -> Iterator[str]:
    from learning.judges.similarity import similarity

    sentences = record.evidence.filter(forgotten=False).order_by("at", "pk").values_list("raw", flat=True)[:50]
    likeness = {sentence: similarity(sentence, record.text) for sentence in sentences}
    is_all = quotations.erased(record.text).strip(" .。") == FORGOTTEN
    for sentence in sorted(likeness, key=lambda one: -likeness[one]):
        if likeness[sentence] >= SAYS_THE_SAME:
            text = sentence if is_all else quotations.erased(record.text, sentence.rstrip(".。"))
            if not quotations.occur_in(text):
                yield text


def _fits(record: Rule | Proposal | Veto, text: str) -> bool:
    if not (isinstance(record, Rule) and record.is_active):
        return not violated(record.workspace.profile, text)
    with suppress(Refused):  # its file is full, or a hard constraint forbids it
        return bool(fitting_text(record, text))
    return False


def _reword(rule: Rule, text: str, forgetting: Forgetting) -> list[Words]:
    """Its guards stay as they are, and at their levels: they test the same demand."""
    rule.guards.update(text=text)
    rule_change(rule, "edited", actor=LEARNER, reason=_WHY, text=text)
    readers_settle(rule)
    if not rule.is_active:
        return []
    if rule.person not in ("", *forgetting.people):
        return [Words("{code} waits for a colleague or an owner to word it. {why}", code=rule.code, why=_WHY)]
    return [Words("{code} now reads: {text}", code=rule.code, text=text)]


def vocabulary_clear(workspace: Workspace, quotations: Quotations, keys: Collection[str]) -> None:
    touched = []
    for intent in workspace.intents.all():
        watched = [key for key in intent.watched_events if key not in keys]
        saw_them = any(key in keys for key in intent.draft_events)
        named_by_them = quotations.occur_in(intent.phrase)
        if not (named_by_them or saw_them or watched != intent.watched_events):
            continue
        if named_by_them:
            other = intent.events.filter(forgotten=False).order_by("at", "pk").values_list("raw", flat=True).first()
            phrase = " ".join((other or FORGOTTEN).split())[:PHRASE_CHARACTERS]
            if not other or workspace.intents.filter(phrase=phrase).exists():
                phrase = f"{phrase} ({intent.pk})"
            intent.fingerprint = intent.fingerprint.replace(intent.phrase, phrase)
            intent.phrase, intent.provisional = phrase, intent.provisional or not other
        if saw_them:
            intent.draft, intent.draft_events, intent.draft_basis = None, [], ""
        intent.watched_events = watched
        intent.waiting_for = intent.waiting_for if watched else ""
        intent.save()
        touched.append(intent.pk)
    unused_phrases_drop(workspace, touched)


def questions_withdraw(workspace: Workspace, keys: Collection[str]) -> None:
    """Those that were shown these events or messages, in whatever form."""
    withdrawn = [
        pk
        for pk, payload in workspace.questions.values_list("pk", "payload").iterator()
        if any(
            isinstance(each, dict) and each.get("id") in keys
            for items in payload.values()
            if isinstance(items, list)
            for each in items
        )
    ]
    workspace.questions.filter(pk__in=withdrawn).delete()
