from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "labsite.accounts"

    def ready(self) -> None:
        from labsite.accounts import receivers  # noqa: F401
