from django.apps import AppConfig


class BookingsConfig(AppConfig):
    name = "labsite.bookings"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising
        from labsite.bookings.leaving import forget

        anonymising.connect(forget)
