import numpy as np
import pytest

from tests.support.lab import TARGET_FILE


def prepare(reader):
    reader.sign_in()
    reader.write("tweezers.json", TARGET_FILE)
    reader.names["measure_light_shifts"] = lambda: [1.1, 1, 1, 1, 1]
    reader.instead('"tweezers.json")', '"tweezers.json", method="wgs")')
    reader.instead("target=target", 'target=target, method="wgs"')
    reader.instead("range(3)", "range(1)")
    reader.instead('"rounds": 3', '"rounds": 1')


def check(reader):
    given = np.array([9.1, 10.4, 10])
    assert float(reader.printed) == pytest.approx(100 * given.std() / given.mean(), rel=1e-3)
