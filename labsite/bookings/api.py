from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.pagination import paginate

from labsite.accounts.access import mentioning, person
from labsite.accounts.directory.groups import get_group
from labsite.accounts.models import User
from labsite.accounts.schemas import Addressee, Member
from labsite.bookings.access import get_booking, known_people
from labsite.bookings.agenda import Selection, listed
from labsite.bookings.calendar_api import router as calendar_router
from labsite.bookings.changes import changing, deciding, guests, making, moving, steps, undoing
from labsite.bookings.changes.ledger import lock_to_change
from labsite.bookings.changes.series import Dates
from labsite.bookings.models import Amendment, Booking, Step
from labsite.bookings.rules.recurrence import Repeat
from labsite.bookings.schemas import BookingOut, BookingRequest, Change, ChangedOut
from labsite.core.confirmations import confirm
from labsite.rigs.access import get_rig

SUGGESTIONS = 8

router = Router(tags=["bookings"])
router.add_router("", calendar_router)


def asked(request: HttpRequest, booking_id: int) -> tuple[User, Booking]:
    return person(request), get_booking(person(request), booking_id)


def stored(booking: Booking) -> Booking:
    booking.refresh_from_db()
    return booking


@router.post("bookings", response=ChangedOut)
def add_booking(request: HttpRequest, body: BookingRequest) -> Booking:
    """Book a slot, which may start now. A refusal has `rule` and `next_free`. A clash is a 409."""
    user = person(request)
    rig, group = get_rig(user, body.rig), None if body.group is None else get_group(user, body.group)
    with transaction.atomic():
        booking = making.book(
            user, rig, body.start, body.end, body.title, group, body.supervised, body.repeat
        )
        steps.remember(user, booking, Step.Action.BOOKED, before={})
    return booking


@router.get("bookings", response=list[BookingOut])
@paginate
def list_bookings(request: HttpRequest, show: Selection = "coming") -> QuerySet[Booking]:
    """Those that you hold or take part in. With `pending`, an operator gets all that await approval."""
    return listed(person(request), show).prefetch_related("guests")


@router.get("bookings/{int:booking_id}", response=BookingOut)
def show_booking(request: HttpRequest, booking_id: int) -> Booking:
    return get_booking(person(request), booking_id)


@router.patch("bookings/{int:booking_id}", response=ChangedOut)
def change_booking(request: HttpRequest, booking_id: int, body: Change, dates: Dates = "one") -> Booking:
    """Move, extend, shorten or rename. New time that needs approval waits in `amendment`.

    Other `dates` of its series get the same title, and their starts and ends move by as much as its own.
    """
    user, booking = asked(request, booking_id)
    with transaction.atomic():
        with steps.remembered(user, booking, Step.Action.CHANGED):
            lock_to_change(user, booking)
            changes = body.changes(booking)
            # The title comes first, since a move may change which dates are the later ones.
            if changes.get("title") is not None:
                changing.retitle(user, booking, changes["title"], dates)
            done = moving.move(user, booking, changes.get("start"), changes.get("end"), dates)
            confirm(request, done)
        if done:
            steps.forget(booking)
    return stored(booking)


@router.post("bookings/{int:booking_id}/repeat", response=ChangedOut)
def repeat_booking(request: HttpRequest, booking_id: int, body: Repeat) -> Booking:
    """Make a booking repeat, or continue a series from its last date. All repeats are booked, or none."""
    user, booking = asked(request, booking_id)
    with steps.remembered(user, booking, Step.Action.REPEATED):
        making.add_repeats(user, booking, body)
    return booking


@router.delete("bookings/{int:booking_id}/amendment", response=BookingOut)
def withdraw_change(request: HttpRequest, booking_id: int, dates: Dates = "one") -> Booking:
    """Take back a change that awaits approval."""
    user, booking = asked(request, booking_id)
    changing.withdraw_change(user, booking, dates)
    return stored(booking)


@router.post("bookings/{int:booking_id}/cancel", response=ChangedOut)
def cancel_booking(
    request: HttpRequest, booking_id: int, dates: Dates = "one", later: bool = False
) -> Booking:
    """One that is under way ends now. `later=true` is the same as `dates=later`."""
    user, booking = asked(request, booking_id)
    with steps.remembered(user, booking, Step.Action.CANCELLED):
        confirm(request, changing.cancel(user, booking, "later" if later else dates))
    return stored(booking)


@router.post("bookings/{int:booking_id}/undo", response=BookingOut)
def undo_change(request: HttpRequest, booking_id: int) -> Booking:
    """Undo your last making, changing, repeating or cancelling of it, under the rig's rules."""
    user, booking = asked(request, booking_id)
    with transaction.atomic():
        confirm(request, undoing.undo(user, booking))
    return stored(booking)


@router.post("bookings/{int:booking_id}/approval", response=BookingOut)
def decide_booking(
    request: HttpRequest, booking_id: int, approved: bool, dates: Dates = "one", later: bool = False
) -> Booking:
    """Decides on the booking, or on its `amendment` if it has one. `later` reaches no other amendment."""
    user, booking = asked(request, booking_id)
    with transaction.atomic():
        dates = "later" if later and not Amendment.of(booking) else dates
        confirm(request, deciding.decide(user, booking, approved, dates))
    return stored(booking)


@router.post("bookings/{int:booking_id}/accept", response=BookingOut)
def accept_offer(request: HttpRequest, booking_id: int) -> Booking:
    user, booking = asked(request, booking_id)
    changing.accept(user, booking)
    return booking


@router.post("bookings/{int:booking_id}/check-in", response=BookingOut)
def check_in(request: HttpRequest, booking_id: int) -> Booking:
    user, booking = asked(request, booking_id)
    changing.check_in(user, booking)
    return booking


@router.post("bookings/{int:booking_id}/hand-over", response=BookingOut)
def hand_over(request: HttpRequest, booking_id: int, body: Addressee, dates: Dates = "one") -> Booking:
    user, booking = asked(request, booking_id)
    guests.hand_over(user, booking, body.email, dates)
    return stored(booking)


@router.post("bookings/{int:booking_id}/guests", response=BookingOut)
def invite_guest(request: HttpRequest, booking_id: int, body: Addressee, dates: Dates = "one") -> Booking:
    user, booking = asked(request, booking_id)
    guests.invite(user, booking, body.email, dates)
    return stored(booking)


@router.delete("bookings/{int:booking_id}/guests/{int:guest_id}", response=BookingOut)
def remove_guest(request: HttpRequest, booking_id: int, guest_id: int, dates: Dates = "one") -> Booking:
    """A guest leaves by removing themselves."""
    user, booking = asked(request, booking_id)
    guests.uninvite(user, booking, get_object_or_404(booking.guests, pk=guest_id), dates)
    return booking


@router.get("bookings/people", response=list[Member])
def suggest_people(request: HttpRequest, search: str = "") -> QuerySet[User]:
    """A few people to invite, from your groups and the guests of your bookings. Operators get anybody."""
    user = person(request)
    found = known_people(user).filter(mentioning(search, "name", "email")).exclude(pk=user.pk)
    return found.order_by("name", "email")[:SUGGESTIONS]
