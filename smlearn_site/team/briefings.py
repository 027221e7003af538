"""What the server tells one person's workstation: their rules and the team's, and nothing of anyone else's."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User

from learning import access, clock
from learning.engine.disclosure import disclosed
from learning.models import Rule, Setting, Workspace
from learning.selectors.facts import known_rule
from learning.words import Words
from learning.workspace.render import as_text
from monitor.services import tuning_lines
from smlearn_site.backups import EPOCH
from smlearn_site.team.protocol import Briefing, SharedRule

NEWS_AGE = timedelta(days=14)
MOST_NEWS = 6
MOST_LISTED = 30


def briefing_for(user: User, workspace: Workspace) -> Briefing:
    language = workspace.profile.language
    # Not `visible`: an owner may read a member's own rule, but is not given it.
    rules = list(workspace.rules.filter(person__in=("", user.username)).order_by("code"))
    active = [rule for rule in rules if rule.is_active]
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
            "answers": _answers(user, workspace, active),
            "tuning": tuning_lines(workspace.uid, language=language),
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
            en, zh = f'is in force: {text} Undo: "revoke {code}"', f"已生效：{text} 撤销请说“撤销 {code}”"
            news.append((rule.in_force_at, code, en, zh))
        elif rule.status == "suspended" and rule.decided_at:
            en, zh = f'failed its trial; "restore {code}" brings it back', f"试用失败，说“恢复 {code}”可复活"
            news.append((rule.decided_at, code, en, zh))
    return [
        (f"{code} {at.timestamp()}", Words(f"🧠 SM Learn: {code} {en}", f"🧠 自主学习：{code} {zh}"))
        for at, code, en, zh in sorted(news)[-MOST_NEWS:]
        if clock.now() - at < NEWS_AGE
    ]


def _answers(user: User, workspace: Workspace, active: Sequence[Rule]) -> dict[str, str]:
    language = workspace.profile.language
    proposals = access.visible(user, workspace.proposals.filter(status="open"), workspace).order_by("-strength", "pk")
    watched = access.visible(user, workspace.intents.exclude(waiting_for=""), workspace).order_by("-rank", "pk")
    rest = Words("The team's dashboard has all of it.", "完整内容见团队面板。").in_language(language)

    def listing(title: Words, total: int, lines: list[str]) -> str:
        return "\n".join([f"{title.in_language(language)} ({total})", *(f"- {as_text(line)}" for line in lines), rest])

    def said(stored: dict[str, str]) -> str:
        return Words.from_json(stored).in_language(language)

    rule_lines = [f"{rule.code} ({rule.status}) {rule.text}" for rule in active[::-1][:MOST_LISTED]]
    proposal_lines = [
        f"{one.code} ({one.kind}) {disclosed(one.text, one.findings).in_language(language)} — {said(one.reason)}"
        for one in proposals[:MOST_LISTED]
    ]
    group_lines = [f"{group.phrase} — {said(group.lack)}" for group in watched[:MOST_LISTED]]
    return {
        "learned": listing(Words("Rules in force", "生效中的规则"), len(active), rule_lines),
        "proposals": listing(Words("Open proposals", "待裁决的提案"), proposals.count(), proposal_lines),
        "watch": listing(Words("Watch pool", "观察池"), watched.count(), group_lines),
    }
