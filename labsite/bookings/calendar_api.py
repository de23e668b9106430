"""The API of a rig's calendar, its rules and its wait list, and of a person's feed."""

from functools import partial

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router

from labsite.accounts.access import person
from labsite.bookings import feed
from labsite.bookings.agenda import Agenda, agenda
from labsite.bookings.changes import maintenance, wait_list
from labsite.bookings.models import Booking, Feed, Rules, Wish
from labsite.bookings.policy import Policy, set_rules
from labsite.bookings.schemas import BlockRequest, ChangedOut, RulesChange, Slot, Times, WishOut
from labsite.bookings.times import Span
from labsite.core.confirmations import confirm
from labsite.rigs.access import get_rig

router = Router(tags=["bookings"])


@router.get("rigs/{int:rig_id}/calendar", response=Agenda)
def show_calendar(request: HttpRequest, rig_id: int, times: Query[Times]) -> Agenda:
    return agenda(person(request), get_rig(person(request), rig_id), Span.asked(times.start, times.end))


@router.get("rigs/{int:rig_id}/rules", response=Policy)
def show_rules(request: HttpRequest, rig_id: int) -> Rules:
    return Rules.of(get_rig(person(request), rig_id))


@router.patch("rigs/{int:rig_id}/rules", response=Policy)
def change_rules(request: HttpRequest, rig_id: int, body: RulesChange) -> Rules:
    return set_rules(person(request), get_rig(person(request), rig_id), body)


@router.post("rigs/{int:rig_id}/maintenance", response=ChangedOut)
def add_maintenance(request: HttpRequest, rig_id: int, body: BlockRequest) -> Booking:
    """Bookings in its way are shortened or cancelled. It is moved and cancelled as a booking is."""
    user = person(request)
    return maintenance.block(
        user, get_rig(user, rig_id), body.start, body.end, body.title, partial(confirm, request)
    )


@router.post("wait-list", response=WishOut)
def join_wait_list(request: HttpRequest, body: Slot) -> Wish:
    return wait_list.join(person(request), get_rig(person(request), body.rig), body.start, body.end)


@router.get("wait-list", response=list[WishOut])
def show_wait_list(request: HttpRequest) -> QuerySet[Wish]:
    """The slots for which you wait."""
    return wait_list.wishes_of(person(request))


@router.delete("wait-list/{int:wish_id}", response={204: None})
def leave_wait_list(request: HttpRequest, wish_id: int) -> None:
    wish = get_object_or_404(person(request).wishes, pk=wish_id)
    confirm(request, ["You lose your place. If you join again, you are the last in line."])
    wish.delete()


@router.post("calendar-feed")
def issue_feed(request: HttpRequest) -> dict[str, str]:
    """The `url` of your private iCalendar feed. It is shown once, and any earlier one stops working."""
    confirm(request, feed.loss(person(request)))
    return {"url": feed.issue(person(request))}


@router.delete("calendar-feed", response={204: None})
def revoke_feed(request: HttpRequest) -> None:
    confirm(request, feed.loss(person(request)))
    Feed.objects.filter(user=person(request)).delete()
