"""Who may see, make and change a booking. Pages and the API all ask here."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.directory.groups import visible_groups
from labsite.accounts.directory.qualifications import missing_qualification
from labsite.accounts.models import Group, User
from labsite.accounts.roles import Role
from labsite.bookings.models import Booking, BookingQuerySet, Invitation, Rules
from labsite.bookings.times import Span
from labsite.rigs.access import visible_rigs
from labsite.rigs.models import Rig


def visible_bookings(user: User) -> BookingQuerySet:
    """Of any other booking on a rig that they see, a person learns only that the time is taken."""
    return Booking.objects.all() if user.is_operator else Booking.objects.including(user)


def get_booking(user: User, booking_id: int) -> Booking:
    return get_object_or_404(
        visible_bookings(user).select_related("rig__rules", "holder", "group", "amendment__heir"),
        pk=booking_id,
    )


def may_change(user: User, booking: Booking) -> bool:
    return user.is_operator or (booking.holder_id == user.pk and not booking.maintenance)


def known_people(user: User) -> QuerySet[User]:
    """Those whose addresses a person knows: the members of their groups, and the guests of their bookings."""
    people = User.objects.filter(is_active=True)
    if user.is_operator:
        return people
    colleagues = Group.members.through.objects.filter(group__in=visible_groups(user)).values("user")
    guests = Invitation.objects.filter(booking__holder=user).values("user")
    return people.filter(Q(pk__in=colleagues) | Q(pk__in=guests))


def takes_bookings(rig: Rig) -> bool:
    return Rules.of(rig).bookable and not rig.practice and not rig.retired


def why_not_book(user: User, rig: Rig, span: Span | None = None) -> str | None:
    if rig.retired:
        return rig.obstacle
    if not visible_rigs(user).filter(pk=rig.pk).exists():
        return f"{user} has no access to {rig}."
    if not takes_bookings(rig):
        return f"{rig} takes no bookings. Just start a run, and it waits for its turn in the queue."
    if user.role == Role.STUDENT:
        return "Students cannot hold a booking. An instructor books for the class."
    # The last instant of a booking that ends at midnight is still on the day before.
    last = span.end - span.end.resolution if span else None
    return None if rig.simulated else missing_qualification(user, last)


def require_may_book(user: User, rig: Rig, span: Span) -> None:
    if reason := why_not_book(user, rig, span):
        raise PermissionDenied(reason)
