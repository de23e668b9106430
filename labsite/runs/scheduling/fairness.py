"""Fair shares. A person, or a team, has one at each rig, and shares take turns: at the solver, at the rig
and at the analysis alike. After a turn, a share stands back for as long as that turn took.
"""

from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import BigIntegerField, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from hologen.errors import InputError
from labsite.rigs.models import Rig
from labsite.runs.models import UNFINISHED, FairShare, Run

Stage = Literal["solve", "rig", "analyse"]
STAGES: tuple[Stage, ...] = ("solve", "rig", "analyse")
# The order that owners give their own runs.
RANK = Coalesce("rank", "id", output_field=BigIntegerField())


def not_started(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(state__in=UNFINISHED, started_at=None)


def share_for(run: Run) -> FairShare:
    """A share with nothing waiting joins at the back of the line, owing nothing and owed nothing."""
    key = f"group {run.group_id}" if run.group_id else f"person {run.owner_id}"
    share = FairShare.objects.get_or_create(rig_id=run.rig_id, key=key)[0]
    if not not_started(share.runs.all()).exists():
        FairShare.objects.filter(pk=share.pk).update(**{f"{stage}_due": timezone.now() for stage in STAGES})
    return share


def due(stage: Stage) -> Coalesce:
    return Coalesce(f"fair_share__{stage}_due", "created_at")


def due_after(began: datetime, ended: datetime) -> datetime:
    return ended + (ended - began)


def charge(run: Run, stage: Stage, began: datetime) -> None:
    if run.fair_share_id:
        FairShare.objects.filter(pk=run.fair_share_id).update(
            **{f"{stage}_due": due_after(began, timezone.now())}
        )


@transaction.atomic
def reorder(run: Run, before: Run | None) -> None:
    """Put the run before another of its owner's on the same rig, or last. Other shares keep their turns."""
    Rig.objects.select_for_update(no_key=True).get(pk=run.rig_id)
    waiting = not_started(Run.objects.filter(rig=run.rig_id, owner=run.owner_id))
    ranks = dict(waiting.order_by(RANK).values_list("pk", RANK))
    if run.pk not in ranks:
        raise InputError(f"{run} has started or ended, so it cannot be moved.")
    order = [pk for pk in ranks if pk != run.pk]
    if before and before.pk not in order:
        raise InputError(f"{before} is not another of your runs that wait for the same rig.")
    order.insert(order.index(before.pk) if before else len(order), run.pk)
    moved = [
        Run(pk=pk, rank=rank) for pk, rank in zip(order, ranks.values(), strict=True) if ranks[pk] != rank
    ]
    Run.objects.bulk_update(moved, ["rank"])
