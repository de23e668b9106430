import io
import struct

import numpy as np
import pytest
from scipy.io import savemat

from hologen.errors import InputError
from hologen.files import parse_target
from tests.support.spot_lists import THREE_SPOTS, rows_of

ROWS = np.array(THREE_SPOTS)
VECTORS = {"X": ROWS[:, 0], "y_um": ROWS[:, 1:2], "z_mm": ROWS[:, 2] / 1000, "power": ROWS[:, 3]}
RECORDS = np.array(THREE_SPOTS, [(name, float) for name in ("x", "y", "z", "power")])


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue(), "spots.npy"


def mat(variables, **options):
    file = io.BytesIO()
    savemat(file, variables, **options)
    return file.getvalue(), "spots.mat"


READABLE = {
    "matrix": npy(ROWS),
    "big-endian columns": npy(np.asfortranarray(ROWS, ">f4")),
    "records": npy(RECORDS),
    "matrix among others": mat({"traps": ROWS, "wavelength": 532, "note": "Tuesday"}, do_compression=True),
    "version 4": mat({"traps": ROWS}, format="4"),
    "vectors": mat(VECTORS),
    "struct of vectors": mat({"spots": VECTORS | {"note": "Tuesday"}}),
    "struct array": mat({"spots": RECORDS}),
}
REFUSED = {
    "10 columns without names": npy(np.ones((3, 10))),
    "one spot a row": npy(np.ones((2, 3, 4))),
    "no spots": npy(np.ones((0, 3))),
    'Row 2, column "y": nan': npy([[1, 2, 3], [4, np.nan, 6]]),
    "real numbers": npy(ROWS + 1j),
    "Python objects": npy(np.array([{"x": 1}])),
    "cut short": (npy(np.ones((1000, 3)))[0][:200], "spots.npy"),
    "100,000 spots": npy(np.ones((100_001, 3), np.int8)),
    "Each of a, b may be the spots": mat({"a": ROWS, "b": ROWS}),
    "2 values for 3 spots": mat({"x": [1, 2, 3], "y": [1, 2], "z": 0}),
    "no matrix of spots": mat({"note": "Tuesday"}),
    "-v7": (b"MATLAB 7.3 MAT-file" + bytes(200), "spots.mat"),
    "cannot be read as a MATLAB file": (mat(VECTORS)[0][:150], "spots.mat"),
}


@pytest.mark.parametrize("kind", READABLE)
def test_numpy_and_matlab_files_give_their_spots(kind):
    assert rows_of(parse_target(*READABLE[kind])) == THREE_SPOTS


def test_one_depth_serves_every_spot():
    assert rows_of(parse_target(*mat({"x": [1, 2], "y": [3, 4], "z": 5}))) == [(1, 3, 5, 1), (2, 4, 5, 1)]


@pytest.mark.parametrize("message", REFUSED)
def test_an_array_that_is_no_spot_list_is_refused_with_the_reason(message):
    with pytest.raises(InputError, match=message):
        parse_target(*REFUSED[message])


def test_a_matlab_file_that_crashes_scipy_is_refused():
    data, name = mat({"a": ROWS})
    doubles = struct.pack("=II", 9, ROWS.nbytes)  # The tag of the matrix's data: its type and size.
    with pytest.raises(InputError, match="MATLAB file"):
        parse_target(data.replace(doubles, struct.pack("=II", 200, ROWS.nbytes)), name)
