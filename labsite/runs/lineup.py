"""A rig's queue as one person may see it. The page and the API both show this."""

from dataclasses import dataclass

from django.db.models import F

from labsite.accounts.models import User
from labsite.rigs.models import Rig
from labsite.runs.access import visible_runs
from labsite.runs.forecast import Place, forecast
from labsite.runs.models import Right
from labsite.runs.shares import RANK


@dataclass(frozen=True)
class Entry:
    """Of a run that they may not see, an operator learns the owner and the place, and others nothing."""

    place: Place
    owner: str
    team: str | None
    id: int | None = None
    name: str | None = None
    may_manage: bool = False
    # The person's own runs before this one, as they ordered them.
    first: int | None = None
    previous: int | None = None


def lineup(user: User, rig: Rig) -> tuple[list[Entry], int]:
    """The entries in order, and how many runs wait in all."""
    places = forecast(rig)
    runs = rig.runs.filter(finished_at=None)
    seen, managed = (
        set(visible_runs(user, right).filter(pk__in=runs).values_list("pk", flat=True))
        for right in (Right.SEE, Right.MANAGE)
    )
    named = runs.annotate(team=F("group__name"), name=F("design_version__design__name"))
    entries, own = [], list[int]()
    for run in named.select_related("owner").only("rig", "owner", "procedure", "started_at").order_by(RANK):
        if (place := places.get(run.pk)) is None:
            continue
        if run.pk in seen:
            movable = run.owner_id == user.pk and not run.started_at
            before = (own[0], own[-1]) if movable and own else ()
            name = run.name or f"Calibration: {run.procedure}"
            entries.append(Entry(place, str(run.owner), run.team, run.pk, name, run.pk in managed, *before))
            own += [run.pk] if movable else []
        elif user.is_operator:
            entries.append(Entry(place, str(run.owner), run.team))
    return sorted(entries, key=lambda entry: entry.place.place), len(places)
