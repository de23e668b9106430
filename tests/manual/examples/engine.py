import numpy as np

from hologen import Optics, Target


def prepare(reader):
    reader.names.update(pixels=np.ones((8, 8)), show=[].append)
    sites = [(60, 60, 0), (90, 60, 0), (120, 60, 0)]
    moving = {
        "optics": Optics(width=128, height=128, focal_length_mm=10),
        "first": Target.from_rows(sites),
        "last": Target.from_rows(np.add(sites, (3, 0, 0))),
        "array": Target.from_rows(sites),
        "block": Target.from_rows(sites[:2]),
        "loaded": [True, False, True],
    }
    reader.before("Sequence(first", lambda: reader.names.update(moving))


def check(reader):
    assert list(reader.names["sequence"].kept) == [0, 2]
    light = reader.names["intensity"]
    assert np.unravel_index(light.argmax(), light.shape) == (50, 50)
