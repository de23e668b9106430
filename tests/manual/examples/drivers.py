import sys
import tomllib
from types import SimpleNamespace

from hardware.devices import Shutter
from hardware.rigfile import ShutterTable, SlmTable


class Relay:
    """The far end of the example's serial line."""

    state = b"0"

    def __init__(self, port, timeout):
        pass

    def write(self, command):
        self.state = self.state if command == b"?" else command

    def read(self, count):
        return self.state


def table(model, name):
    return lambda path: model.model_validate(tomllib.loads(path.read_text("utf-8"))[name])


def prepare(reader):
    reader.fixture("monkeypatch").setitem(sys.modules, "serial", SimpleNamespace(Serial=Relay))
    reader.reads("[slm]", table(SlmTable, "slm"))
    reader.reads("[shutter]", table(ShutterTable, "shutter"))


def check(reader):
    shutter = reader.names["RelayShutter"](None, port="COM4")
    assert isinstance(shutter, Shutter)
    assert not shutter.is_open()
    shutter.set_open(True)
    assert shutter.is_open()
