"""Who may do what with weights. Whoever sees a version may download it, run it and fine-tune it."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.directory.groups import teammates
from labsite.accounts.models import User
from labsite.rigs.access import Unavailable
from labsite.weights.models import Weights, WeightsState


def visible_weights(user: User) -> QuerySet[Weights]:
    mine = Weights.objects.filter(Q(owner=user) | Q(owner__in=teammates(user)))
    return mine.exclude(state=WeightsState.DELETED).select_related("owner", "twin__rig").order_by("-pk")


def get_weights(user: User, weights_id: int) -> Weights:
    return get_object_or_404(visible_weights(user), pk=weights_id)


def get_ready(user: User, weights_id: int) -> Weights:
    if (weights := get_weights(user, weights_id)).state != WeightsState.READY:
        why = "failed" if weights.finished else "has not ended yet"
        raise Unavailable(f"The weights “{weights}” cannot be used, because their training {why}.")
    return weights


def get_own(user: User, weights_id: int) -> Weights:
    if (weights := get_weights(user, weights_id)).owner_id != user.pk:
        raise PermissionDenied("Only the owner of these weights can delete them.")
    return weights
