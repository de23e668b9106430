from hologen import Optics


def prepare(reader):
    reader.names["optics"] = Optics(width=256, height=256, focal_length_mm=12)
    reader.instead("two_photon=True))", "two_photon=True), optics)")


def check(reader):
    assert len(reader.names["hologram"].disc_powers) == 3
