"""MATLAB's .mat files, as spots or as planes."""

import io
import struct
import zlib
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from hologen.errors import InputError
from hologen.files import columns as naming
from hologen.files.arrays import matrix_vectors, named_rows
from hologen.files.disk import MAX_FILE_BYTES, in_words
from hologen.files.hdf5.reader import hdf5_arrays
from hologen.files.isolated import read_isolated
from hologen.files.readings import MOST_COLUMNS_LISTED, Column, Reading

_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15

_Variables = Mapping[str, np.ndarray]


def mat_reading(data: bytes) -> Reading[np.ndarray]:
    """Return (K, 5) rows of spots, or (planes, rows, columns) of intensities."""
    return read_isolated(
        _read_hdf5 if data.startswith(b"MATLAB 7.3") else _load_and_read, data, "MATLAB file"
    )


def _read_hdf5(data: bytes) -> Reading[np.ndarray]:
    """Version 7.3 keeps each array transposed, and a struct as a group. Text is stored as numbers."""
    arrays = hdf5_arrays(
        data, lambda _, attrs: attrs.get("MATLAB_class") != b"char" and "MATLAB_empty" not in attrs
    )
    variables, structs = {}, defaultdict[str, dict[str, np.ndarray]](dict)
    for path, array in arrays.items():
        name, _, field = path.partition("/")
        value = np.array([None]) if array is None else array.T
        if field:
            structs[name][field] = value
        else:
            variables[name] = value
    for name, fields in structs.items():
        variables[name] = np.array([tuple(fields.values())], [(field, object) for field in fields])
    return read_variables({name[:40]: value for name, value in variables.items()})


def _load_and_read(data: bytes) -> Reading[np.ndarray]:
    from scipy.io import loadmat

    try:
        if _unpacked_bytes(data) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than {in_words(MAX_FILE_BYTES)}")
        loaded = loadmat(io.BytesIO(data))
    except MemoryError:
        raise
    except Exception as error:  # scipy has no one error for a damaged file
        raise InputError(f"This cannot be read as a MATLAB file: {str(error)[:200]}.") from error
    return read_variables(
        {name[:40]: v for name, v in loaded.items() if isinstance(v, np.ndarray) and name[:2] != "__"}
    )


def read_variables(variables: _Variables) -> Reading[np.ndarray]:
    """Read vectors named as a table's columns, loose or in one struct, or else the one matrix or stack."""
    if naming.names_axes(list(variables)) >= 2:
        return named_rows(variables)
    structs = [name for name, v in variables.items() if naming.names_axes(v.dtype.names or ()) >= 2]
    numeric = {name: v for name, v in variables.items() if v.dtype.kind in "biuf" and v.size >= 3}
    stacks = [name for name, v in numeric.items() if v.ndim == 3]
    vectors = [name for name, v in numeric.items() if v.size == max(v.shape) and naming.meaning(name)]
    matrices = [name for name, v in numeric.items() if v.ndim == 2 and name not in vectors]
    lists = [name for name in matrices if numeric[name].shape[1] in (3, 4)]
    several = [name for name in lists if len(numeric[name]) > 1]
    found = structs or several or stacks or lists or matrices
    if not found:
        raise InputError(
            "It holds no matrix of spots, and no vectors x, y and z. If your spots are in a MATLAB "
            "table, save it with writetable."
        )
    if len(found) > 1:
        raise InputError(f"Each of {', '.join(found[:5])} could be the list of spots. Save only one of them.")
    (name,) = found
    others = {other: value for other, value in variables.items() if other != name}
    if stacks == found:
        planes = Column(name, "planes, which its third index counts")
        return Reading(np.moveaxis(variables[name], 2, 0), [planes, *_left_out(others)])
    inside, notes = (_fields(variables[name]), []) if structs else matrix_vectors(variables[name], name)
    # Powers and charges may lie beside the positions, one for each spot.
    beside = {n: v for n, v in others.items() if 1 < v.size == max(v.shape) and naming.meaning(n)}
    if twice := [other for other in beside if naming.meaning(other) in map(naming.meaning, inside)]:
        raise InputError(
            f"{name} and {twice[0]} both give {naming.meaning(twice[0])}. Save only one of them."
        )
    spots = named_rows(inside | beside)
    parts = [Column(f"{name}: {each.heading}", each.used_as) for each in spots.columns[: len(inside)]]
    unused = _left_out({n: v for n, v in others.items() if n not in beside})
    return Reading(spots.value, [*parts, *spots.columns[len(inside) :], *unused], [*notes, *spots.notes])


def _left_out(variables: _Variables) -> list[Column]:
    return [Column(name, None) for name in list(variables)[:MOST_COLUMNS_LISTED]]


def _fields(array: np.ndarray) -> dict[str, np.ndarray]:
    """spots.x is a vector, and spots(k).x a number. A field of anything else holds no real numbers."""
    fields = {}
    for name in array.dtype.names or ():
        items = [np.ravel(item) for item in array[name].flat]
        is_real = bool(items) and all(item.dtype.kind in "iuf" for item in items)
        fields[name] = np.concatenate(items) if is_real else np.array([None])
    return fields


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
