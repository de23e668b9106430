"""The record of who did what to which rig, booking, role and record."""

from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import Model, QuerySet
from django.utils import timezone

from labsite.accounts.access import mentioning, require_operator
from labsite.accounts.mentions import Text, written
from labsite.accounts.models import AuditEntry, User

# Operators read the log but not people's work, so it knows these by number alone.
PRIVATE_KINDS = ("design", "collection")


def record(actor: User | None, action: str, subject: Model, detail: Text = "") -> None:
    """`action` is a verb in the past, such as "cancelled". No actor means the lab or its command line.

    A person or a time in `detail` is a part of its own, as in `("With ", user)`, and never inside a string.
    """
    record_each(actor, action, [subject], detail)


def record_each(
    actor: User | None, action: str, subjects: Iterable[Model], detail: Text | Callable[[Any], Text] = ""
) -> None:
    now = timezone.now()  # The column's default would be compiled anew for each row.
    AuditEntry.objects.bulk_create(
        AuditEntry(
            at=now,
            actor=actor,
            action=action,
            kind=(kind := subject._meta.model_name or ""),
            subject_id=str(subject.pk),
            **written(
                subject=f"{kind.title()} {subject.pk}" if kind in PRIVATE_KINDS else subject,
                detail=detail(subject) if callable(detail) else detail,
            ),
        )
        for subject in subjects
    )


def entries(user: User, search: str = "", kind: str = "") -> QuerySet[AuditEntry]:
    require_operator(user, "read the audit log")
    fields = ("actor__email", "actor__name", "action", "subject", "detail")
    found = AuditEntry.objects.select_related("actor").filter(mentioning(search, *fields))
    return found.filter(kind=kind.replace("\0", "")) if kind else found
