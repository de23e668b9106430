"""The record of who did what to which rig, booking, role and record."""

from django.db.models import Model

from labsite.accounts.models import AuditEntry, User


def record(actor: User | None, action: str, subject: Model, detail: str = "") -> None:
    """`action` is a verb in the past, such as "cancelled". No actor means the lab or its command line."""
    AuditEntry.objects.create(
        actor=actor,
        action=action,
        kind=subject._meta.model_name or "",
        subject_id=str(subject.pk),
        subject=str(subject),
        detail=detail,
    )
