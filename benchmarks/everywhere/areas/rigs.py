"""Usually 4 rigs."""

from benchmarks.everywhere.features import command
from benchmarks.everywhere.timing import HELP_S
from benchmarks.everywhere.world import copies


def grow(world):
    others = ({"name": f"Bench {number}", "embedded": False} for number in range(4 * world.scale - 1))
    world.rigs = [world.rig, *copies(world.rig, ({**fields, "token_digest": ""} for fields in others))]


FEATURES = [command("hololab-rig --help", HELP_S)]
