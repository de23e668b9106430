"""Who may do what with a design. Pages and the API both ask here."""

from typing import Literal

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.directory.groups import Asker, is_recipient, nested, teammates
from labsite.accounts.models import User
from labsite.designs.models import Design, DesignVersion, Share

Right = Literal["see", "edit", "manage"]

REFUSALS = {
    "edit": "You may only view this design. To change it, make a copy with Duplicate.",
    "manage": "Only the owner of a design can share it or move it to the bin.",
}


def designs_for(user: Asker, right: Right = "see") -> QuerySet[Design]:
    if right == "manage":
        return Design.objects.filter(Q(owner=user))
    shares = Share.objects.filter(is_recipient(nested(user)))
    if right == "edit":
        shared = Q(pk__in=shares.filter(may_edit=True).values("design"))
    else:
        shared = Q(pk__in=shares.values("design")) | Q(owner__in=teammates(user))
    return Design.objects.filter(Q(owner=user) | shared & Q(trashed=False))


def people_for(design: Design, right: Right) -> QuerySet[User]:
    return User.objects.filter(Exists(designs_for(OuterRef("pk"), right).filter(pk=design.pk)))


def may(user: User, right: Right, design: Design) -> bool:
    return designs_for(user, right).filter(pk=design.pk).exists()


def design_for(user: User, design_id: int, right: Right = "see") -> Design:
    """The design, or a 404 if the person may not see it, or a 403 if seeing it is all they may do."""
    design = get_object_or_404(designs_for(user), pk=design_id)
    if right != "see" and not may(user, right, design):
        raise PermissionDenied(REFUSALS[right])
    return design


def version_for(user: User, design_id: int, number: int | None) -> DesignVersion:
    """With no number, the newest."""
    design = design_for(user, design_id)
    return design.latest if number is None else get_object_or_404(design.versions, number=number)
