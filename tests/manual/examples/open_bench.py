import numpy as np

from tests.support.lab import TARGET_FILE


def prepare(reader):
    reader.sign_in()
    reader.write("near.json", TARGET_FILE)
    reader.write("far.json", TARGET_FILE)
    reader.names.update(np=np, levels=np.zeros((128, 128), np.uint8), improve=lambda levels, frame: levels)
    reader.instead("range(100)", "range(3)")
    reader.instead("2, 21)", "2, 3)")


def check(reader):
    assert len(reader.names["data"].frames) == 3
    assert len(reader.names["frames"]) == 2 * 3
