"""A run's planes as one OME-TIFF, whose scale Bio-Formats reads."""

import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import tifffile

from hologen.procedures import Bench
from labsite.core.downloads import in_turns
from labsite.core.storage import CHUNK_BYTES, check
from labsite.reports import facts
from labsite.rigs.access import Unavailable
from labsite.runs.models import Run
from labsite.runs.rounds import frame_title, read_frame


def ome_tiff(run: Run) -> Iterator[bytes]:
    """The last round's raw frames in the order of their depths, with the camera's pixel among the spots."""
    last, target = run.rounds.last(), run.target
    if not target and len(run.phases) > 1:
        raise Unavailable(f"{run} is a batch of {len(run.phases):,} phases. Download it as a data set.")
    frames = (
        list(last.frames.all() if run.phases and not target else last.frames.exclude(plane=None))
        if last
        else []
    )
    if not (run.finished and last and frames):
        raise Unavailable(f"{run} has no stack, because it is unfinished or has captured no plane.")
    for frame in frames:
        check(frame.sha256, frame_title(frame))
    asked_um = [plane.z_um for plane in target.planes] if target else run.parameters.get("z_um") or [0]
    depths_um = {frame: asked_um[frame.index if frame.plane is None else frame.plane] for frame in frames}
    frames.sort(key=depths_um.__getitem__)
    metadata = _metadata(run, sorted(depths_um.values()), [frame.readback["exposure_ms"] for frame in frames])

    def pieces() -> Iterator[bytes]:
        first = read_frame(frames[0], last.captures[frames[0].index]).pixels
        planes = (read_frame(frame, last.captures[frame.index]).pixels for frame in frames)
        per_cm = 1e4 / metadata["PhysicalSizeX"]
        # A TIFF's index points backwards and forwards, so it needs a file that can seek.
        with tempfile.NamedTemporaryFile() as file:
            with tifffile.TiffWriter(file, ome=True, bigtiff=first.nbytes * len(frames) > 2**31) as writer:
                writer.write(
                    (plane.astype(first.dtype, copy=False) for plane in planes),
                    shape=(len(frames), *first.shape),
                    dtype=first.dtype,
                    photometric="minisblack",
                    resolution=(per_cm, per_cm),
                    resolutionunit="CENTIMETER",
                    metadata=metadata,
                )
            file.seek(0)
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    return in_turns(pieces())


def _metadata(run: Run, depths_um: list[float], exposures_ms: list[float]) -> dict[str, Any]:
    pixel_um, count, steps_um = Bench.model_validate(run.bench).pixel_um, len(depths_um), np.diff(depths_um)
    metadata = {
        "axes": "ZYX",
        # XML has no way to write a control character.
        "Name": "".join(filter(str.isprintable, facts.name_of(run))),
        "Description": f"{facts.captured_label(run)}, raw. PositionZ is each plane's depth in the design.",
        "PhysicalSizeX": pixel_um,
        "PhysicalSizeY": pixel_um,
        "Plane": {
            "PositionZ": depths_um,
            "PositionZUnit": ["µm"] * count,
            "ExposureTime": exposures_ms,
            "ExposureTimeUnit": ["ms"] * count,
        },
    }
    # One step for unevenly spaced planes would be a wrong scale.
    if count > 1 and steps_um[0] > 0 and np.allclose(steps_um, steps_um[0], rtol=1e-4):
        metadata["PhysicalSizeZ"] = float(steps_um.mean())
    return metadata
