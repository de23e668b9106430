"""NumPy's .npy files, and spot lists or planes as arrays."""

import io
import math
from collections.abc import Mapping

import numpy as np

from hologen.errors import InputError
from hologen.files import columns as naming
from hologen.files.readings import Reading

NPY_SIGNATURE = np.lib.format.MAGIC_PREFIX
# No table of spots without names has more columns than this.
_WIDEST_TABLE = 8


def parse_npy(data: bytes) -> np.ndarray:
    file = io.BytesIO(data)
    try:
        major, _ = np.lib.format.read_magic(file)
        header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        shape, _, dtype = header(file)
        # A header's shape is allocated before any of it is read.
        if dtype.hasobject or math.prod(shape) * max(dtype.itemsize, 1) > len(data):
            raise ValueError("it is cut short, or holds Python objects")
        return np.load(io.BytesIO(data))
    except Exception as error:  # numpy passes on whatever its header's parser raises
        raise InputError(f"This is not a .npy file of plain numbers: {error}.") from error


def npy_reading(data: bytes) -> Reading[np.ndarray]:
    """Return rows of spots, or (planes, rows, columns) of intensities."""
    array = parse_npy(data)
    if array.dtype.names:
        return named_rows({name: array[name] for name in array.dtype.names})
    if array.ndim == 3 and min(array.shape[1:]) > 4:
        return Reading(array, notes=["The array's first index counts the planes."])
    return matrix_rows(array)


def matrix_rows(matrix: np.ndarray) -> Reading[np.ndarray]:
    vectors, notes = matrix_vectors(matrix)
    rows = named_rows(vectors).value
    return naming.reading_of(rows, [""] * len(vectors), naming.unnamed_columns(len(vectors)), notes)


def matrix_vectors(matrix: np.ndarray, name: str = "") -> tuple[dict[str, np.ndarray], list[str]]:
    """x, y, z and optionally power, and a note if the matrix could be meant the other way round."""
    matrix = np.atleast_2d(matrix)
    if matrix.ndim != 2:
        raise InputError(f"The array has the shape {matrix.shape}. A spot list needs one spot in each row.")
    height, width = matrix.shape
    by_column = height == 3 and (width > _WIDEST_TABLE or (width > 3 and name.lower() == "xyz"))
    matrix = matrix.T if by_column else matrix
    vectors = {axis: matrix[:, c.index] for axis, c in naming.unnamed_columns(matrix.shape[1]).items()}
    way = "column" if by_column else "row"
    note = (
        f"The {height} × {width:,} matrix is read as one spot in each {way}. If that is wrong, transpose it."
    )
    return vectors, [note] if height in (3, 4) else []


def named_rows(vectors: Mapping[str, np.ndarray]) -> Reading[np.ndarray]:
    columns, arrays = naming.find_columns(list(vectors)), list(vectors.values())
    # A workspace often holds the SLM's phase, or the beam's diameter, beside the spots.
    for name in naming.EXTRAS.keys() & columns.keys():
        if arrays[columns[name].index].size != max(arrays[columns[axis].index].size for axis in "xy"):
            del columns[name]
    values = {name: arrays[column.index].ravel() for name, column in columns.items()}
    count = max(map(len, values.values()))
    naming.check_count(count)
    for name, value in values.items():
        if value.dtype.kind not in "iuf":
            raise InputError(f'"{columns[name].label}" does not hold real numbers.')
        if len(value) not in (1, count):
            raise InputError(f'"{columns[name].label}" has {len(value):,} values for {count:,} spots.')
    return naming.reading_of(naming.to_rows(columns, values, range(1, count + 1)), list(vectors), columns)
