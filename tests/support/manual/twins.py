import numpy as np

from hologen.propagation.twin.model import Twin
from hologen.propagation.twin.storage import TwinFile


def save_plain_twin(path, optics):
    """A twin's file, for a page that has the reader download one."""
    shape = (optics.height, optics.width)
    file = TwinFile.first_guess(
        optics,
        (40, 30),
        (300, 300),
        amplitude=np.ones(shape),
        wavefront_rad=np.zeros(shape),
        response_rad=2 * np.pi * np.arange(256) / 256,
        affine=np.eye(2, 3)[None],
        focus=np.array([0.0, 1.0]),
    )
    Twin(file).save(path)
