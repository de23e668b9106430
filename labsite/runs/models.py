import json
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from hologen.optics import Optics
from hologen.procedures import Procedure, all_procedures
from hologen.procedures.options import Options
from hologen.target import Target
from labsite.accounts.models import Group, User
from labsite.bookings.models import Booking
from labsite.designs.models import DesignVersion
from labsite.rigs.models import Calibration, Rig


class State(models.TextChoices):
    QUEUED = "queued"
    SOLVING = "solving"
    WAITING = "waiting"
    CAPTURING = "capturing"
    ANALYSING = "analysing"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


FINAL = (State.DONE, State.FAILED, State.CANCELLED)
# Asking for these uses the index, where leaving out the final ones would read every run ever made.
UNFINISHED = tuple(state for state in State if state not in FINAL)


def has_nul(data: Any) -> bool:
    """PostgreSQL stores none in JSON. NaN, which no database stores there, raises a `ValueError`."""
    return "\\u0000" in json.dumps(data, default=str, allow_nan=False).replace("\\\\", "")


class FairShare(models.Model):
    """One person's or one team's turn-taking at one rig. The share that has been due longest goes next."""

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32)
    solve_due = models.DateTimeField(db_default=Now())
    rig_due = models.DateTimeField(db_default=Now())
    analyse_due = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rig", "key"], name="one_share_of_a_rig")]

    def __str__(self) -> str:
        return f"Share of {self.key}"


class Upload(models.Model):
    """Phases that wait for a run to take them over."""

    # Its files are released as they come, and a released file is kept for twice as long as this.
    KEPT = timedelta(hours=12)

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    rig = models.ForeignKey(Rig, models.CASCADE, related_name="+")
    phases = models.JSONField(default=list, help_text="Their hashes")
    reserved_bytes = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Upload {self.pk}"

    @property
    def expires_at(self) -> datetime:
        return self.created_at + self.KEPT

    @classmethod
    def unexpired(cls) -> models.QuerySet["Upload"]:
        return cls.objects.filter(created_at__gt=timezone.now() - cls.KEPT)


class Run(models.Model):
    """One procedure on one rig, with all that it depended on. Only `states` changes its state."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="runs")
    rig = models.ForeignKey(Rig, models.PROTECT, related_name="runs")
    design_version = models.ForeignKey(DesignVersion, models.PROTECT, null=True, related_name="runs")
    procedure = models.CharField(max_length=32)
    parameters = models.JSONField(default=dict)
    operators_only = models.BooleanField(default=False, help_text="As its procedure said: it is the rig's")
    method = models.CharField(max_length=32)
    seed = models.BigIntegerField(default=0)
    phases = models.JSONField(default=list, help_text="Hashes of those that were uploaded for it")
    longest_s = models.FloatField(help_text="How long it may keep the rig")
    reserved_bytes = models.BigIntegerField(help_text="Disk space kept for it until it ends")

    group = models.ForeignKey(
        Group, models.SET_NULL, null=True, related_name="runs", help_text="The team that it was made for"
    )
    fair_share = models.ForeignKey(FairShare, models.SET_NULL, null=True, related_name="runs")
    rank = models.BigIntegerField(null=True, help_text="Orders its owner's runs in place of its id")
    prepared_for = models.ForeignKey(Booking, models.PROTECT, null=True, related_name="prepared_runs")
    booking = models.ForeignKey(
        Booking, models.PROTECT, null=True, related_name="runs", help_text="The one in which it started"
    )
    usual_rounds = models.PositiveIntegerField(default=1)
    usual_captures = models.PositiveIntegerField(default=1)
    playing_s = models.FloatField(default=0, help_text="For how long it may play a sequence")
    exposing_s = models.FloatField(default=0, help_text="In its newest round")

    simulated = models.BooleanField()
    bench = models.JSONField(help_text="The rig's description when the run was accepted")
    calibrations = models.ManyToManyField(Calibration, related_name="runs")
    software_version = models.CharField(max_length=64)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    turn = models.PositiveIntegerField(default=0, help_text="Rises with each move, to fence out late workers")
    lease_until = models.DateTimeField(null=True)
    claimed = models.BooleanField(default=False, help_text="A worker has taken up the present state")
    crashes = models.PositiveSmallIntegerField(default=0)
    holds_rig_until = models.DateTimeField(null=True)

    result = models.JSONField(null=True, help_text="What the procedure found")
    report = models.JSONField(null=True)
    produced = models.ManyToManyField(Calibration, related_name="made_by")
    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True, help_text="When it first had the rig")
    finished_at = models.DateTimeField(null=True)

    imported = models.BooleanField(default=False, help_text="Made in another lab, so its rig is a stand-in")
    origin = models.JSONField(default=dict, help_text="Of an imported run: its lab, id and author there")
    binned_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "rig"])]
        constraints = [
            models.UniqueConstraint(
                fields=["rig"], condition=models.Q(holds_rig_until__isnull=False), name="one_run_holds_a_rig"
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/calibrations/{self.pk}" if self.operators_only else f"/runs/{self.pk}"

    @property
    def declared(self) -> Procedure | None:
        """None if this lab does not have the procedure, as may be so for an imported run."""
        return all_procedures().get(self.procedure)

    @property
    def title(self) -> str:
        return self.declared.title if self.declared else self.procedure

    @property
    def options(self) -> Options:
        # A replay names all that made its hologram, such as "wgs+lbfgs". The first is what was asked for.
        return Options.of(self.procedure, self.parameters, method=self.method.split("+")[0], seed=self.seed)

    @property
    def finished(self) -> bool:
        return self.state in FINAL

    @property
    def prepared(self) -> bool:
        """It waits for its booking."""
        return bool(self.prepared_for_id and not self.started_at and not self.finished)

    @property
    def state_name(self) -> str:
        return "Prepared" if self.prepared else self.get_state_display()

    @property
    def resumable(self) -> bool:
        cut_off = self.state in (State.FAILED, State.CANCELLED) and not self.imported
        return cut_off and bool(self.declared and self.declared.batch)

    @property
    def optics(self) -> Optics:
        return Optics(**self.bench["optics"])

    @cached_property
    def target(self) -> Target | None:
        return self.design_version.target if self.design_version else None


class Round(models.Model):
    """One visit to the rig: what was asked of it, and how the hologram came about."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    label = models.CharField(max_length=200)
    patterns = models.JSONField(help_text="Hashes of the frames for the SLM")
    uncorrected = models.BooleanField(
        default=False, help_text="Its patterns get the rig's corrections on their way to the SLM"
    )
    transient = models.BooleanField(
        default=False, help_text="Its patterns are deleted when the run ends, as a calibration's are"
    )
    captures = models.JSONField()
    playback = models.JSONField(
        null=True, help_text="Dwell times and time stamps, if its patterns are played"
    )
    notes = models.JSONField(help_text="What the procedure carries to its next step")
    hologram = models.JSONField(null=True, help_text="Method, seed, hash of the weights and figures")
    figures = models.JSONField(
        default=dict, help_text="Measured in this round, for plots that follow the run"
    )
    last = models.BooleanField(default=False, help_text="The rig is released after it")

    began_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True, help_text="Set once all of its frames are stored")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_round_per_number")]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Frame(models.Model):
    """One raw camera frame, with what the devices read back."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="frames")
    index = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    readback = models.JSONField()
    plane = models.PositiveIntegerField(null=True, help_text="The target's plane that it shows, if any")
    preview_sha256 = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["round", "index"], name="one_frame_per_capture")]

    def __str__(self) -> str:
        return f"Frame {self.index}"


class RunFile(models.Model):
    """A public name for stored bytes. A later round takes the name over; its rows keep the old hash."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="files")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_file_per_name")]

    def __str__(self) -> str:
        return self.name


class Right(models.TextChoices):
    """Each includes those before it."""

    SEE = "see"
    ANNOTATE = "annotate"
    MANAGE = "manage"


class Grant(models.Model):
    """A right that one person, or each member of one group, is given."""

    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")
    right = models.CharField(max_length=16, choices=Right, default=Right.SEE)

    class Meta:
        abstract = True

    @property
    def recipient(self) -> User | Group | None:
        return self.person or self.group


class Share(Grant):
    run = models.ForeignKey(Run, models.CASCADE, related_name="shares")
    source = models.CharField(
        max_length=50,
        blank=True,
        db_index=True,
        help_text="The page of the course or collection that answers for it",
    )

    def __str__(self) -> str:
        return f"{self.run} with {self.recipient}"
