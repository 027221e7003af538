"""Rules, proposals and vetoes. The actions call the services that pages and commands call."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from learning.admin.base import TrailAdmin, WorkspaceFilter, excerpt, value_filter
from learning.models import (
    Event,
    FileImport,
    Guard,
    GuardTally,
    History,
    Placement,
    Proposal,
    Rule,
    SessionStart,
    Signal,
    Veto,
    WrittenInstruction,
)
from learning.selectors.pages.labels import LABELS
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_restore, rule_revoke


@admin.register(Rule)
class RuleAdmin(TrailAdmin):
    list_display = ["code", excerpt("text"), "status", "layer", "workspace", "created_at"]
    list_filter = [WorkspaceFilter, value_filter("status", LABELS["status"]), value_filter("layer", LABELS["layer"])]
    search_fields = ["code", "text", "place_name"]
    leads_to = {
        Event: "rules",
        History: "rule",
        Signal: "rule",
        Guard: "rule",
        Proposal: "rule",
        Veto: "rule",
        Placement: "rule",
    }
    actions = ["revoke", "restore"]

    def view_on_site(self, rule: Rule) -> str:
        return reverse("learning:rule", args=[rule.workspace.uid, rule.code])

    @admin.action(description=_("Revoke the selected rules"))
    def revoke(self, request: HttpRequest, rules: QuerySet[Rule]) -> None:
        self.run_on_each(request, rules, lambda rule, actor: rule_revoke(rule, actor=actor).words)

    @admin.action(description=_("Restore the selected rules"))
    def restore(self, request: HttpRequest, rules: QuerySet[Rule]) -> None:
        self.run_on_each(request, rules, lambda rule, actor: rule_restore(rule, actor=actor).words)


@admin.register(Placement)
class PlacementAdmin(TrailAdmin):
    list_display = ["rule", "workspace", "withheld", excerpt("reason")]
    list_filter = [WorkspaceFilter]
    search_fields = ["rule__code", "rule__text"]


@admin.register(Proposal)
class ProposalAdmin(TrailAdmin):
    list_display = ["code", excerpt("text"), "kind", "status", "workspace", "created_at"]
    list_filter = [
        WorkspaceFilter,
        value_filter("status", LABELS["proposal_status"]),
        value_filter("kind", LABELS["proposal_kind"]),
    ]
    search_fields = ["code", "text"]
    leads_to = {Event: "proposals", History: "proposal"}
    actions = ["adopt", "reject", "defer"]

    def _decide(self, request: HttpRequest, proposals: QuerySet[Proposal], decision: str) -> None:
        self.run_on_each(request, proposals, lambda one, actor: proposal_decide(one, decision, actor=actor).words)

    @admin.action(description=_("Adopt the selected proposals"))
    def adopt(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self._decide(request, proposals, "adopt")

    @admin.action(description=_("Reject the selected proposals"))
    def reject(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self._decide(request, proposals, "reject")

    @admin.action(description=_("Defer the selected proposals"))
    def defer(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self._decide(request, proposals, "defer")


@admin.register(Veto)
class VetoAdmin(TrailAdmin):
    list_display = ["code", excerpt("text"), "kind", "workspace", "created_at"]
    list_filter = [WorkspaceFilter, value_filter("kind", LABELS["veto_kind"])]
    search_fields = ["code", "text"]
    leads_to = {Event: "vetoes"}


@admin.register(History)
class HistoryAdmin(TrailAdmin):
    list_display = ["at", "action", "actor", "rule", "proposal", excerpt("reason")]
    list_select_related = ["rule", "proposal"]
    list_filter = [WorkspaceFilter, value_filter("action", LABELS["action"])]
    search_fields = ["actor", "rule__code", "proposal__code"]


@admin.register(Signal)
class SignalAdmin(TrailAdmin):
    workspace_path = "rule__workspace"
    list_display = ["at", "rule", "session", "satisfied", "recurrence", "ignored", "source"]
    list_filter = ["satisfied", "recurrence", "ignored"]
    search_fields = ["session", "rule__code"]


@admin.register(Guard)
class GuardAdmin(TrailAdmin):
    list_display = ["code", excerpt("text"), "level", "source", "workspace", "created_at"]
    list_filter = [WorkspaceFilter]
    search_fields = ["code", "text"]
    leads_to = {GuardTally: "guard"}


@admin.register(WrittenInstruction)
class WrittenInstructionAdmin(TrailAdmin):
    list_display = ["code", excerpt("text"), "file", "workspace"]
    list_filter = [WorkspaceFilter]
    search_fields = ["code", "text", "file"]


@admin.register(FileImport)
class FileImportAdmin(TrailAdmin):
    list_display = ["file", "imported", "workspace"]
    search_fields = ["file", "imported"]


@admin.register(SessionStart)
class SessionStartAdmin(TrailAdmin):
    list_display = ["at", "session", "agent", "workspace"]
    search_fields = ["session"]


@admin.register(GuardTally)
class GuardTallyAdmin(TrailAdmin):
    workspace_path = "guard__workspace"
    list_display = ["at", "guard", "session", "occasions", "breaches", "caught"]
    list_select_related = ["guard"]
    search_fields = ["session", "guard__code"]
