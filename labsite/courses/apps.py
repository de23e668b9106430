from django.apps import AppConfig
from django.db.models.signals import post_save


class CoursesConfig(AppConfig):
    name = "labsite.courses"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising
        from labsite.courses import attempts, enrolling
        from labsite.runs.signals import accepting, ended

        accepting.connect(attempts.check)
        post_save.connect(attempts.record, "runs.Run")
        ended.connect(attempts.conclude)
        anonymising.connect(enrolling.forget)
