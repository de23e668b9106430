import cv2
import numpy as np

from tests.support.phases import grating


def prepare(reader):
    reader.sign_in()
    reader.names.update(phase=grating(9) * np.pi / 128, make_phase=lambda seed: grating(9 + seed))
    reader.names["model"] = lambda phases: phases.mean()
    reader.write("phase.png", cv2.imencode(".png", grating(9))[1].tobytes())
    reader.instead("range(1000)", "range(2)")


def check(reader):
    assert np.array_equal(reader.names["levels"], grating(9))
    assert np.array_equal(reader.names["data"].phases, [grating(9), grating(10)])
    assert reader.names["loss"] > 0
