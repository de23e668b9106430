"""Who may see and use a rig. Pages, the API and sockets all ask here."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.rigs.models import Rig


class Unavailable(InputError):
    """The request is sound, but the rig or the lab cannot take it now."""


def visible_rigs(user: User) -> QuerySet[Rig]:
    if not user.is_active:
        return Rig.objects.none()
    return Rig.objects.all() if user.is_operator else Rig.objects.filter(operators_only=False)


def get_rig(user: User, rig_id: int) -> Rig:
    return get_object_or_404(visible_rigs(user), pk=rig_id)


def require_ready(rig: Rig) -> None:
    if obstacle := rig.obstacle:
        raise Unavailable(obstacle)
