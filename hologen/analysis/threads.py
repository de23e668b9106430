"""Planes are independent, and numpy, scipy and OpenCV release the interpreter while they work on one."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import cv2

Made = TypeVar("Made")
# Each holds several copies of a plane.
_MOST_THREADS = 4


def each(make: Callable[..., Made], *arguments: Iterable[Any]) -> list[Made]:
    """`map`, on as many threads as OpenCV finds this process may use."""
    with ThreadPoolExecutor(min(cv2.getNumThreads(), _MOST_THREADS)) as pool:
        return list(pool.map(make, *arguments))
