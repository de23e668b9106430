"""Which runs have a report page, and who may see a sweep."""

from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.models import User
from labsite.reports.models import Sweep
from labsite.runs.access import visible_runs
from labsite.runs.models import Round, Run


def design_runs(user: User) -> QuerySet[Run]:
    """Newest first. Calibrations have pages of their own."""
    runs = visible_runs(user).exclude(design_version=None)
    runs = runs.select_related("rig", "design_version__design", "sweep_point")
    runs = runs.prefetch_related(Prefetch("rounds", Round.objects.only("run", "hologram")))
    return runs.defer("design_version__target_json", "result").order_by("-pk")


def get_design_run(user: User, run_id: int) -> Run:
    return get_object_or_404(design_runs(user), pk=run_id)


def get_sweep(user: User, sweep_id: int) -> Sweep:
    return get_object_or_404(Sweep, owner=user, pk=sweep_id)
