from django.apps import AppConfig
from django.db.models.signals import post_save


class CoursesConfig(AppConfig):
    name = "labsite.courses"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising, leaving
        from labsite.courses import attempts, enrolling
        from labsite.runs.signals import accepting, ended, overruled

        accepting.connect(attempts.check)
        post_save.connect(attempts.record, "runs.Run")
        ended.connect(attempts.conclude)
        overruled.connect(attempts.give_back)
        leaving.connect(enrolling.hand_over)
        anonymising.connect(enrolling.forget)
