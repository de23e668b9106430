from datetime import datetime, timedelta
from typing import ClassVar

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from hardware.messages import SILENCE_S
from hologen.optics import Optics
from hologen.procedures import Bench
from hologen.procedures.bench.properties import TITLES

LONGEST_NAME = 100


def still(until: datetime | None) -> bool:
    return until is not None and timezone.now() < until


class RigsHere(models.Manager["Rig"]):
    def get_queryset(self) -> models.QuerySet["Rig"]:
        return super().get_queryset().filter(foreign_name="")


class Rig(models.Model):
    """The site's record of a bench. What the bench is made of comes from its worker's handshake."""

    name = models.CharField(max_length=LONGEST_NAME, unique=True)
    former_names = models.JSONField(default=list, help_text="Oldest first: `name`, and its `last_run`")
    retired_at = models.DateTimeField(null=True)
    embedded = models.BooleanField(default=False, help_text="Its worker is started by the lab command")
    practice = models.BooleanField(default=False, help_text="Simulated, for courses, and never booked")
    realistic = models.BooleanField(default=False, help_text="Simulated, with the faults of a real bench")
    switched_off = models.BooleanField(default=False, help_text="The lab does not expect it online")
    token_digest = models.CharField(max_length=64, blank=True, db_index=True)
    operators_only = models.BooleanField(default=True)
    attended_until = models.DateTimeField(null=True, help_text="An operator is at the bench")
    created_at = models.DateTimeField(db_default=Now())

    simulated = models.BooleanField(default=False)
    description = models.JSONField(default=dict, help_text="Empty until its worker has connected once")
    software = models.CharField(max_length=200, blank=True)
    epoch = models.PositiveIntegerField(default=0, help_text="Rises with each connection")
    connected = models.BooleanField(default=False)
    seen_at = models.DateTimeField(null=True)
    aligning = models.BooleanField(default=False)
    fault = models.TextField(blank=True)
    capture_s = models.FloatField(default=1, help_text="A capture's usual time, besides exposing")

    emergency_stop = models.CharField(max_length=200, blank=True, help_text="The id of the latched stop")
    cleared_stop = models.CharField(max_length=200, blank=True)
    stopped_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    stopped_at = models.DateTimeField(null=True)
    stop_untold = models.BooleanField(default=False, help_text="Operators have yet to be told of the stop")

    console_holder = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    console_key = models.CharField(max_length=200, blank=True, help_text="Names the holder's socket")
    console_until = models.DateTimeField(null=True)

    foreign_name = models.TextField(blank=True, help_text="Set if it stands in for another lab's rig")

    everywhere: ClassVar[models.Manager["Rig"]] = models.Manager()
    objects: ClassVar[RigsHere] = RigsHere()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.foreign_name or self.name

    def get_absolute_url(self) -> str:
        return f"/rigs/{self.pk}"

    def name_at(self, run_id: int) -> str:
        """What it was called when that run was accepted. The run's report and exports keep that name."""
        return next((old["name"] for old in self.former_names if run_id <= old["last_run"]), str(self))

    @property
    def label(self) -> str:
        """For where there is no badge. A name such as "Not simulated" cannot hide that it is simulated."""
        said = self.name.casefold().startswith("simulated ")
        return f"{self} (simulated)" if self.simulated and not said else str(self)

    @property
    def retired(self) -> bool:
        return self.retired_at is not None

    @property
    def online(self) -> bool:
        return self.connected and still(self.seen_at and self.seen_at + timedelta(seconds=SILENCE_S))

    @property
    def stoppable(self) -> bool:
        """A retired bench can still give light while someone aligns it."""
        return not self.foreign_name and (not self.retired or (self.online and not self.simulated))

    @property
    def optics(self) -> Optics:
        return Optics(**self.description.get("optics", {}))

    @property
    def bench(self) -> Bench:
        return Bench.model_validate(self.description)

    @property
    def needs_attendance(self) -> bool:
        return not self.simulated and self.description.get("shutter") != "self_closing"

    @property
    def attended(self) -> bool:
        return still(self.attended_until)

    @property
    def console_held(self) -> bool:
        return still(self.console_until)

    def obeys_console(self, key: str) -> bool:
        return self.console_held and self.console_key == key and not self.obstacle

    @property
    def obstacle(self) -> str | None:
        """Why nobody can use the rig now, and what would change that."""
        if self.retired:
            return f"{self} has been retired. Choose another rig, or ask an operator to bring this one back."
        if self.emergency_stop:
            return f"The emergency stop of {self} is on. An operator must clear it on the rig's page."
        if self.switched_off:
            return f"{self} has been stopped. An operator can start it again on the Rigs page."
        if not self.online and self.realistic:
            return (
                f"{self} is starting, which takes a few seconds. "
                "On a server, it starts only if the service “hololab practice” is running."
            )
        if not self.online and self.practice and not self.description:
            return f"{self} is still offline. Wait a moment, or ask an operator to start its worker."
        if not self.online:
            return f"{self} is offline. An operator must start its worker, the program on the rig's PC."
        if self.aligning:
            return f"{self} is in alignment mode. You can use it when the person at the bench has finished."
        if self.needs_attendance and not self.attended:
            return (
                f"{self} has no shutter that closes by itself, so it never runs unattended. "
                "An operator must confirm on the rig's page that they are at the bench."
            )
        return None


class Calibration(models.Model):
    """One version of one part of a rig's calibration. Its content never changes."""

    class Source(models.TextChoices):
        MEASURED = "measured"
        UPLOADED = "uploaded"
        SHIPPED = "shipped"

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="calibrations")
    kind = models.CharField(max_length=32)
    version = models.PositiveIntegerField()
    source = models.CharField(max_length=16, choices=Source)
    bench_digest = models.CharField(max_length=64, help_text="Of the bench that it was made for")
    sha256 = models.CharField(max_length=64)
    withdrawn = models.BooleanField(default=False, help_text="New runs pass over it")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["rig", "kind", "version"], name="one_calibration_version")
        ]

    def __str__(self) -> str:
        return f"{self.title}, version {self.version}"

    def get_absolute_url(self) -> str:
        return f"/rigs/{self.rig_id}/calibrations/{self.pk}"

    @property
    def title(self) -> str:
        return TITLES.get(self.kind, self.kind)
