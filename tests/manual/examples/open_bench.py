import numpy as np

from tests.support.lab import TARGET_FILE


def prepare(reader):
    reader.sign_in()
    reader.write("near.json", TARGET_FILE)
    reader.write("far.json", TARGET_FILE)
    reader.instead("2, 21)", "2, 3)")


def check(reader):
    data, row, column = (reader.names[name] for name in ("data", "row", "column"))
    assert np.array_equal(data.phases[data.frames[:, row, column].argmax()], reader.names["best"])
    assert len(reader.names["frames"]) == 2 * 3
