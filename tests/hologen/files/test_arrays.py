import io
import struct

import numpy as np
import pytest
from scipy.io import savemat

from hologen.errors import InputError
from hologen.files import Column, explain_target, explain_upload, parse_target
from hologen.files.isolated import read_isolated
from hologen.files.matlab import read_variables
from tests.support.files.spot_lists import DATA, THREE_SPOTS, rows_of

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
    "10 columns without names": npy(np.ones((5, 10))),
    "one spot in each row": npy(np.ones((2, 3, 4))),
    "no spots": npy(np.ones((0, 3))),
    'Row 2, column "y": nan': npy([[1, 2, 3], [4, np.nan, 6]]),
    "real numbers": npy(ROWS + 1j),
    "Python objects": npy(np.array([{"x": 1}])),
    "cut short": (npy(np.ones((1000, 3)))[0][:200], "spots.npy"),
    "100,000 spots": npy(np.ones((100_001, 3), np.int8)),
    "Each of a, b could be the list of spots": mat({"a": ROWS, "b": ROWS}),
    "2 values for 3 spots": mat({"x": [1, 2, 3], "y": [1, 2], "z": 0}),
    "no matrix of spots": mat({"note": "Tuesday"}),
    "cannot be read as an HDF5": (b"MATLAB 7.3 MAT-file" + bytes(200), "spots.mat"),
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


def test_powers_beside_a_matrix_of_positions_are_used():
    reading = explain_target(DATA / "other-spots/spots-xyz-and-power.mat")
    assert reading.value.spots.power.tolist() == [1, 0.5, 0.25, 1, 1]
    assert reading.columns[-1] == Column("power", "power")


def test_three_rows_named_xyz_hold_one_spot_a_column():
    reading = explain_target(DATA / "other-spots/spots-3xN.mat")
    spots = [(-200, 50, 1000, 1), (-100, -50, 1000, 1), (100, -50, 2000, 1), (200, 50, 2000, 1)]
    assert rows_of(reading.value) == spots
    assert "one spot in each column" in reading.notes[0]


def test_a_matrix_that_could_be_meant_either_way_says_how_it_was_read():
    assert "3 × 4 matrix is read as one spot in each row" in explain_upload(*npy(ROWS)).notes[0]


def test_three_long_rows_hold_one_spot_a_column():
    wide = np.array([np.arange(20), np.full(20, 7), np.zeros(20)])
    assert rows_of(parse_target(*npy(wide))) == [(x, 7, 0, 1) for x in range(20)]


def test_a_variable_that_is_not_used_is_named():
    reading = read_variables({"traps": ROWS, "intensity": np.ones((9, 9)), "frames": np.ones((9, 9, 2))})
    assert reading.columns[-2:] == [Column("intensity", None), Column("frames", None)]


def test_powers_both_in_a_matrix_and_beside_it_are_refused():
    with pytest.raises(InputError, match="both give power"):
        read_variables({"traps": ROWS, "power": np.ones((3, 1))})


def test_a_fault_of_the_reader_itself_is_not_blamed_on_the_file():
    with pytest.raises(RuntimeError, match="invalid literal for int"):
        read_isolated(int, b"one", "MATLAB file")
