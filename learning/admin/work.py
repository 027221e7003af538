"""Workspaces, and the work done in them."""

from django.contrib import admin

from learning.admin.base import InstallationAdmin, TrailAdmin, WorkspaceFilter, excerpt, value_filter
from learning.models import (
    Erasure,
    Event,
    History,
    Job,
    JudgeCall,
    JudgeQuestion,
    Proposal,
    ReadMark,
    RenderedFile,
    Round,
    Rule,
    Setting,
    Undo,
    Veto,
    Workspace,
)
from learning.selectors.pages.labels import LABELS


@admin.register(Workspace)
class WorkspaceAdmin(TrailAdmin):
    workspace_path = "pk"
    list_display = ["name", "profile_name", "root", "created_at"]
    search_fields = ["name", "uid"]
    leads_to = dict.fromkeys((Rule, Proposal, Round, Event, History), "workspace")


@admin.register(Round)
class RoundAdmin(TrailAdmin):
    list_display = ["started_at", "number", "trigger", "status", "actor", "workspace"]
    list_filter = [
        WorkspaceFilter,
        value_filter("status", LABELS["round_status"]),
        value_filter("trigger", LABELS["trigger"]),
    ]
    search_fields = ["=number", "actor", "error"]
    leads_to = dict.fromkeys((JudgeQuestion, Event, Rule, Proposal, Veto, History), "round")


@admin.register(JudgeQuestion)
class JudgeQuestionAdmin(TrailAdmin):
    list_display = ["code", "kind", "status", "answered_by", "asked_at"]
    list_filter = [
        WorkspaceFilter,
        value_filter("kind", LABELS["question_kind"]),
        value_filter("status", LABELS["question_status"]),
    ]
    search_fields = ["code", "answered_by", "error"]
    leads_to = dict.fromkeys((Rule, Proposal, Veto), "question")


@admin.register(Job)
class JobAdmin(TrailAdmin):
    list_display = ["kind", "actor", "status", "workspace", "created_at"]
    list_filter = [WorkspaceFilter]
    search_fields = ["kind", "actor"]
    exclude = ["undo", "arguments"]  # an upload is megabytes


@admin.register(Undo)
class UndoAdmin(TrailAdmin):
    list_display = ["at", "actor", "workspace"]
    list_filter = [WorkspaceFilter]
    search_fields = ["actor"]


@admin.register(Erasure)
class ErasureAdmin(TrailAdmin):
    list_display = ["__str__", "workspace", "person"]
    list_filter = [WorkspaceFilter]
    search_fields = ["person"]


@admin.register(ReadMark, RenderedFile)
class FileAdmin(TrailAdmin):
    list_display = ["__str__", "workspace"]
    list_filter = [WorkspaceFilter]
    search_fields = ["path"]


@admin.register(JudgeCall)
class JudgeCallAdmin(InstallationAdmin):
    list_display = ["at", "kind", excerpt("error")]
    list_filter = [value_filter("kind", LABELS["question_kind"])]
    search_fields = ["error"]


@admin.register(Setting)
class SettingAdmin(InstallationAdmin):
    list_display = ["key", "value"]
    search_fields = ["key"]
