"""What becomes of the bookings of a person who leaves the lab, and of a rig that is retired."""

from collections import defaultdict

from django.db.models import QuerySet

from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.bookings.changes import amending
from labsite.bookings.changes.changing import give_up, loss_of
from labsite.bookings.changes.ledger import lock
from labsite.bookings.models import Booking, Feed, Invitation, State, Step
from labsite.rigs.models import Rig


def withdraw(user: User, by: User | None, **_: object) -> list[str]:
    """Their time goes to the wait list. Maintenance is the lab's, so it stays."""
    done = ["Takes them off every wait list."] if user.wishes.all().delete()[0] else []
    held = Booking.objects.standing().unfinished().filter(holder=user, maintenance=False)
    promised = Booking.objects.filter(amendment__heir=user)
    for rig_id in sorted(set((held | promised).values_list("rig", flat=True))):
        rig = lock(rig_id)
        done += cancel_all(by, rig.bookings.filter(pk__in=held), "Its holder has left the lab.")
        for dates in by_series(rig.bookings.filter(pk__in=promised)):
            amending.drop(by, dates, "dropped")
    return done


def by_series(bookings: QuerySet[Booking]) -> list[list[Booking]]:
    """People get one notice for each series, and not one for each date."""
    series = defaultdict(list)
    for booking in bookings.select_related("holder"):
        series[booking.series or booking.pk].append(booking)
    return list(series.values())


def cancel_all(by: User | None, bookings: QuerySet[Booking], remark: str) -> list[str]:
    """They are of one rig, which is locked."""
    done: list[str] = []
    for dates in by_series(bookings):
        done += map(loss_of, dates)
        give_up(by, dates, State.CANCELLED, remark)
    return done


def forget(user: User, by: User, **_: object) -> None:
    """Their hours stay in the lab's totals, without their own words."""
    withdraw(user, by)
    Feed.objects.filter(user=user).delete()
    Invitation.objects.filter(user=user).delete()
    Step.objects.filter(booking__holder=user).delete()
    user.bookings.filter(maintenance=False).update(title="")


def close_calendar(rig: Rig, by: User, **_: object) -> list[str]:
    """The wait list is emptied first, so that nothing is offered to it."""
    waiting = {wish.user for wish in rig.wishes.select_related("user")}
    rig.wishes.all().delete()
    tell(waiting - {by}, f"{rig} has been retired", "You were taken off its wait list.", "/bookings")
    done = cancel_all(by, rig.bookings.standing().unfinished(), "The rig has been retired.")
    return [*done, "Empties its wait list."] if waiting else done
