"""The process that reads a .mat file from standard input, and writes its spots' rows or why it cannot."""

import io
import struct
import sys
import zlib

import numpy as np
from scipy.io import loadmat

from hologen.errors import InputError
from hologen.files import columns as naming
from hologen.files.arrays import matrix_rows, named_rows
from hologen.files.disk import MAX_FILE_BYTES, in_words

_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15
_MEMORY_BYTES = 8 * MAX_FILE_BYTES


def _rows(data: bytes) -> np.ndarray:
    """Read vectors named as a table's columns, loose or in one struct, or else the one matrix."""
    variables = _parse_mat(data)
    if naming.names_axes(list(variables)) >= 2:
        return named_rows(variables)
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
        return matrix_rows(array)
    # spots.x is a vector, and spots(k).x a number.
    fields = {name: [np.ravel(item) for item in array[name].flat] for name in array.dtype.names or ()}
    columns = naming.find_columns(list(fields))
    return named_rows({c.label: np.concatenate(list(fields.values())[c.index]) for c in columns.values()})


def _parse_mat(data: bytes) -> dict[str, np.ndarray]:
    if data.startswith(b"MATLAB 7.3"):
        raise InputError("This is a version 7.3 file. Save it with save(..., '-v7').")
    try:
        if _unpacked_bytes(data) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than {in_words(MAX_FILE_BYTES)}")
        loaded = loadmat(io.BytesIO(data))
    except MemoryError:
        raise InputError(f"This MATLAB file needs more than {in_words(_MEMORY_BYTES)} of memory.") from None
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


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        # SciPy fills a cell array of the size that the file declares before it reads a cell.
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    try:
        sys.stdout.buffer.write(_rows(sys.stdin.buffer.read()).tobytes())
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(2)
