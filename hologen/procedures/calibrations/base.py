"""What all kinds of calibration share."""

import hashlib
from abc import abstractmethod
from typing import ClassVar

from hologen.procedures.bench import Bench
from hologen.procedures.summary import Summary
from hologen.procedures.value import Value


class Calibration(Value):
    title: ClassVar[str]
    # A change in one of these kinds makes this one wrong, and it is no longer used.
    voided_by: ClassVar[tuple[str, ...]] = ()
    # A change in one of these leaves it usable, but worth measuring again.
    aged_by: ClassVar[tuple[str, ...]] = ()

    kind: str
    uploaded: bool = False
    # Digests of the bench and of the calibrations that were in use when this one was made.
    basis: dict[str, str] = {}

    @abstractmethod
    def summary(self, bench: Bench) -> Summary: ...

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]
