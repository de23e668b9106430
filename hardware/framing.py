"""A model with arrays as one binary message: the length of a JSON header, the header, then the arrays."""

import json
import math
import struct
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

MAX_HEADER_BYTES = 2**20

_HEADER_LENGTH = struct.Struct(">I")
_FAR = 2**28  # past the end of any message, and too small for numpy's sizes to overflow


def _attach(array: np.ndarray, info: SerializationInfo) -> dict[str, Any]:
    chunks: list[bytes] = info.context  # type: ignore[assignment]
    place = {"dtype": array.dtype.name, "shape": array.shape, "offset": sum(map(len, chunks))}
    chunks.append(array.tobytes())
    return place


class _Place(BaseModel):
    dtype: Literal["uint8", "uint16", "float32"]
    shape: tuple[Annotated[int, Field(gt=0, le=_FAR)], ...] = Field(max_length=2)
    offset: int = Field(ge=0, le=_FAR)


def _array_of(dimensions: int, *dtypes: str) -> PlainValidator:
    def validate(value: object, info: ValidationInfo) -> np.ndarray:
        if info.context is not None:
            place = _Place.model_validate(value)
            value = np.frombuffer(info.context, place.dtype, math.prod(place.shape), place.offset)
            value = value.reshape(place.shape)
        if not isinstance(value, np.ndarray) or value.ndim != dimensions or value.dtype.name not in dtypes:
            raise ValueError(f"expected a {dimensions}-D array of {' or '.join(dtypes)}")
        return value

    return PlainValidator(validate)


Levels = Annotated[np.ndarray, _array_of(2, "uint8"), PlainSerializer(_attach)]
Pixels = Annotated[np.ndarray, _array_of(2, "uint16", "float32"), PlainSerializer(_attach)]
Bytes = Annotated[np.ndarray, _array_of(1, "uint8"), PlainSerializer(_attach)]


def pack(model: BaseModel) -> bytes:
    chunks: list[bytes] = []
    header = model.model_dump_json(context=chunks).encode()
    return b"".join([_HEADER_LENGTH.pack(len(header)), header, *chunks])


def unpack(data: bytes) -> tuple[dict[str, Any], memoryview]:
    """Return the header, and the context in which to validate it. Raise `ValueError` if there is none."""
    try:
        (length,) = _HEADER_LENGTH.unpack_from(data)
        if length > MAX_HEADER_BYTES:
            raise ValueError(f"its header is longer than {MAX_HEADER_BYTES:,} bytes")
        end = _HEADER_LENGTH.size + length
        header = json.loads(data[_HEADER_LENGTH.size : end])
    except (struct.error, TypeError, RecursionError) as error:
        raise ValueError(error) from error
    if not isinstance(header, dict):
        raise ValueError("its header is no JSON object")
    return header, memoryview(data)[end:]
