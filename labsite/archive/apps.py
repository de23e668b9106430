from django.apps import AppConfig
from django.db.models.signals import post_save


class ArchiveConfig(AppConfig):
    name = "labsite.archive"

    def ready(self) -> None:
        from labsite import storage
        from labsite.archive import catalogue, quotas, releasing
        from labsite.runs import signals

        storage.wanted.connect(releasing.take_back)
        signals.accepting.connect(quotas.on_accepting)
        signals.accepted.connect(catalogue.on_accepted)
        signals.ended.connect(catalogue.on_ended)
        post_save.connect(catalogue.on_noted, "reports.Note")
