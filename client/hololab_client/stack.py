from dataclasses import dataclass
from typing import Any, Self
from xml.etree import ElementTree

import numpy as np
import tifffile


@dataclass(frozen=True)
class Stack:
    """Raw camera frames, in the order of their depths and as the camera is mounted."""

    images: np.ndarray  # (planes, rows, columns) of uint16, or of float32 if frames were averaged
    z_um: np.ndarray  # (planes,) depths in the design
    exposure_ms: np.ndarray  # (planes,)
    pixel_um: float  # a camera pixel, as large as it appears among the spots
    simulated: bool

    @classmethod
    def read(cls, file: Any, simulated: bool) -> Self:
        """From the OME-TIFF that the lab writes."""
        with tifffile.TiffFile(file) as tiff:
            images, description = tiff.asarray(), tiff.ome_metadata or ""
        (pixels,) = ElementTree.fromstring(description).iterfind(".//{*}Pixels")
        planes = pixels.findall("{*}Plane")
        return cls(
            images.reshape(len(planes), *images.shape[-2:]),
            np.array([float(plane.attrib["PositionZ"]) for plane in planes]),
            np.array([float(plane.attrib["ExposureTime"]) for plane in planes]),
            float(pixels.attrib["PhysicalSizeX"]),
            simulated,
        )
