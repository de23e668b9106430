from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from labsite.accounts.models import Group, User
from labsite.bookings.times import Span
from labsite.rigs.models import Rig

# Nothing lasts longer, so a search by time reads a short stretch of the index, however long the history.
LONGEST = timedelta(days=31)


def lab_zone() -> str:
    return settings.TIME_ZONE


def every_day() -> list[int]:
    return list(range(7))


class Rules(models.Model):
    """How a rig may be booked. A rig without a row has these defaults."""

    rig = models.OneToOneField(Rig, models.CASCADE, primary_key=True, related_name="rules")
    bookable = models.BooleanField(default=True)
    time_zone = models.CharField(max_length=64, default=lab_zone)
    open_days = models.JSONField(default=every_day, help_text="Monday is 0")
    opens = models.TimeField(default=time(0))
    closes = models.TimeField(default=time(0), help_text="On the next day, unless it is after `opens`")
    shortest_min = models.PositiveIntegerField(default=0)
    longest_h = models.FloatField(default=48)
    ahead_days = models.PositiveIntegerField(default=30)
    person_quota_h = models.FloatField(null=True)
    group_quota_h = models.FloatField(null=True)
    needs_approval = models.BooleanField(default=False)
    grace_min = models.PositiveIntegerField(null=True, default=15, help_text="None keeps a no-show's slot")

    def __str__(self) -> str:
        return f"Booking rules of {self.rig}"

    @classmethod
    def of(cls, rig: Rig) -> "Rules":
        return getattr(rig, "rules", None) or cls(rig_id=rig.pk)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def latest_start(self) -> datetime:
        return timezone.now() + timedelta(days=self.ahead_days)


class State(models.TextChoices):
    CONFIRMED = "confirmed"
    PENDING = "pending", "Awaits approval"
    OFFERED = "offered"
    CANCELLED = "cancelled"
    DECLINED = "declined"
    RELEASED = "released", "Released as a no-show"


# These keep others from booking the time. Only a confirmed booking also holds the rig.
STANDING = (State.CONFIRMED, State.PENDING, State.OFFERED)


class BookingQuerySet(models.QuerySet["Booking"]):
    def standing(self) -> "BookingQuerySet":
        return self.filter(state__in=STANDING)

    def during(self, start: datetime, end: datetime) -> "BookingQuerySet":
        return self.filter(start__gte=start - LONGEST, start__lt=end, end__gt=start)

    def unfinished(self) -> "BookingQuerySet":
        now = timezone.now()
        return self.filter(start__gte=now - LONGEST, end__gt=now)

    def including(self, user: User) -> "BookingQuerySet":
        """Those that the person holds, is invited to, or is in through a group."""
        invited = Booking.guests.through.objects.filter(user=user).values("booking")
        return self.filter(
            models.Q(holder=user) | models.Q(pk__in=invited) | models.Q(group__in=user.groups.all())
        )

    def admitting(self, user: User) -> "BookingQuerySet":
        own = self.including(user).filter(maintenance=False)
        return own | self.filter(maintenance=True) if user.is_operator else own


class Booking(models.Model):
    """A stretch of a rig's time, from `start` up to but not including `end`. Rows are never deleted."""

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="bookings", db_index=False)
    holder = models.ForeignKey(User, models.PROTECT, related_name="bookings")
    guests = models.ManyToManyField(User, related_name="+")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="bookings")
    supervised = models.BooleanField(default=False, help_text="All work under the holder's qualification")
    maintenance = models.BooleanField(default=False)
    title = models.TextField(blank=True)
    start = models.DateTimeField(db_index=True)
    end = models.DateTimeField()
    series = models.UUIDField(null=True, db_index=True)

    state = models.CharField(max_length=16, choices=State, default=State.CONFIRMED)
    arrived_at = models.DateTimeField(null=True)
    remind_at = models.DateTimeField(null=True, db_index=True)
    release_at = models.DateTimeField(null=True, db_index=True, help_text="Unless its holder has answered")
    revision = models.PositiveIntegerField(default=0, help_text="Tells calendar programs of a change")
    changed_at = models.DateTimeField(db_default=Now())

    objects = BookingQuerySet.as_manager()

    class Meta:
        ordering = ["start", "pk"]
        indexes = [models.Index(fields=["rig", "start"], name="bookings_by_rig_and_time")]
        constraints = [
            models.CheckConstraint(condition=models.Q(end__gt=models.F("start")), name="booking_has_length")
        ]

    def __str__(self) -> str:
        return f"{'Maintenance block' if self.maintenance else 'Booking'} {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/bookings/{self.pk}"

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def begun(self) -> bool:
        return self.start <= timezone.now()

    @property
    def unfinished(self) -> bool:
        return self.state in STANDING and timezone.now() < self.end

    @property
    def under_way(self) -> bool:
        return self.state == State.CONFIRMED and self.start <= timezone.now() < self.end

    def admits(self, user: User) -> bool:
        return Booking.objects.filter(pk=self.pk).admitting(user).exists()

    def answers_for(self, user: User) -> User:
        """Whose qualification counts when this person works in the booking."""
        return self.holder if self.supervised and self.holder.may_teach and self.holder.is_active else user


Invitation = Booking.guests.through


class Amendment(models.Model):
    """Another time or holder that is asked for a confirmed booking. It keeps that time from others."""

    booking = models.OneToOneField(Booking, models.CASCADE, primary_key=True, related_name="amendment")
    start = models.DateTimeField()
    end = models.DateTimeField()
    heir = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Change to booking {self.pk}"

    @classmethod
    def of(cls, booking: Booking) -> "Amendment | None":
        return getattr(booking, "amendment", None)

    @classmethod
    def during(cls, rig: Rig, start: datetime, end: datetime) -> models.QuerySet["Amendment"]:
        return cls.objects.filter(booking__rig=rig, start__lt=end, end__gt=start).select_related("booking")

    @property
    def rig(self) -> Rig:
        return self.booking.rig

    @property
    def new_time(self) -> list[Span]:
        return Span(self.start, self.end).without([self.booking.span])


class Step(models.Model):
    """The last change that was made through a booking, for as long as it can be undone."""

    class Action(models.TextChoices):
        """Each with the words of the button that undoes it."""

        BOOKED = "booked", "Undo the booking"
        CHANGED = "changed", "Undo the change"
        REPEATED = "repeated", "Undo the repeats"
        CANCELLED = "cancelled", "Restore the booking"

    booking = models.OneToOneField(Booking, models.CASCADE, primary_key=True, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    action = models.CharField(max_length=16, choices=Action)
    changes = models.JSONField()
    made_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Last change to booking {self.pk}"


class Wish(models.Model):
    """A place on a rig's wait list."""

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="wishes")
    user = models.ForeignKey(User, models.CASCADE, related_name="wishes")
    start = models.DateTimeField()
    end = models.DateTimeField()
    offered = models.JSONField(
        default=list, help_text="The start and end of each free stretch offered so far"
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Wait-list entry {self.pk}"


class Feed(models.Model):
    """The secret address of a person's iCalendar feed. Only its hash is kept."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return f"Calendar feed of {self.user}"


class Trouble(models.Model):
    """Something wrong with the lab now. The row goes when the trouble does."""

    key = models.CharField(max_length=50, primary_key=True)
    since = models.DateTimeField(default=timezone.now)
    told = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.key
