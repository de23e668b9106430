from datetime import UTC, datetime
from typing import Annotated
from uuid import UUID

from ninja import Field, Schema
from pydantic import AwareDatetime

from labsite.bookings.making import LONGEST_TITLE
from labsite.bookings.models import Booking, State
from labsite.bookings.recurrence import Repeat
from labsite.bookings.times import HOUR

# Far enough from the calendar's ends that no sum of times overflows.
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))
]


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


class Change(Schema):
    start: Moment | None = None
    end: Moment | None = None
    title: str | None = Field(None, max_length=LONGEST_TITLE)


class Named(Schema):
    id: int
    name: str

    @staticmethod
    def resolve_name(thing: object) -> str:
        return str(thing)


class BookingOut(Schema):
    id: int
    rig: int = Field(alias="rig_id")
    start: datetime
    end: datetime
    hours: float
    title: str
    state: State
    maintenance: bool
    holder: Named
    guests: list[Named]
    group: Named | None
    supervised: bool
    series: UUID | None
    arrived_at: datetime | None
    release_at: datetime | None

    @staticmethod
    def resolve_hours(booking: Booking) -> float:
        return (booking.end - booking.start) / HOUR


class WishOut(Schema):
    id: int
    rig: int = Field(alias="rig_id")
    start: datetime
    end: datetime
