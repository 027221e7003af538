from django.apps import AppConfig

from monitor.signals import tuned


def _deliver_tuning(**_signal: object) -> None:
    from learning.services.files.sync import deliver_everywhere

    deliver_everywhere()


class LearningConfig(AppConfig):
    name = "learning"

    def ready(self) -> None:
        tuned.connect(_deliver_tuning)
