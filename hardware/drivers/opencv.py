"""Webcams, through OpenCV. They give 8 bits and are seldom linear: for teaching, not for measuring."""

import math
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from pydantic import NonNegativeInt, PositiveInt, validate_call

from hardware.errors import DeviceError, RigFileError
from hardware.messages import Window
from hardware.rigfile import RigFile

# Each back end with its value for "manual exposure".
_BACKENDS = {"v4l2": (cv2.CAP_V4L2, 1), "dshow": (cv2.CAP_DSHOW, 0), "file": (cv2.CAP_FFMPEG, None)}


class OpenCvCamera:
    bit_depth = 8

    @validate_call
    def __init__(
        self,
        rig: RigFile,
        backend: Literal["v4l2", "dshow", "file"],
        source: NonNegativeInt | Path = 0,
        size: tuple[PositiveInt, PositiveInt] | None = None,
        buffered_frames: NonNegativeInt = 4,
    ) -> None:
        """With equal limits in `exposure_ms`, the exposure is left as it is."""
        low_ms, high_ms = rig.camera.exposure_ms
        self._fixed_ms = low_ms if low_ms == high_ms else None
        if backend == "file" and not self._fixed_ms:
            raise RigFileError("[camera] A video file has one exposure: give exposure_ms two equal limits.")
        self._backend, self._buffered_frames = backend, buffered_frames
        api, manual = _BACKENDS[backend]
        self._source = str(source.resolve()) if isinstance(source, Path) else source
        self._capture = cv2.VideoCapture(self._source, api)
        try:
            if size:
                self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
                self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
            is_manual = manual is None or self._capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, manual)
            self.height, self.width = self._next().shape
            if not is_manual and not self._fixed_ms:
                raise DeviceError("The camera chooses its own exposure. Give exposure_ms two equal limits.")
            if size and size != (self.width, self.height):
                raise DeviceError(
                    f"The camera gives {self.width} × {self.height} pixels, and not the size that [camera] "
                    "asks for."
                )
        except BaseException:
            self.disconnect()
            raise

    def set_exposure(self, exposure_ms: float) -> float:
        if self._fixed_ms:
            return self._fixed_ms
        # DirectShow counts in powers of two of a second, Video4Linux in tenths of a millisecond.
        in_powers = self._backend == "dshow"
        asked = round(math.log2(exposure_ms / 1e3)) if in_powers else max(1, round(exposure_ms * 10))
        if not self._capture.set(cv2.CAP_PROP_EXPOSURE, asked):
            raise DeviceError("The camera does not take that exposure. Narrow exposure_ms in the rig file.")
        taken = self._capture.get(cv2.CAP_PROP_EXPOSURE)
        # OpenCV answers -1 when it cannot read a property, which DirectShow would have mean half a second.
        if taken == -1 != asked:
            raise DeviceError("The camera does not say which exposure it took.")
        return 2**taken * 1e3 if in_powers else taken / 10

    def flush(self) -> None:
        for _ in range(self._buffered_frames + 1):  # and the one being exposed
            self._next()

    def read(self, window: Window) -> np.ndarray:
        return self._next()[window.slices].astype(np.uint16)

    def disconnect(self) -> None:
        self._capture.release()

    def _next(self) -> np.ndarray:
        got, frame = self._capture.read()
        if not got and self._backend == "file":
            self._capture.open(self._source, cv2.CAP_FFMPEG)  # not every format can seek
            got, frame = self._capture.read()
        if not got:
            raise DeviceError(
                "The camera gives no picture. Check `source`, and that no other program has it."
            )
        # The brightest colour, since a laser saturates one channel long before a grey mix would show it.
        return frame.max(axis=2) if frame.ndim == 3 else frame  # DirectShow gives a grey camera one channel
