"""What the server tells one person's workstation: their rules and the team's, and nothing of anyone else's."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from learning import clock
from learning.models import Rule, Setting, Workspace
from learning.selectors import access
from learning.selectors.briefing import NEWS_AGE, standing_answers
from learning.selectors.claims import monitor_lines
from learning.selectors.facts import known_rule
from learning.selectors.guards import guards_given
from learning.selectors.instructions.enforcing import names_of, week_facts
from learning.services.storing.transactions import LEARNER
from learning.workspace.markdown import as_text
from smlearn_base.words import Words
from smlearn_site.backups import EPOCH
from smlearn_site.team.protocol import Briefing, SharedRule

MOST_NEWS = 6


def briefing_for(user: User, workspace: Workspace, *, erased_up_to: int = 0) -> Briefing:
    language = workspace.profile.language
    # Not `visible`: an owner may read a member's own rule, but is not given it.
    rules = list(workspace.rules.filter(person__in=("", user.username)).order_by("code"))
    active = [rule for rule in rules if rule.is_active]
    erasures = workspace.erasures.filter(person__in=("", user.username), pk__gt=erased_up_to).order_by("pk")
    return Briefing.model_validate(
        {
            "workspace": workspace.uid,
            "name": workspace.name,
            "profile": workspace.profile_name,
            "person": user.username,
            "role": next(role for role in reversed(access.ROLES) if access.may(user, workspace, role)),
            "rules": [_shared(rule) for rule in active],
            "stopped": [rule.code for rule in rules if not rule.is_active],
            "summaries": {key: words.in_language(language) for key, words in _news(rules)},
            "answers": standing_answers(workspace, language, person=user.username),
            "tuning": monitor_lines(workspace) or [],
            "guards": guards_given(workspace, person=user.username),
            "erasures": dict(erasures.values_list("pk", "order")),
            "names": names_of(workspace, person=user.username),
            "week": week_facts(workspace, person=user.username),
            "epoch": Setting.objects.filter(key=EPOCH).values_list("value", flat=True).first() or "",
        }
    )


def _shared(rule: Rule) -> SharedRule:
    known = known_rule(rule)
    plain = {name: getattr(known, name) for name in SharedRule.model_fields.keys() - {"layer", "name"}}
    return SharedRule.model_validate(plain | {"layer": rule.layer, "name": rule.place_name})


def _news(rules: Sequence[Rule]) -> list[tuple[str, Words]]:
    """In place of a round's summary, which speaks of everyone's rules."""
    news = []
    for rule in rules:
        code, text = rule.code, as_text(rule.text)
        if rule.is_active:
            words = Words('🧠 SM Learn: {code} is in force: {text} Undo: "revoke {code}"', code=code, text=text)
            news.append((rule.in_force_at, code, words))
        elif rule.status == "suspended" and rule.decided_at:
            words = Words('🧠 SM Learn: {code} failed its trial; "restore {code}" brings it back', code=code)
            news.append((rule.decided_at, code, words))
        elif rule.person and rule.decided_at and (ended := _ended_by_another(rule)):
            news.append((rule.decided_at, code, ended))
    return [
        (f"{code} {at.timestamp()}", words)
        for at, code, words in sorted(news, key=lambda one: one[:2])[-MOST_NEWS:]
        if clock.now() - at < NEWS_AGE
    ]


def _ended_by_another(rule: Rule) -> Words | None:
    actor = rule.history.filter(action__in=("revoked", "retired")).values_list("actor", flat=True).order_by("pk").last()
    if actor in (None, rule.person, LEARNER) or rule.is_forgotten:
        return None
    return Words(
        '🧠 SM Learn: {actor} revoked your rule {code}: {text} "restore {code}" brings it back',
        actor=actor,
        code=rule.code,
        text=as_text(rule.text),
    )
