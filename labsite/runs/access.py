"""Who may see a run. Pages, the API and sockets all ask here."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.models import User
from labsite.runs.models import Run


def visible_runs(user: User) -> QuerySet[Run]:
    """A run is private to its owner. Calibrations belong to the rig, so all operators see them."""
    calibrations = Q(design_version=None) if user.is_operator else Q()
    return Run.objects.filter(Q(owner=user) | calibrations)


def get_run(user: User, run_id: int) -> Run:
    return get_object_or_404(visible_runs(user), pk=run_id)
