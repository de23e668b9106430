"""Setting a rig's rules, and saying them in words."""

from datetime import time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from django.db import transaction
from django.forms.models import model_to_dict
from pydantic import BaseModel, Field, PlainSerializer, model_validator

from hologen.errors import checked
from labsite.accounts.access import require_operator
from labsite.accounts.audit import record
from labsite.accounts.models import User
from labsite.bookings.changes.ledger import lock, set_deadlines
from labsite.bookings.models import LONGEST, Booking, Rules, State
from labsite.bookings.rules.opening_hours import opening_words
from labsite.bookings.times import HOUR, length_words
from labsite.core.edits import Edit
from labsite.rigs.models import Rig

Quota = Annotated[float, Field(ge=0, le=169)]


class Policy(BaseModel, from_attributes=True, extra="forbid"):
    bookable: bool
    time_zone: Annotated[ZoneInfo, PlainSerializer(str)]
    open_days: list[Annotated[int, Field(ge=0, le=6)]] = Field(
        min_length=1, max_length=7, description="Monday is 0"
    )
    opens: time
    closes: time = Field(description="On the next day, unless it is after `opens`")
    shortest_min: int = Field(ge=0, le=LONGEST / HOUR * 60)
    longest_h: float = Field(gt=0, le=LONGEST / HOUR)
    ahead_days: int = Field(ge=1, le=730)
    person_quota_h: Quota | None
    group_quota_h: Quota | None
    needs_approval: bool
    grace_min: int | None = Field(ge=1, le=24 * 60, description="Null keeps a no-show's slot")

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.shortest_min > self.longest_h * 60:
            raise ValueError("The shortest slot must not be longer than the longest slot")
        if self.opens.tzinfo or self.closes.tzinfo:
            raise ValueError("Opening hours are on the rig's clock, so give them without an offset from UTC")
        return self


@transaction.atomic
def set_rules(user: User, rig: Rig, edit: Edit) -> Rules:
    """Bookings that stand already are kept, but wait for their holders as long as the new grace time."""
    require_operator(user, "set a rig's booking rules")
    before = model_to_dict(Rules.of(lock(rig.pk)), exclude=["rig"])
    policy = checked(Policy, before | edit.changes(before))
    after = policy.model_dump() | {"open_days": sorted(set(policy.open_days))}
    rules = Rules.objects.update_or_create(rig_id=rig.pk, defaults=after)[0]
    differences = (f"{key}: {before[key]} to {value}" for key, value in after.items() if value != before[key])
    record(user, "set the booking rules of", rig, "; ".join(differences))
    if after["grace_min"] != before["grace_min"]:
        awaited = Booking.objects.unfinished().filter(rig=rig, state=State.CONFIRMED, arrived_at=None)
        for booking in awaited.select_related("rig__rules"):
            set_deadlines(booking)
            booking.save(update_fields=["release_at"])
    return rules


def in_words(rules: Rules) -> dict[str, str]:
    shortest = f"{length_words(timedelta(minutes=rules.shortest_min))} " if rules.shortest_min else "up "
    quotas = [
        f"{length_words(hours * HOUR)} for each {unit}"
        for unit, hours in (("person", rules.person_quota_h), ("group", rules.group_quota_h))
        if hours is not None
    ]
    return {
        "Opening hours": opening_words(rules),
        "A slot lasts": f"{shortest}to {length_words(rules.longest_h * HOUR)}",
        "Can be booked": f"up to {rules.ahead_days} days ahead",
        "Weekly quota": ", ".join(quotas) or "none",
        "Approval": "by an operator" if rules.needs_approval else "not needed",
        "If nobody comes": f"the slot is released after {rules.grace_min} min"
        if rules.grace_min
        else "the slot is kept",
    }
