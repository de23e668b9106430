import secrets
from datetime import datetime, tzinfo
from typing import ClassVar

from allauth.account.models import EmailAddress
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import models
from django.db.models.functions import Lower, Now
from django.utils import timezone

from labsite.accounts.clock import LONGEST_ZONE, zone_named
from labsite.accounts.roles import TEACHING, Role


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())

    def create_user(self, email: str, role: str = Role.MEMBER, name: str = "") -> "User":
        user = self.model(email=email.strip().lower(), role=role, name=name)
        user.full_clean(exclude=["password"])
        self.create_users([user])
        return user

    def create_users(self, users: list["User"]) -> None:
        """Their addresses are valid and new. They have no password until they choose one."""
        for user in users:
            # `set_unusable_password` asks the system for each letter, which a class's worth makes slow.
            user.password = UNUSABLE_PASSWORD_PREFIX + secrets.token_urlsafe(30)
        self.bulk_create(users)
        # Whoever adds a person vouches for the address. One who signs up confirms it by mail.
        EmailAddress.objects.bulk_create(
            EmailAddress(user=user, email=user.email, verified=True, primary=True) for user in users
        )


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=16, choices=Role, default=Role.MEMBER)
    is_active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(auto_now_add=True)
    awaits_approval = models.BooleanField(default=False)
    anonymised = models.BooleanField(default=False)
    qualified_until = models.DateField(
        null=True, blank=True, help_text="The last day of their laser training"
    )
    mail_error = models.TextField(
        blank=True,
        default="",
        db_default="",
        help_text="Why the last mail to them was not delivered, if it was not",
    )
    time_zone = models.CharField(
        max_length=LONGEST_ZONE,
        blank=True,
        default="",
        db_default="",
        help_text="Of the last browser they used",
    )

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(email=Lower("email")), name="lower_case_email")
        ]

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def is_operator(self) -> bool:
        return self.role == Role.OPERATOR

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.time_zone) or timezone.get_default_timezone()

    def qualified(self, at: datetime | None = None) -> bool:
        day = timezone.localdate(at, timezone.get_default_timezone())
        return self.qualified_until is not None and day <= self.qualified_until

    @property
    def may_teach(self) -> bool:
        return self.role in TEACHING

    def get_absolute_url(self) -> str:
        return f"/people/{self.pk}"


class Group(models.Model):
    """People who are given things together. Operators keep research groups, courses keep their own."""

    class Kind(models.TextChoices):
        RESEARCH = "research"
        CLASS = "class"
        TEAM = "team"

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.RESEARCH)
    shares_work = models.BooleanField(
        default=False, help_text="Members see all of each other's designs and runs"
    )
    members = models.ManyToManyField(User, related_name="groups", blank=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/groups/{self.pk}"


class MembershipPeriod(models.Model):
    """A stretch of time for which a person was in a research group. It outlives the membership."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="periods")
    user = models.ForeignKey(User, models.CASCADE, related_name="periods")
    since = models.DateTimeField()
    until = models.DateTimeField(null=True, help_text="None: they are still in it")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["group", "user"], condition=models.Q(until=None), name="one_lasting_period"
            )
        ]

    def __str__(self) -> str:
        return f"Period {self.pk} in {self.group}"


class AuditEntry(models.Model):
    """Who did what to which thing. It names the thing without a key, so that it outlives it."""

    at = models.DateTimeField(db_default=Now())
    actor = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="None: the lab itself"
    )
    action = models.CharField(max_length=100)
    kind = models.CharField(max_length=50, help_text="The name of the thing's model")
    subject_id = models.CharField(max_length=50)
    subject = models.TextField(help_text="What the thing was called then")
    detail = models.TextField(blank=True)
    mentions = models.JSONField(default=dict, help_text="Where its text names people, by their ids")

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["kind", "subject_id"], name="audit_by_subject")]

    def __str__(self) -> str:
        return f"{self.actor or 'The lab'} {self.action} {self.subject}"


class Notice(models.Model):
    """Something that a person was told."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    subject = models.TextField()
    body = models.TextField(blank=True)
    mentions = models.JSONField(default=dict, help_text="Where its text names people, by their ids")
    url = models.TextField(blank=True, help_text="A path on this site")
    key = models.CharField(max_length=200, blank=True, help_text="Names what must be told only once")
    at = models.DateTimeField(db_default=Now())
    read = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["user", "key"], condition=~models.Q(key=""), name="told_once")
        ]

    def __str__(self) -> str:
        return self.subject


class Mail(models.Model):
    """A message in the outbox. It is deleted once the mail server has taken it, or the lab has given up."""

    user = models.ForeignKey(User, models.CASCADE, related_name="outbox")
    by = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", help_text="Who is told if it is not delivered"
    )
    subject = models.TextField()
    body = models.TextField()
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Of the last try")

    def __str__(self) -> str:
        return self.subject


class Token(models.Model):
    """A personal API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """A link that signs one person in, once. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link of {self.user}"
