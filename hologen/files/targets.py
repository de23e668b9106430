"""Targets from files of any supported kind."""

from pathlib import Path

from hologen.errors import checked
from hologen.target import Target


def read_target(path: str | Path) -> Target:
    return parse_target(Path(path).read_bytes(), Path(path).name)


def parse_target(data: bytes, filename: str) -> Target:
    return checked(Target, data)
