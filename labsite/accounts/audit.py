"""The record of who did what to which rig, booking, role and record."""

from django.db.models import Model, Q, QuerySet

from labsite.accounts.access import require_operator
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


def entries(user: User, search: str = "", kind: str = "") -> QuerySet[AuditEntry]:
    require_operator(user, "read the audit log")
    found = AuditEntry.objects.select_related("actor")
    if search := search.replace("\0", "").strip():
        fields = ("actor__email", "actor__name", "action", "subject", "detail")
        found = found.filter(Q(*((f"{field}__icontains", search) for field in fields), _connector=Q.OR))
    return found.filter(kind=kind.replace("\0", "")) if kind else found
