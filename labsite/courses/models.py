import secrets
import uuid
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property

from django.db import models
from django.db.models.functions import Coalesce, Length, Lower, Now, NullIf
from django.utils import timezone

from labsite.accounts.models import Group, User
from labsite.courses.spec import Spec
from labsite.designs.models import Design
from labsite.rigs.models import Rig
from labsite.runs.models import Run


def new_code() -> str:
    """About 49 bits, in letters that cannot be mistaken for each other on a projector."""
    return "".join(secrets.choice("ABCDEFGHJKMNPQRSTUVWXYZ23456789") for _ in range(10))


class Course(models.Model):
    name = models.CharField(max_length=150)
    everyone = models.OneToOneField(Group, models.PROTECT, related_name="+")
    staff = models.OneToOneField(Group, models.PROTECT, related_name="+")
    join_code = models.CharField(max_length=10, unique=True, default=new_code)
    joinable = models.BooleanField(default=True)
    archived = models.BooleanField(default=False, help_text="It can be read, and nothing in it can change")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/courses/{self.pk}"

    @property
    def named_teams(self) -> models.QuerySet["Team"]:
        """Those of students."""
        return self.teams.exclude(name="").exclude(group=self.staff_id)


class Team(models.Model):
    """Those who share their work. A student alone is a team with no name, and the staff are one too."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="teams")
    group = models.OneToOneField(Group, models.PROTECT, related_name="+")
    name = models.CharField(max_length=150, blank=True)
    alone = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", help_text="Whose own it is, if it has no name"
    )

    def __str__(self) -> str:
        return self.name or f"Team {self.pk}"


def by_team_name(path: str = "") -> tuple[models.Expression | str, ...]:
    """For `order_by`. Team 2 comes before Team 10, and a student who works alone goes by their own name."""
    name = Lower(Coalesce(NullIf(f"{path}name", models.Value("")), f"{path}alone__name"))
    return models.Func(name, models.Value("0123456789"), function="RTRIM"), Length(name), name, f"{path}pk"


class Role(models.TextChoices):
    STUDENT = "student"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"


class Enrolment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    user = models.ForeignKey(User, models.CASCADE, related_name="enrolments")
    role = models.CharField(max_length=16, choices=Role, default=Role.STUDENT)
    team = models.ForeignKey(Team, models.PROTECT, related_name="enrolments")
    came_from = models.ForeignKey(
        Team, models.SET_NULL, null=True, related_name="+", help_text="Their team before this one"
    )
    name = models.CharField(max_length=150, blank=True)
    listed = models.JSONField(default=dict, help_text="What the roster knew them by")
    invited = models.BooleanField(default=False, help_text="This course made their account")

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="enrolled_once")]

    def __str__(self) -> str:
        return self.name or self.user.email

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT

    @property
    def teaches(self) -> bool:
        """One whom the lab no longer lets teach is left with an assistant's rights."""
        return self.role == Role.INSTRUCTOR and self.user.may_teach

    @property
    def may_edit(self) -> bool:
        return self.teaches and not self.course.archived

    @property
    def may_mark(self) -> bool:
        return self.is_staff and not self.course.archived


class Assignment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    title = models.CharField(max_length=150)
    handout = models.TextField(blank=True)
    spec_json = models.TextField()
    rigs = models.ManyToManyField(Rig, related_name="+", help_text="None: any")
    simulated_counts = models.BooleanField(default=True)
    attempts = models.PositiveSmallIntegerField(null=True, help_text="For each team and part")
    due_at = models.DateTimeField(null=True)
    published = models.BooleanField(default=False)
    released = models.BooleanField(default=False, help_text="Students see their marks")
    lti_key = models.UUIDField(default=uuid.uuid4, unique=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["course", "title"], name="one_assignment_per_title")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"/assignments/{self.pk}"

    @cached_property
    def spec(self) -> Spec:
        return Spec.model_validate_json(self.spec_json)

    def due_for(self, extended_to: datetime | None) -> datetime | None:
        return self.due_at and max(self.due_at, extended_to or self.due_at)

    def is_overdue(self, extended_to: datetime | None) -> bool:
        return (due_at := self.due_for(extended_to)) is not None and timezone.now() > due_at

    def is_late(self, submitted_at: datetime) -> bool:
        """After the due time of the class, as an extension allows."""
        return self.due_at is not None and submitted_at > self.due_at


class SavedComment(models.Model):
    """Markers copy it into a mark, so changing it later changes no mark."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="saved_comments")
    text = models.TextField()
    points = models.FloatField(default=0, help_text="What it adds to the mark's adjustment")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        """As a mark's comment has it."""
        return f"{self.text} ({f'{self.points:+g}'.replace('-', '−')})" if self.points else self.text


class Work(models.Model):
    """One team's work on one assignment. Whoever changes it, or adds to it, locks this row first."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="works")
    team = models.ForeignKey(Team, models.PROTECT, related_name="works")
    answers = models.JSONField(default=dict, help_text="By question number")
    extended_to = models.DateTimeField(null=True)
    extra_attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "team"], name="one_work_per_team")]

    def __str__(self) -> str:
        return f"Work of team {self.team_id} on {self.assignment}"

    @property
    def due_at(self) -> datetime | None:
        return self.assignment.due_for(self.extended_to)

    @property
    def overdue(self) -> bool:
        return self.assignment.is_overdue(self.extended_to)

    @property
    def allowed_attempts(self) -> int | None:
        return self.assignment.attempts and self.assignment.attempts + self.extra_attempts


class PartDesign(models.Model):
    """A team's copy of a starter design. Each run of it by the team is an attempt."""

    work = models.ForeignKey(Work, models.CASCADE, related_name="designs")
    part = models.PositiveSmallIntegerField()
    design = models.OneToOneField(Design, models.PROTECT, related_name="coursework")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["work", "part"], name="one_design_per_part")]

    def __str__(self) -> str:
        return f"Design for part {self.part}"


class Attempt(models.Model):
    """It outlives its run, so deleting a run gives no attempt back."""

    work = models.ForeignKey(Work, models.CASCADE, related_name="attempts")
    part = models.PositiveSmallIntegerField()
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="attempt")
    predictions = models.JSONField(help_text="By question number, as they stood before the run")
    counts = models.BooleanField(help_text="It uses up an attempt, and can be submitted")
    figures = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Attempt at part {self.part}"

    @property
    def still_counts(self) -> bool:
        """The instructor may have ruled out simulated runs since."""
        return self.counts and (
            self.work.assignment.simulated_counts or not (self.run and self.run.simulated)
        )


def total_of(automatic_points: float, question_points: Mapping[str, float], adjustment: float) -> float:
    return round(max(automatic_points + sum(question_points.values()) + adjustment, 0), 2)


class Submission(models.Model):
    """What a team handed in. Nothing of it changes but the marker's points and comment."""

    work = models.OneToOneField(Work, models.PROTECT, related_name="submission")
    members = models.ManyToManyField(User, related_name="submissions")
    at = models.DateTimeField(db_default=Now())
    answers = models.JSONField()
    automatic_points = models.FloatField()

    question_points = models.JSONField(default=dict, help_text="By question number")
    adjustment = models.FloatField(default=0)
    comment = models.TextField(blank=True)
    marked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    revision = models.PositiveIntegerField(default=0, help_text="Rises each time that it is marked")

    def __str__(self) -> str:
        return f"Submission {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/submissions/{self.pk}"

    @property
    def total(self) -> float:
        return total_of(self.automatic_points, self.question_points, self.adjustment)

    @property
    def unmarked_questions(self) -> list[int]:
        return self.work.assignment.spec.unmarked(self.question_points)

    @property
    def late(self) -> bool:
        return self.work.assignment.is_late(self.at)


class SubmittedRun(models.Model):
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="runs")
    part = models.PositiveSmallIntegerField()
    run = models.OneToOneField(Run, models.PROTECT, related_name="submitted")
    verdicts = models.JSONField()

    class Meta:
        ordering = ["part"]
        verbose_name = "submission"

    def __str__(self) -> str:
        return f"Submission {self.submission_id}, part {self.part}"


class LtiIdentity(models.Model):
    """Who a person is on a learning platform."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    signs_in = models.BooleanField(default=True, help_text="One known only from a roster just gets marks")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_person_per_subject")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class PlatformCourse(models.Model):
    """A course on a learning platform, which an instructor of both has linked to one here."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="platforms")
    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255)
    context_id = models.CharField(max_length=255)
    title = models.TextField()
    roster_url = models.TextField(blank=True)
    students = models.ManyToManyField(LtiIdentity, related_name="+", help_text="As of the last import")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["course", "issuer", "client_id", "context_id"], name="platform_course_linked_once"
            )
        ]

    def __str__(self) -> str:
        return self.title


class LineItem(models.Model):
    """An assignment's column in the gradebook of a platform's course."""

    platform = models.ForeignKey(PlatformCourse, models.CASCADE, related_name="line_items")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="line_items")
    endpoint = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "assignment"], name="one_line_item_each")]

    def __str__(self) -> str:
        return f"{self.assignment} in {self.platform}"


class GradeReturn(models.Model):
    """Where a platform wants one student's mark for one assignment."""

    identity = models.ForeignKey(LtiIdentity, models.CASCADE, related_name="+")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="returns")
    client_id = models.CharField(max_length=255)
    endpoint = models.JSONField()
    sent_at = models.DateTimeField(null=True, help_text="The timestamp of the last score that it took")
    submission = models.ForeignKey(
        Submission, models.SET_NULL, null=True, related_name="+", help_text="Which that score was for"
    )
    kept_comment = models.TextField(
        blank=True, help_text="The last one, where comments pile up, as in Canvas"
    )
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["identity", "assignment"], name="one_return_each")]

    def __str__(self) -> str:
        return f"Mark of {self.identity}"
