from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "labsite"

    def ready(self) -> None:
        # The apps' shared tasks go to whichever Celery application has been made.
        from labsite import celery  # noqa: F401
