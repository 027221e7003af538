"""The judge that needs no model. It groups near-repeats, and decides alone only when little can go wrong."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from learning.engine.constraints import mentioned
from learning.engine.facts import ACTIVE, Draft, Evidence, KnownRule
from learning.judges.names import without_name, without_placeholders
from learning.judges.similarity import opposes, similarity, stay_apart
from learning.judges.wording import Wording, wording_of
from learning.profiles.schema import Profile

GROUP_FROM = 0.40
SURE_FROM = 0.70
RESEMBLES_FROM = 0.50
_COMPARED_SENTENCES = 40


def group_offline(events: Sequence[Evidence], ruled: Collection[str] = ()) -> list[list[Evidence]]:
    """A partition of the events, each group and the groups in time order.

    `ruled` are the ids of active rules' evidence. Joining that can suspend a rule, so it takes more than a likeness.
    """
    groups = []
    for group in (part for cluster in _clusters(events) for part in _close_parts(cluster)):
        anchors = _sample([event for event in group if event.id in ruled])
        strangers = [e for e in group if anchors and e.id not in ruled and not any(_repeat_of(e, a) for a in anchors)]
        apart = {event.id for event in strangers}
        groups.append([event for event in group if event.id not in apart])
        groups += [part for cluster in _clusters(strangers) for part in _close_parts(cluster)]
    return sorted(groups, key=lambda group: _when(group[0]))


def _close_parts(cluster: list[Evidence]) -> list[list[Evidence]]:
    """Typed messages that nobody has read stay together only when nearly the same, or the inbox fills with noise."""
    read = [event for event in cluster if not event.unread]
    anchors, parts = _sample(read), list[list[Evidence]]()
    for event in (event for event in cluster if event.unread):
        if any(_close(event, anchor) for anchor in anchors):
            read.append(event)
        else:
            recent: list[list[Evidence]] = parts[-_COMPARED_SENTENCES:]
            if part := next((part for part in recent if all(_close(event, other) for other in _sample(part))), None):
                part.append(event)
            else:
                parts.append([event])
    return [sorted(read, key=_when), *parts] if read else parts


def _close(one: Evidence, other: Evidence) -> bool:
    return similarity(_sentence(one), _sentence(other)) >= SURE_FROM


def _repeat_of(event: Evidence, earlier: Evidence) -> bool:
    if event.given_intent or (_norm(event) and event.norm == earlier.norm):
        return True  # it was grouped by that name, not by likeness
    ours, theirs = _sentence(event), _sentence(earlier)
    return _says_the_same(ours, theirs) or _says_the_same(theirs, ours)


def _clusters(events: Sequence[Evidence]) -> list[list[Evidence]]:
    closed: list[list[Evidence]] = []
    open_to_others: list[list[Evidence]] = []
    for repeats in _repeats(sorted(events, key=_when)):
        first = repeats[0]
        named = any(event.given_intent for event in repeats)
        taught = any(event.src == "mentor" for event in repeats)
        (closed if named or taught or not _says_something(first) else open_to_others).append(repeats)
    if len(open_to_others) > 1:
        from learning.judges.clustering import cluster

        clusters = cluster([_wording(repeats[0]) for repeats in open_to_others], GROUP_FROM)
        open_to_others = [[event for index in indexes for event in open_to_others[index]] for indexes in clusters]
    return [sorted(group, key=_when) for group in closed + open_to_others]


def draft_offline(
    events: Sequence[Evidence], rules: Sequence[KnownRule], norms: Sequence[str], profile: Profile
) -> Draft:
    """The person's earliest sentence as the rule, with whatever its letters show about other rules and norms."""
    ordered = sorted(events, key=_when)
    classified = [event for event in ordered if not event.screened]
    text = rule_text(classified or ordered, profile)
    active = [rule for rule in rules if rule.status in ACTIVE]
    same = (rule.id for rule in (*active, *rules) if _says_the_same(text, rule.text))
    draft = Draft(
        rule=text,
        same_as=next(same, ""),
        contradicts=tuple(rule.id for rule in active if opposes(text, rule.text)),
        covered=next((line for line in norms if _says_the_same(text, line)), ""),
        norm_conflict=next((line for line in norms if opposes(text, line) and _resembles(text, line)), ""),
    )
    # A reworded demand that the person once vetoed must not come back by itself, so stopped rules count too.
    stopped = (rule.text for rule in rules if rule.status not in ACTIVE and not opposes(text, rule.text))
    known = [*(rule.text for rule in active), *stopped, *norms]
    sure = (
        (len(classified) == len(ordered) or _enough_alone(classified, profile))
        and _one_demand(ordered)
        and bool(wording_of(text).content)
        and not any(_resembles(text, line) or opposes(text, line) for line in known)
        and not any(_touches_constraint(said, profile) for said in {text, *(e.raw for e in _sample(ordered))})
    )
    return replace(draft, sure=sure)


def _when(event: Evidence) -> tuple[object, ...]:
    return event.at, event.id


def _sentence(event: Evidence) -> str:
    return without_name(event.raw, event.target)


def _wording(event: Evidence) -> Wording:
    return wording_of(_sentence(event))


def _norm(event: Evidence) -> str:
    """A redirect's norm counts only if it names the section: "skip {…}" is the same for every section."""
    too_abstract = event.type == "redirect" and event.section not in event.norm
    return "" if too_abstract or event.type == "approval" else event.norm


def _says_something(event: Evidence) -> bool:
    return event.type != "approval" and bool(_wording(event).content)


def _repeats(events: Iterable[Evidence]) -> list[list[Evidence]]:
    """Events that belong together without any measuring: by their given intent, their norm or their very words."""
    found: dict[Hashable, list[Evidence]] = defaultdict(list)
    key_of_words: dict[Hashable, Hashable] = {}
    for event in sorted(events, key=lambda event: (not event.given_intent, not _norm(event))):
        wording = _wording(event)
        words = (wording.content, wording.numbers, wording.refused) if _says_something(event) else event.id
        key = key_of_words.get(words, ("words", words))
        if event.given_intent:
            key = ("intent", event.given_intent)
        elif _norm(event) and event.src != "mentor" and words not in key_of_words:
            sharing = found.get(("norm", event.norm))
            if not sharing or not opposes(_sentence(sharing[0]), _sentence(event)):
                key = ("norm", event.norm)
        key_of_words.setdefault(words, key)
        found[key].append(event)
    return list(found.values())


def rule_text(events: Sequence[Evidence], profile: Profile) -> str:
    first = events[0]
    # A norm is a better rule than one case of it, unless it has abstracted away the number that the person wants.
    if _shared(map(_norm, events)) and "{N}" not in first.norm:
        return first.norm
    several_targets = len({event.target for event in events}) > 1
    if profile.placeholders and several_targets:
        return without_name(first.raw, first.target, profile.placeholders[0]).strip()
    return first.raw.strip()


def _shared(values: Iterable[str]) -> bool:
    distinct = set(values)
    return len(distinct) == 1 and "" not in distinct


def _enough_alone(classified: Sequence[Evidence], profile: Profile) -> bool:
    """Whether the group would pass the counts without the events that only the screen vouches for."""
    needs = profile.thresholds
    targets = {profile.subject(e.target) or (e.session if profile.session_as_target else "") for e in classified}
    return (
        len({(event.session, event.target, event.raw) for event in classified}) >= needs.events
        and len({event.day for event in classified}) >= needs.days
        and len(targets - {""}) >= needs.targets
    )


def _one_demand(events: Sequence[Evidence]) -> bool:
    if _shared(event.given_intent for event in events):
        return True
    if _shared(event.intent for event in events) and any(event.labelled_by == "person" for event in events):
        return True
    sentences = [_sentence(event) for event in _sample(events)]
    pairs = list(itertools.combinations(sentences, 2))
    if _shared(map(_norm, events)):
        return not any(opposes(*pair) for pair in pairs)
    if any(stay_apart(wording_of(one), wording_of(other)) for one, other in pairs):
        return False
    # Each sentence must be close to the others, so that many repeats cannot carry a stranger or a stray draft.
    return not pairs or all(
        fmean(similarity(one, other) for other in sentences[:place] + sentences[place + 1 :]) >= SURE_FROM
        for place, one in enumerate(sentences)
    )


def _sample(events: Sequence[Evidence]) -> Sequence[Evidence]:
    return events[:: 1 + len(events) // _COMPARED_SENTENCES]


def _says_the_same(text: str, line: str) -> bool:
    """Nearly the same letters and no word swapped for another: "indent with tabs" is not "indent with spaces"."""
    ours, theirs = wording_of(text), wording_of(line)
    nested = ours.wanted <= theirs.wanted and bool(ours.refused) <= bool(theirs.refused)
    return nested and similarity(text, line) >= SURE_FROM and not stay_apart(ours, theirs)


def _resembles(text: str, line: str) -> bool:
    ours, theirs = (wording_of(without_placeholders(sentence)) for sentence in (text, line))
    contained = min(len(ours.terms), len(theirs.terms)) > 1 and (
        ours.terms <= theirs.terms or theirs.terms <= ours.terms
    )
    return contained or similarity(ours.content, theirs.content) >= RESEMBLES_FROM


def _touches_constraint(text: str, profile: Profile) -> bool:
    """It has a constraint's terms, reads like one, or refuses nothing but things that one names."""
    refusals = wording_of(text).refused
    return mentioned(profile, text) or any(
        _resembles(text, constraint.text) or any(map(wording_of(constraint.text).terms.issuperset, refusals))
        for constraint in profile.constraints
    )
