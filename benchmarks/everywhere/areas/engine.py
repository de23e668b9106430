"""hologen, in Python and as a command. Usually 100 spots in five planes."""

import hologen
from benchmarks.everywhere.features import HELP_S, JOB, Feature, command


def solving(method):
    def act(world):
        hologen.solve(world.target, hologen.Optics(), method=method)

    return Feature("python", f"hologen.solve(method={method!r})", act, JOB, needs="time")


FEATURES = [
    Feature("python", "hologen.read_target()", lambda world: hologen.read_target(world.target_path)),
    *map(solving, ("network", "wgs", "superposition")),
    command("hologen --help", HELP_S),
    command("hologen convert {target_path} -o {new}.json"),
    command("hologen solve {target_path} -o {new}.png"),
]
