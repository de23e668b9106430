from django.apps import AppConfig


class BookingsConfig(AppConfig):
    name = "labsite.bookings"

    def ready(self) -> None:
        from labsite.accounts.signals import anonymising, leaving
        from labsite.bookings.changes.leaving import close_calendar, forget, withdraw
        from labsite.rigs.retiring import retiring

        leaving.connect(withdraw)
        anonymising.connect(forget)
        retiring.connect(close_calendar)
