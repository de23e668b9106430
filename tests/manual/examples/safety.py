from hardware.rigfile import SMALL
from hardware.safety.state import State


def prepare(reader):
    reader.write("rig.toml", SMALL)


def check(reader):
    assert State(reader.folder / "rig.state").emergency_stop.read()
