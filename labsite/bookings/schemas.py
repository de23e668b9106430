from datetime import UTC, datetime, time
from typing import Annotated, Any
from uuid import UUID

from ninja import Field, Schema
from pydantic import AwareDatetime, WithJsonSchema

from labsite.bookings.changes.making import LONGEST_TITLE
from labsite.bookings.changes.steps import last_step
from labsite.bookings.models import Amendment, Booking, State
from labsite.bookings.rules.recurrence import Repeat
from labsite.bookings.times import HOUR
from labsite.core.edits import Edit

# Far enough from the calendar's ends that no sum of times overflows.
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))
]
# Written out in each place, since the description of the API already has a `State`, a run's.
BookingState = Annotated[State, WithJsonSchema({"type": "string", "enum": [*State.values]})]


class Times(Schema):
    start: Moment
    end: Moment


class Slot(Times):
    rig: int


class BlockRequest(Times):
    title: str = Field("", max_length=LONGEST_TITLE)


class BookingRequest(Slot, BlockRequest):
    group: int | None = Field(None, description="Its members may use the rig too")
    supervised: bool = Field(
        False, description="All work under the qualification of the instructor who books"
    )
    repeat: Repeat | None = None


class Change(Edit):
    start: Moment | None = None
    end: Moment | None = None
    title: str | None = Field(None, max_length=LONGEST_TITLE)


class RulesChange(Edit, extra="forbid"):
    """Any of the fields of `Policy`, which has their bounds."""

    bookable: bool | None = Field(None, title="The rig takes bookings")
    time_zone: str | None = Field(None, title="The rig's time zone")
    open_days: list[int] | None = Field(None, title="Open on")
    opens: time | None = None
    closes: time | None = None
    shortest_min: int | None = Field(None, title="Shortest slot")
    longest_h: float | None = Field(None, title="Longest slot")
    ahead_days: int | None = Field(None, title="Can be booked, days ahead")
    person_quota_h: float | None = Field(None, title="Hours a week for a person")
    group_quota_h: float | None = Field(None, title="Hours a week for a group")
    needs_approval: bool | None = Field(None, title="An operator approves each booking")
    grace_min: int | None = Field(None, title="Release if nobody comes")


class Named(Schema):
    id: int
    name: str

    @staticmethod
    def resolve_name(thing: object) -> str:
        return str(thing)


class AmendmentOut(Schema):
    start: datetime
    end: datetime
    heir: Named | None = Field(description="Whom it is to be handed to")


class BookingOut(Schema):
    id: int
    rig: int = Field(alias="rig_id")
    start: datetime
    end: datetime
    hours: float
    title: str
    state: BookingState
    maintenance: bool
    holder: Named
    guests: list[Named]
    group: Named | None
    supervised: bool
    series: UUID | None
    arrived_at: datetime | None
    release_at: datetime | None
    amendment: AmendmentOut | None = Field(description="A change that awaits approval")

    @staticmethod
    def resolve_amendment(booking: Booking) -> Amendment | None:
        return Amendment.of(booking)

    @staticmethod
    def resolve_hours(booking: Booking) -> float:
        return (booking.end - booking.start) / HOUR


class ChangedOut(BookingOut):
    undoable: bool = Field(
        description="Whether there is a change of yours that `undo` could try to take back"
    )

    @staticmethod
    def resolve_undoable(booking: Booking, context: dict[str, Any]) -> bool:
        return last_step(context["request"].user, booking) is not None


class PlaceInLine(Schema):
    id: int
    start: datetime
    end: datetime
    place: int = Field(description="From 1, among those who wait for any of the same time")


class WishOut(PlaceInLine):
    rig: int = Field(alias="rig_id")
