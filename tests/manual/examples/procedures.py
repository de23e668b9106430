import tomllib
from importlib.metadata import EntryPoint
from unittest.mock import patch

from hologen.procedures import registry


def prepare(reader):
    def is_found(path):
        ((group, points),) = tomllib.loads(path.read_text())["project"]["entry-points"].items()
        ((name, place),) = points.items()
        procedure = reader.names[EntryPoint(name, place, group).attr]
        announced = {group: [type("Point", (), {"load": lambda: procedure})]}
        with patch.object(registry, "entry_points", lambda group: announced[group]):
            assert registry.all_procedures.__wrapped__()[name] is procedure

    reader.reads("entry-points", is_found)
