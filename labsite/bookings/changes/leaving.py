"""What becomes of the bookings of a person who leaves the lab, and of a rig that is retired."""

from collections import defaultdict

from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.bookings.changes import amending
from labsite.bookings.changes.changing import give_up, loss_of
from labsite.bookings.changes.ledger import lock_booking
from labsite.bookings.models import Amendment, Booking, Feed, Invitation, State, Step
from labsite.rigs.models import Rig


def withdraw(user: User, by: User | None, **_: object) -> list[str]:
    """Their time goes to the wait list. Maintenance is the lab's, so it stays."""
    done = ["Takes them off every wait list."] if user.wishes.all().delete()[0] else []
    held = Booking.objects.standing().unfinished().filter(holder=user, maintenance=False)
    for booking in (held | Booking.objects.filter(amendment__heir=user)).order_by("rig", "start"):
        lock_booking(booking)
        if booking.unfinished and booking.holder_id == user.pk:
            done.append(loss_of(booking))
            give_up(by, [booking], State.CANCELLED, "Its holder has left the lab.")
        elif (amendment := Amendment.of(booking)) and amendment.heir == user:
            amending.drop(by, [booking], "dropped")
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
    done, series = [], defaultdict(list)
    for booking in rig.bookings.standing().unfinished().select_related("holder"):
        done.append(loss_of(booking))
        series[booking.series or booking.pk].append(booking)
    for dates in series.values():
        give_up(by, dates, State.CANCELLED, "The rig has been retired.")
    return [*done, "Empties its wait list."] if waiting else done
