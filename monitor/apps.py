from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class MonitorConfig(AppConfig):
    name = "monitor"
    verbose_name = gettext_lazy("Monitor")
