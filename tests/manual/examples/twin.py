from hologen import Optics
from tests.support.manual.twins import save_plain_twin


def prepare(reader):
    save_plain_twin(reader.folder / "twin.safetensors", Optics(width=128, height=128, focal_length_mm=20))


def check(reader):
    assert len(reader.names["powers"]) == 2
