from django.urls import path

from monitor.views import actions, api, pages

app_name = "monitor"
urlpatterns = [
    path("", pages.calibration, name="index"),
    path("judge/", pages.learner, name="learner"),
    path("try/log/", actions.log, name="log"),
    path("decisions/", pages.decisions, name="decisions"),
    path("decisions/<str:decision_id>/outcome/", actions.outcome, name="outcome"),
    path("thresholds/", pages.thresholds, name="thresholds"),
    path("thresholds/<int:change_id>/undo/", actions.undo, name="undo"),
    path("thresholds/certify/", actions.certify, name="certify"),
    path("try/", pages.try_state, name="try"),
    path("imports/", pages.imports, name="imports"),
    path("imports/<int:import_id>/remove/", actions.remove_import, name="remove_import"),
    path("api/v1/decisions/", api.decide, name="api_decide"),
    path("api/v1/decisions/<str:decision_id>/outcome/", api.outcome, name="api_outcome"),
]
