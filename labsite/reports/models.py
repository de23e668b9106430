from django.conf import settings
from django.db import models
from django.utils import timezone

from labsite.designs.models import DesignVersion
from labsite.runs.models import Run


class Note(models.Model):
    """Words about a run. Rows are only ever added: a correction is a row that revises the first."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField(max_length=10_000)
    created_at = models.DateTimeField(default=timezone.now)
    revises = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", help_text="The first wording of this note"
    )
    foreign_author = models.TextField(blank=True, help_text="Who wrote it, if it was imported")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text[:50]

    @property
    def written_by(self) -> str:
        return self.foreign_author or str(self.author)


class Sweep(models.Model):
    """Runs of one design that were asked for together, to be compared."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="sweeps")
    design_version = models.ForeignKey(DesignVersion, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Sweep {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/runs/sweeps/{self.pk}"


class SweepPoint(models.Model):
    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="points")
    run = models.OneToOneField(Run, models.CASCADE, related_name="sweep_point")
    spacing_um = models.FloatField(null=True, help_text="Empty where the planes lie as they were drawn")

    def __str__(self) -> str:
        return f"{self.sweep}, {self.run}"


class Repeat(models.Model):
    """Says which run another repeats, by replay or by solving again."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="repeat")
    original = models.ForeignKey(Run, models.CASCADE, related_name="repeats")

    def __str__(self) -> str:
        return f"{self.run} repeats {self.original}"
