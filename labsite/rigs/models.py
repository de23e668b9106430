from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from hologen.optics import Optics

# A rig that sends nothing for this long counts as offline, whatever became of its socket.
SILENCE = timedelta(seconds=10)


class Rig(models.Model):
    """The site's record of a bench. What the bench is made of comes from its worker's handshake."""

    name = models.CharField(max_length=100, unique=True)
    simulated = models.BooleanField(default=False)
    description = models.JSONField(default=dict, blank=True)
    token_digest = models.CharField(max_length=64, blank=True, db_index=True)
    operators_only = models.BooleanField(default=True)
    epoch = models.PositiveIntegerField(default=0)
    seen_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def online(self) -> bool:
        return self.seen_at is not None and timezone.now() - self.seen_at < SILENCE

    @property
    def optics(self) -> Optics:
        return Optics(**self.description.get("optics", {}))


class Calibration(models.Model):
    """One version of one part of a rig's calibration. It never changes; the newest of a kind is current."""

    class Source(models.TextChoices):
        MEASURED = "measured"
        UPLOADED = "uploaded"
        SHIPPED = "shipped"

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="calibrations")
    kind = models.CharField(max_length=32)
    version = models.PositiveIntegerField()
    source = models.CharField(max_length=16, choices=Source)
    sha256 = models.CharField(max_length=64)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["rig", "kind", "version"], name="one_calibration_version")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.version}"
