from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning.engine.facts import PERSONAL
from learning.models import Event, Proposal, Rule
from learning.models.workspaces import PERSONAL_UID
from learning.selectors import access
from learning.selectors.guards import Instruction
from learning.selectors.pages.cards import cards
from learning.selectors.pages.effect import rule_effect
from learning.selectors.pages.loading import loading_of
from learning.selectors.pages.paging import PAGE_ROWS, page_of
from learning.selectors.pages.search import containing
from learning.selectors.pages.story import trial_progress
from learning.services.deciding.personal import rule_restore_from
from learning.services.deciding.rules import rule_confirm, rule_edit, rule_revoke
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, decision, page
from learning.views.forms import Rewording, RuleFilters
from learning.views.guards import guard_story

QUOTED = 5
LATEST_SIGNALS = 10
SEARCHED = ("code", "text", "place_name", "section")


class Bar(NamedTuple):
    name: str
    asked: int
    sessions: int
    interval: tuple[float, float]


def chosen_rules(visit: Visit) -> QuerySet[Rule]:
    """The rules asked for, newest first. Not by status, or a revoke would move rows under the pointer."""
    chosen = RuleFilters(visit.request.GET).chosen()
    # A phrase may be a colleague's sentence, which a search could spell out.
    searched = (*SEARCHED, "intent__phrase") if visit.may("owner") else SEARCHED
    status, layer = chosen.pop("status", ""), chosen.pop("layer", "")
    rules = (
        visit.rules_in_force() if status == "active" else visit.rows(Rule).filter(Q(status=status) if status else Q())
    )
    if layer:
        personal = Q(workspace__uid=PERSONAL_UID)
        rules = rules.filter(personal if layer == PERSONAL else Q(layer=layer) & ~personal)
    rules = containing(rules, chosen.pop("q", ""), searched)
    return rules.filter(**chosen).select_related("workspace").order_by("-created_at", "-pk")


def returning(visit: Visit) -> set[str]:
    """The ids of rules that were restored, and wait for a trial slot."""
    waiting = visit.rows(Proposal).filter(status="queued", findings__has_key="restores")
    return {findings["restores"] for findings in waiting.values_list("findings", flat=True)}


@page()
def rule_list(visit: Visit) -> HttpResponse:
    listed = page_of(chosen_rules(visit), visit.request.GET.get("page", ""))
    queued = visit.rows(Proposal).filter(status="queued").order_by("decided_at", "pk")
    return visit.show(
        "rules",
        filters=RuleFilters(visit.request.GET),
        page=listed,
        cards=cards(listed, visit.rows(Event), quoted=0),
        queued=queued.exclude(findings__has_key="restores")[:PAGE_ROWS],
        returning=returning(visit),
    )


@page()
def rule_story(visit: Visit, code: str) -> HttpResponse:
    rule = visit.row(Rule, code=code)
    history = visit.related(rule.history.select_related("round")).order_by("-pk")
    effect, home = rule_effect(rule), rule.workspace
    return visit.show(
        "rule",
        rule=rule,
        home=home,
        returning=returning(visit),
        card=cards([rule], access.visible(visit.user, Event.objects.all(), home), quoted=QUOTED)[0],
        has_words=rule.evidence.filter(forgotten=False).exists(),
        tally=trial_progress(rule),
        signals=rule.signals.order_by("-at", "-pk")[:LATEST_SIGNALS],
        rule_effect=effect,
        bars=[
            Bar(_("Before the rule"), effect.before_asked, effect.before_sessions, effect.before_interval),
            Bar(_("With the rule"), effect.after_asked, effect.after_sessions, effect.after_interval),
        ],
        page=page_of(history, visit.request.GET.get("page", "")),
        proposals=access.visible(visit.user, Proposal.objects.all(), home).filter(rule=rule, status="open"),
        loading=loading_of(rule, visit.workspace) if rule.is_active else None,
        can_move=visit.user.is_superuser
        and rule.is_active
        and rule.layer != "target"
        and visit.workspace.has_files
        and visit.workspace.profile.layout == "plain",
        **_across_workspaces(rule) if home.is_personal else {},
        **guard_story(visit, Instruction.of_rule(rule)),
    )


def _across_workspaces(rule: Rule) -> dict[str, Any]:
    taught = dict(rule.evidence.values_list("origin__workspace").annotate(events=Count("pk")))
    placements = rule.placements.select_related("workspace").order_by("workspace__name")
    return {"places": [(placement, taught.get(placement.workspace_id, 0)) for placement in placements]}


@decision("member", back="rules")
def revoke(visit: Visit, code: str) -> Outcome:
    return rule_revoke(visit.row(Rule, code=code), actor=visit.actor)


@decision("member", back="rules")
def restore(visit: Visit, code: str) -> Outcome:
    return rule_restore_from(visit.row(Rule, code=code), visit.workspace, actor=visit.actor)


@decision("member", back="rules")
def edit(visit: Visit, code: str) -> Outcome:
    rule, form = visit.row(Rule, code=code), visit.submitted(Rewording)
    return rule_edit(rule, text=form["text"], actor=visit.actor, was=form["was"])


@decision("member", back="rules")
def confirm(visit: Visit, code: str) -> Outcome:
    return rule_confirm(visit.row(Rule, code=code), using=visit.request.POST.get("using") == "yes", actor=visit.actor)
