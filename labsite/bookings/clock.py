"""What falls due with time. `tick` is safe to run twice at once, and writes nothing while nothing is due."""

from django.db import transaction
from django.utils import timezone

from labsite.bookings import alerts
from labsite.bookings.changes import amending, steps
from labsite.bookings.changes.changing import give_up
from labsite.bookings.changes.ledger import announce, lock_booking, set_deadlines
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import Amendment, Booking, Rules, State, Step, Wish
from labsite.core.failures import isolated


def tick() -> None:
    now = timezone.now()
    for booking in Booking.objects.filter(remind_at__lte=now).order_by():
        with isolated(f"Reminding of booking {booking.pk}"):
            remind(booking)
    for booking in Booking.objects.filter(release_at__lte=now).order_by():
        with isolated(f"Releasing booking {booking.pk}"):
            release(booking)
    for amendment in Amendment.objects.select_related("booking"):
        if not amending.still_possible(amendment):
            with isolated(f"Dropping the change to booking {amendment.pk}"):
                lapse(amendment.booking)
    for stale in (Wish.objects.filter(end__lte=now), Step.objects.filter(made_at__lte=now - steps.KEPT)):
        if stale.exists():
            stale.delete()
    alerts.watch()


@transaction.atomic
def remind(booking: Booking) -> None:
    lock_booking(booking)
    due = Booking.objects.filter(pk=booking.pk, remind_at__lte=timezone.now())
    if due.update(remind_at=None) and booking.unfinished:
        grace_min = Rules.of(booking.rig).grace_min
        remark = (
            f"Check in, start a run or take the console within {grace_min} min of the start. "
            "Otherwise the time is released for others."
        )
        subject = f"Your booking of {booking.rig} starts soon"
        announce(None, subject, [booking], remark if booking.release_at else "")


@transaction.atomic
def lapse(booking: Booking) -> None:
    lock_booking(booking)
    if (amendment := Amendment.of(booking)) and not amending.still_possible(amendment):
        offer(booking.rig, *amending.drop(None, [booking], "dropped"))


@transaction.atomic
def release(booking: Booking) -> None:
    lock_booking(booking)
    if booking.release_at is None or booking.release_at > timezone.now():
        return
    if booking.state == State.OFFERED:
        give_up(None, [booking], State.DECLINED, "The offer was not accepted in time.")
    elif not booking.unfinished:
        Booking.objects.filter(pk=booking.pk).update(release_at=None)
    elif booking.rig.obstacle:
        # Nobody is to blame for staying away from a rig that cannot be used.
        set_deadlines(booking)
        booking.save(update_fields=["release_at"])
    else:
        give_up(None, [booking], State.RELEASED, "Nobody checked in or used the rig in time.")
