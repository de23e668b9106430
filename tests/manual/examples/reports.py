import numpy as np
import pytest

from hologen.analysis.figures import Light


def check(reader):
    assert reader.names["png"].startswith(b"\x89PNG")
    assert reader.names["dimmest"].of(Light(np.array([1.0, 3.0]))) == pytest.approx(0.5)
