"""The simulated rig of the courses. Nobody can book it, so homework can always run."""

from labsite.rigs.control import free_name
from labsite.rigs.models import Rig


def practice_rig() -> Rig:
    """Made when first asked for. The lab then starts its worker, and it connects calibrated."""
    defaults = {"name": lambda: free_name("Practice bench"), "simulated": True, "operators_only": False}
    return Rig.objects.get_or_create(practice=True, defaults=defaults)[0]
