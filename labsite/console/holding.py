"""Who holds a rig's console. A hold is a lease, so a browser that vanishes frees the rig by itself."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from labsite.accounts.models import User
from labsite.bookings.holding import arrive
from labsite.core.channel_layer import broadcast
from labsite.core.database import locked_row
from labsite.rigs.access import Unavailable, require_ready
from labsite.rigs.control import change
from labsite.rigs.events import nudge, viewers_of
from labsite.rigs.models import Rig
from labsite.runs.scheduling.queue import holder_of, others_wait
from labsite.runs.scheduling.timetable import Timetable

HOLD = timedelta(seconds=10)
# How long someone who has not booked the rig may keep others' runs waiting.
TURN_S = 300
IDLE_S = 600


def held(rig_id: int, key: str) -> QuerySet[Rig]:
    return Rig.objects.filter(pk=rig_id, console_key=key, console_until__gt=Now())


def has_booked(user: User, timetable: Timetable) -> bool:
    booking = timetable.own(user.pk, timetable.now)
    return booking is not None and (booking.maintenance or booking.holder_id == user.pk)


@transaction.atomic
def take(user: User, rig_id: int, key: str) -> None:
    """A person may take the console from their own other window, and an operator from anyone. So may the
    holder of the booking, who also goes before its guests' runs, once the one in hand has ended.
    """
    rig = locked_row(Rig, rig_id)
    require_ready(rig)
    timetable = Timetable(rig)
    if bar := timetable.bar(user):
        raise Unavailable(bar)
    if not has_booked(user, timetable):
        if holder_of(rig):
            raise Unavailable(f"A run is using {rig}. Take control when it has ended.")
        if rig.console_held and rig.console_holder != user and not user.is_operator:
            raise Unavailable(f"{rig.console_holder} has control. You can watch until they let go.")
    change(rig, console_holder=user, console_key=key, console_until=Now() + HOLD)
    broadcast(viewers_of(rig_id), {"type": "review"})
    if booking := timetable.own(user.pk, timetable.now):
        arrive(booking)


def must_let_go(user: User, timetable: Timetable, held_s: float) -> bool:
    if timetable.rig.obstacle or timetable.bar(user):
        return True
    return held_s > TURN_S and not has_booked(user, timetable) and others_wait(timetable, user.pk)


def renew(user: User, timetable: Timetable, key: str, held_s: float, idle_s: float) -> str | None:
    """Keep the hold, or end it and say why."""
    rig = timetable.rig
    if not rig.console_held:
        reason = "Your control of the rig ended, because the lab heard nothing from you for too long."
    elif rig.console_key != key:
        reason = f"{rig.console_holder} has taken control."
    elif idle_s > IDLE_S:
        reason = f"Your control ended, because you sent the rig no command for {IDLE_S // 60} minutes."
    elif must_let_go(user, timetable, held_s):
        reason = f"After {TURN_S // 60} minutes, other people's runs go first. Book the rig to keep it."
    else:
        held(rig.pk, key).update(console_until=Now() + HOLD)
        return None
    release(rig.pk, key)
    return rig.obstacle or timetable.bar(user) or reason


def release(rig_id: int, key: str) -> None:
    if held(rig_id, key).update(console_until=None):
        nudge(rig_id)
        broadcast(viewers_of(rig_id), {"type": "review"})
