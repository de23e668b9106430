from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "labsite.runs"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising
        from labsite.rigs.retiring import retiring
        from labsite.runs.lifecycle.ending import on_anonymising, on_retiring

        anonymising.connect(on_anonymising)
        retiring.connect(on_retiring)
