"""NumPy's .npy files, and spot lists as arrays."""

import io
import math
import os
import subprocess
import sys
from collections.abc import Mapping

import numpy as np

from hologen.errors import InputError
from hologen.files import columns as naming

MAT_TIME_LIMIT_S = 20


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
        return named_rows({name: array[name] for name in array.dtype.names})
    return matrix_rows(array)


def matrix_rows(matrix: np.ndarray) -> np.ndarray:
    matrix = np.atleast_2d(matrix)
    if matrix.ndim != 2:
        raise InputError(f"The array has the shape {matrix.shape}. A spot list has one spot a row.")
    return named_rows(
        {name: matrix[:, c.index] for name, c in naming.unnamed_columns(matrix.shape[1]).items()}
    )


def named_rows(vectors: Mapping[str, np.ndarray]) -> np.ndarray:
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


def mat_rows(data: bytes) -> np.ndarray:
    """Read a MATLAB file in a process of its own: one changed byte can make SciPy's reader crash or hang."""
    try:
        reader = subprocess.run(
            [sys.executable, "-P", "-m", "hologen.files.matlab"],
            input=data,
            capture_output=True,
            timeout=MAT_TIME_LIMIT_S,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"This MATLAB file could not be read in {MAT_TIME_LIMIT_S} s.") from None
    if reader.returncode:
        raise InputError(reader.stdout.decode() or "This MATLAB file is damaged.")
    return np.frombuffer(reader.stdout).reshape(-1, 5)
