"""Who may see and use a rig. Pages, the API and sockets all ask here."""

from django.db.models import Exists, Q, QuerySet
from django.shortcuts import get_object_or_404

from hologen.errors import InputError
from labsite.accounts.models import Group, User
from labsite.rigs.models import Rig


class Unavailable(InputError):
    """The request is sound, but the rig or the lab cannot take it now."""


def visible_rigs(user: User, *, with_retired: bool = False) -> QuerySet[Rig]:
    """A retired rig is offered nowhere, but its pages still open."""
    if not user.is_active:
        return Rig.objects.none()
    rigs = Rig.objects.all() if with_retired else Rig.objects.filter(retired_at=None)
    if user.is_operator:
        return rigs
    rigs = rigs.filter(operators_only=False)
    in_a_class = Exists(user.groups.filter(kind=Group.Kind.CLASS))
    return rigs if user.may_teach else rigs.filter(Q(practice=False) | in_a_class)


def get_rig(user: User, rig_id: int) -> Rig:
    return get_object_or_404(visible_rigs(user, with_retired=True), pk=rig_id)


def require_in_service(rig: Rig) -> None:
    if rig.retired:
        require_ready(rig)


def require_ready(rig: Rig) -> None:
    if obstacle := rig.obstacle:
        raise Unavailable(obstacle)
