from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "labsite.runs"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising
        from labsite.rigs.control import stopped
        from labsite.runs.states import end_runs_of, end_stopped_runs

        stopped.connect(end_stopped_runs)
        anonymising.connect(end_runs_of)
