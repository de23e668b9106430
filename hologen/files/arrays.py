"""NumPy's .npy and MATLAB's .mat files, and spot lists in them."""

import io
import math
import struct
import zlib
from collections.abc import Mapping

import numpy as np

from hologen.errors import InputError
from hologen.files import columns as naming
from hologen.files.disk import MAX_FILE_BYTES, MAX_FILE_MB

_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15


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


def npy_rows(data: bytes) -> np.ndarray:
    array = parse_npy(data)
    if array.dtype.names:
        return _named_rows({name: array[name] for name in array.dtype.names})
    return _matrix_rows(array)


def mat_rows(data: bytes) -> np.ndarray:
    """Read vectors named as a table's columns, loose or in one struct, or else the one matrix."""
    variables = _parse_mat(data)
    if naming.names_axes(list(variables)) >= 2:
        return _named_rows(variables)
    structs = {n: v for n, v in variables.items() if naming.names_axes(v.dtype.names or ()) >= 2}
    matrices = {n: v for n, v in variables.items() if v.dtype.kind in "iuf" and v.size >= 3}
    found = structs or {n: v for n, v in matrices.items() if v.shape[-1] in (3, 4)} or matrices
    if not found:
        raise InputError(
            "It holds no matrix of spots, and no vectors x, y and z. Save a table with writetable."
        )
    if len(found) > 1:
        raise InputError(f"Each of {', '.join(list(found)[:5])} may be the spots. Save only one of them.")
    (array,) = found.values()
    if not structs:
        return _matrix_rows(array)
    # spots.x is a vector, and spots(k).x a number.
    fields = {name: [np.ravel(item) for item in array[name].flat] for name in array.dtype.names or ()}
    columns = naming.find_columns(list(fields))
    return _named_rows({c.label: np.concatenate(list(fields.values())[c.index]) for c in columns.values()})


def _parse_mat(data: bytes) -> dict[str, np.ndarray]:
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("This is a version 7.3 file. Save it with save(..., '-v7').")
    try:
        if _unpacked_bytes(data) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_FILE_MB} MB")
        loaded = loadmat(io.BytesIO(data))
    except Exception as error:  # scipy has no one error for a damaged file
        raise InputError(f"This cannot be read as a MATLAB file: {error}.") from error
    return {name: v for name, v in loaded.items() if isinstance(v, np.ndarray) and not name.startswith("__")}


def _unpacked_bytes(data: bytes) -> int:
    """The size of the compressed variables, counted until it passes the limit."""
    order = {b"IM": "<", b"MI": ">"}.get(data[_MAT_HEADER_BYTES - 2 : _MAT_HEADER_BYTES])
    total, start = 0, _MAT_HEADER_BYTES
    while order and start < len(data) and total <= MAX_FILE_BYTES:
        kind, size = struct.unpack_from(f"{order}II", data, start)
        start += 8 + size
        if kind == _MAT_COMPRESSED:
            total += len(zlib.decompressobj().decompress(data[start - size : start], MAX_FILE_BYTES + 1))
    return total


def _matrix_rows(matrix: np.ndarray) -> np.ndarray:
    matrix = np.atleast_2d(matrix)
    if matrix.ndim != 2:
        raise InputError(f"The array has the shape {matrix.shape}. A spot list has one spot a row.")
    return _named_rows(
        {name: matrix[:, c.index] for name, c in naming.unnamed_columns(matrix.shape[1]).items()}
    )


def _named_rows(vectors: Mapping[str, np.ndarray]) -> np.ndarray:
    columns, arrays = naming.find_columns(list(vectors)), list(vectors.values())
    values = {name: arrays[column.index].ravel() for name, column in columns.items()}
    count = max(map(len, values.values()))
    naming.check_count(count)
    for name, value in values.items():
        if value.dtype.kind not in "iuf":
            raise InputError(f'"{columns[name].label}" does not hold real numbers.')
        if len(value) not in (1, count):
            raise InputError(f'"{columns[name].label}" has {len(value):,} values for {count:,} spots.')
    return naming.to_rows(columns, values, range(1, count + 1))
