from django.urls import include, path, register_converter
from django.urls.converters import StringConverter

from learning.views import (
    backtest,
    claims,
    common,
    events,
    exports,
    guards,
    health,
    jobs,
    obedience,
    overview,
    proposals,
    rounds,
    rules,
    scopes,
    settings,
    setup,
    teach,
    vetoes,
    watch,
)


class RecordCode(StringConverter):
    regex = r"[^/\x00]+"  # PostgreSQL cannot even look for a NUL


register_converter(RecordCode, "code")

app_name = "learning"

in_workspace = [
    path("", overview.overview, name="overview"),
    path("changes/", overview.change_list, name="changes"),
    path("undo/<int:pk>/", common.undo, name="undo"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules.csv", exports.rules_as_csv, name="rules-csv"),
    path("rules.json", exports.rules_as_json, name="rules-json"),
    path("rules/<code:code>/", rules.rule_story, name="rule"),
    path("rules/<code:code>/revoke/", rules.revoke, name="rule-revoke"),
    path("rules/<code:code>/restore/", rules.restore, name="rule-restore"),
    path("rules/<code:code>/edit/", rules.edit, name="rule-edit"),
    path("rules/<code:code>/confirm/", rules.confirm, name="rule-confirm"),
    path("rules/<code:code>/personal/", scopes.make_personal, name="make-personal"),
    path("rules/<code:code>/revoke-here/", scopes.revoke_here, name="revoke-here"),
    path("rules/<code:code>/give-here/", scopes.give_here, name="give-here"),
    path("rules/<code:code>/promote/", scopes.promotion_page, name="promote"),
    path("rules/<code:code>/promote/write/", scopes.promote, name="promote-write"),
    path("obedience/", obedience.obedience, name="obedience"),
    path("obedience/<code:code>/", guards.guard_page, name="guard"),
    path("obedience/<code:code>/fix/", obedience.fix_page, name="instruction-fix"),
    path("obedience/<code:code>/fix/write/", obedience.fix, name="instruction-fix-write"),
    path("obedience/<code:code>/save/", guards.save, name="guard-save"),
    path("obedience/<code:code>/level/", guards.level, name="guard-level"),
    path("jobs/<int:pk>/close/", jobs.close, name="job-close"),
    path("setup/", setup.setup_page, name="setup"),
    path("setup/connect/", setup.connect, name="connect"),
    path("setup/disconnect/", setup.disconnect, name="disconnect"),
    path("setup/history/", setup.read_history, name="read-history"),
    path("proposals/", proposals.inbox, name="proposals"),
    path("proposals/<code:code>/", proposals.proposal_story, name="proposal"),
    path("proposals/<code:code>/decide/", proposals.decide, name="decide"),
    path("watch/", watch.pool, name="watch"),
    path("watch/merge/", watch.merge, name="group-merge"),
    path("watch/<int:pk>/", watch.group_page, name="group"),
    path("watch/<int:pk>/split/", watch.split, name="group-split"),
    path("watch/<int:pk>/adopt/", watch.adopt, name="group-adopt"),
    path("watch/<int:pk>/dismiss/", watch.dismiss, name="group-dismiss"),
    path("vetoes/", vetoes.veto_list, name="vetoes"),
    path("vetoes/<int:pk>/rejudge/", vetoes.rejudge, name="rejudge"),
    path("events/", events.event_list, name="events"),
    path("events/bad-lines/", events.bad_lines, name="bad-lines"),
    path("events/<int:pk>/forget/", events.forget, name="forget"),
    path("teach/", teach.teach, name="teach"),
    path("teach/confirm/", teach.confirm_all, name="teach-confirm"),
    path("rounds/", rounds.round_list, name="rounds"),
    path("rounds/learn/", rounds.learn_now, name="learn"),
    path("rounds/<int:pk>/", rounds.round_audit, name="round"),
    path("backtest/", backtest.backtest_page, name="backtest"),
    path("backtest/<int:pk>/apply/", backtest.apply, name="backtest-apply"),
    path("backtest/<int:pk>/discard/", backtest.discard, name="backtest-discard"),
    path("health/", health.health_page, name="health"),
    path("health/rebuild/", health.rebuild, name="rebuild"),
    path("health/drift/", health.check_drift, name="drift"),
    path("settings/", settings.settings_page, name="settings"),
    path("settings/judge/", settings.judge_save, name="judge-save"),
    path("settings/judge/resume/", settings.judge_unpause, name="judge-resume"),
    path("settings/judge/test/", settings.judge_try, name="judge-test"),
    path("settings/choices/", settings.switch, name="switch"),
    path("settings/paths/", settings.paths_save, name="paths-save"),
    path("settings/forget/", settings.forget_all, name="forget-all"),
]

urlpatterns = [
    path("", overview.home, name="home"),
    path("add/", setup.folder_add, name="folder-add"),
    path("monitor/claims/", claims.turns, name="claims"),
    path("w/<slug:uid>/", include(in_workspace)),
]
