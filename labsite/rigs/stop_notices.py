"""Telling the operators of an emergency stop.

Raising a stop only marks the rig's row, and the lab's tick does the telling. So nothing here can delay or
undo a stop, and no crash loses the notice.
"""

from django.db import transaction

from labsite.accounts.notifications import tell_operators
from labsite.core.failures import isolated
from labsite.rigs.models import Rig

CONSEQUENCE = "The rig takes no commands until an operator has checked the bench and cleared the stop."


def tell_of_stops() -> None:
    untold = Rig.objects.filter(stop_untold=True)
    for rig in untold.select_related("stopped_by").defer("description"):
        with isolated("Telling of an emergency stop"), transaction.atomic():
            if untold.filter(pk=rig.pk, emergency_stop=rig.emergency_stop).update(stop_untold=False):
                who = ("by ", rig.stopped_by) if rig.stopped_by else ("at the rig PC",)
                when = (" on ", rig.stopped_at) if rig.stopped_at else ()
                body = ("The emergency stop was pressed ", *who, *when, f". {CONSEQUENCE}")
                tell_operators(f"Emergency stop on {rig.label}", body, rig.get_absolute_url())
