"""What was said, and how it was grouped."""

from django.contrib import admin

from learning.admin.base import TrailAdmin, WorkspaceFilter, excerpt, value_filter
from learning.models import BadLine, Event, Intent, Message, Proposal, Rule, Session, StoredAction, Veto
from learning.selectors.pages.labels import LABELS


@admin.register(Event)
class EventAdmin(TrailAdmin):
    list_display = ["key", excerpt("raw"), "type", "target", "at"]
    list_filter = [WorkspaceFilter, value_filter("type", LABELS["event_type"])]
    search_fields = ["key", "raw", "target"]
    leads_to = {Rule: "evidence", Proposal: "evidence", Veto: "evidence"}


@admin.register(Intent)
class IntentAdmin(TrailAdmin):
    list_display = ["phrase", "waiting_for", "workspace"]
    list_filter = [WorkspaceFilter]
    search_fields = ["phrase"]
    leads_to = {Event: "intent", Rule: "intent", Proposal: "intent", Veto: "intent"}


@admin.register(Message)
class MessageAdmin(TrailAdmin):
    list_display = ["key", excerpt("text"), "state", "at"]
    list_filter = [WorkspaceFilter]
    search_fields = ["key", "text", "session"]
    leads_to = {Event: "message"}


@admin.register(Session)
class SessionAdmin(TrailAdmin):
    list_display = ["key", "agent", "person", "started_at"]
    list_filter = [WorkspaceFilter]
    search_fields = ["key", "person"]


@admin.register(StoredAction)
class StoredActionAdmin(TrailAdmin):
    list_display = ["at", "kind", "path", excerpt("text"), "outcome", "session"]
    list_filter = [WorkspaceFilter]
    search_fields = ["session", "path", "text"]


@admin.register(BadLine)
class BadLineAdmin(TrailAdmin):
    list_display = ["source", "number", excerpt("cause"), "workspace"]
    list_filter = [WorkspaceFilter]
    search_fields = ["source", "text"]
