"""An operator's answer to a request: for a booking, for a series, or for a change to a confirmed booking."""

from django.db import transaction

from labsite.accounts.access import require_operator
from labsite.accounts.audit import record_each
from labsite.accounts.models import User
from labsite.bookings.changes import amending, changing, guests, moving
from labsite.bookings.changes.ledger import lock_to_change, named, save_and_announce
from labsite.bookings.changes.series import Dates, chosen
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import Amendment, Booking, State
from labsite.bookings.times import present
from labsite.rigs.access import Unavailable


@transaction.atomic
def decide(user: User, booking: Booking, approved: bool, dates: Dates = "one") -> list[str]:
    """Gives what it did that cannot be undone, or that reaches beyond this booking."""
    require_operator(user, "approve a booking")
    lock_to_change(user, booking)
    if amendment := Amendment.of(booking):
        return decide_change(user, amendment, approved, dates)
    if booking.state != State.PENDING:
        raise Unavailable("This booking does not await approval. Perhaps another operator has answered.")
    bookings = [one for one in chosen(booking, dates) if one.state == State.PENDING]
    done = [f"{'Approves' if approved else 'Declines'} {named(one)}." for one in bookings]
    if not approved:
        changing.give_up(user, bookings, State.DECLINED)
        return done
    for one in bookings:
        one.start, one.state = max(one.start, present()), State.CONFIRMED
    save_and_announce(user, "approved", bookings)
    return done if len(bookings) > 1 else []


def decide_change(user: User, amendment: Amendment, approved: bool, dates: Dates) -> list[str]:
    """Of the other dates, only those with a change of the same kind are decided."""
    booking, heir = amendment.booking, amendment.heir
    asked = filter(None, map(Amendment.of, chosen(booking, dates)))
    spans = {one.booking: amending.still_possible(one) for one in asked if one.heir_id == amendment.heir_id}
    if not approved:
        offer(booking.rig, *amending.drop(user, list(spans), "declined"))
        return [f"Declines the change to {named(one)}. The booking stays as it is." for one in spans]
    if spans[booking] is None:
        raise Unavailable("It is too late for that change, because the booking has begun.")
    wanted = {one: span for one, span in spans.items() if span}
    done = [f"{'Hands over' if heir else 'Moves'} {named(one)}, to {heir or wanted[one]}." for one in wanted]
    amending.remove(list(wanted))
    record_each(user, "approved a change of", wanted)
    if heir:
        guests.pass_on(user, list(wanted), heir)
    else:
        moving.reschedule(user, wanted)
    return done if len(wanted) > 1 else []
