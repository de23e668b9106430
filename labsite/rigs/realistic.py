"""The simulated rig with the faults of a real one. The lab runs its worker while it is switched on."""

from django.db import transaction

from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.rigs.control import change, free_name
from labsite.rigs.models import Rig
from labsite.rigs.retiring import bring_back

NAME = "Realistic bench"


@transaction.atomic
def start(user: User) -> Rig:
    require_operator(user, "start the realistic bench")
    defaults = {"name": free_name(NAME), "embedded": True, "simulated": True, "operators_only": False}
    rig = Rig.objects.get_or_create(realistic=True, defaults=defaults)[0]
    bring_back(user, rig)
    change(rig, switched_off=False)
    audit.record(user, "started", rig)
    return rig


def stop(user: User) -> list[str]:
    """Return what stopping it brings about. Its runs and calibrations are kept."""
    require_operator(user, "stop the realistic bench")
    rig = Rig.objects.filter(realistic=True, switched_off=False).first()
    if rig is None:
        return []
    change(rig, switched_off=True, console_until=None)
    audit.record(user, "stopped", rig)
    unfinished = rig.runs.filter(finished_at=None).select_related("owner").order_by("pk")
    return [f"{run} of {run.owner} fails if it still needs the rig." for run in unfinished]
