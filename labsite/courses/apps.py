from django.apps import AppConfig


class CoursesConfig(AppConfig):
    name = "labsite.courses"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising, leaving
        from labsite.courses.assignments import lose_rig
        from labsite.courses.people import enrolling
        from labsite.rigs.retiring import retiring

        leaving.connect(enrolling.hand_over)
        anonymising.connect(enrolling.forget)
        retiring.connect(lose_rig)
