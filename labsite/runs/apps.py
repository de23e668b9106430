from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "labsite.runs"

    def ready(self) -> None:
        from labsite.rigs.control import stopped
        from labsite.runs.states import end_stopped_runs

        stopped.connect(end_stopped_runs)
