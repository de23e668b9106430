"""A run's frames, each with its phase and its read-backs, as arrays that are made while they are sent."""

import io
import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from django.http import Http404

from hologen.analysis.display.pooling import coloured_png
from hologen.procedures import Bench
from hologen.procedures.bench.measuring import develop, zero_order_mask
from hologen.procedures.procedure import TRIAL
from labsite.core.downloads import Download, download, in_turns
from labsite.rigs.access import Unavailable
from labsite.runs import rounds
from labsite.runs.files import saved_as
from labsite.runs.models import Frame, Round, Run, State

NPY = "application/octet-stream"
PICTURE_PX = 512


class Dataset:
    """Rows `start` to `stop` of the last round's frames, or of all rounds' if the procedure says so."""

    def __init__(
        self, run: Run, start: int = 0, stop: int | None = None, last_round: int | None = None
    ) -> None:
        """With a `last_round`, the rows stay the same while the run goes on to later ones."""
        self.run, self.bench = run, Bench.model_validate(run.bench)
        visits = Round.objects.filter(run=run).order_by("-number")
        if last_round is not None:
            visits = visits.filter(number__lte=last_round)
        chosen = visits if run.declared and run.declared.all_rounds_are_data else visits[:1]
        by_id = {visit.pk: visit for visit in chosen if not visit.notes.get(TRIAL)}
        frames = Frame.objects.filter(round__in=by_id).order_by("round__number", "index")
        self.rows = list(frames[start:stop])
        for row in self.rows:
            row.round = by_id[row.round_id]
        self.captures = [row.round.captures[row.index] for row in self.rows]

    def readbacks(self) -> dict[str, Any]:
        mapping = rounds.calibration_of(self.run).mapping
        depth_um = cache(lambda stage_um: round(mapping.depth_um(stage_um), 4) + 0.0)
        return {
            "count": len(self.rows),
            "complete": self.run.state == State.DONE,
            "simulated": self.run.simulated,
            "pixel_um": self.bench.pixel_um,
            "round": [row.round.number for row in self.rows],
            "phase_index": [capture["pattern"] for capture in self.captures],
            "corrected": [not row.round.uncorrected for row in self.rows],
            "z_um": [depth_um(capture["z_um"]) for capture in self.captures],
            "stage_um": [row.readback["z_um"] for row in self.rows],
            "exposure_ms": [row.readback["exposure_ms"] for row in self.rows],
        }

    def phases(self) -> Download:
        if any(row.round.transient for row in self.rows):
            raise Unavailable(f"{self.run} is a calibration, which keeps its frames but not its patterns.")
        shown = zip(self.rows, self.captures, strict=True)
        hashes = [row.round.patterns[capture["pattern"]] for row, capture in shown]
        optics = self.bench.optics
        return self._npy("phases", np.uint8, (optics.height, optics.width), rounds.StoredPhases(hashes))

    def frames(self) -> Download:
        sensor = self.bench.camera.model_dump()
        areas = [capture["window"] or sensor for capture in self.captures] or [sensor]
        shapes = [(area["height"], area["width"]) for area in areas]
        if other := next((row for row, shape in enumerate(shapes) if shape != shapes[0]), None):
            raise Unavailable(
                f"The frames of {self.run} differ in size, so they do not fit in one array. "
                f"The first {other:,} of these rows have the same size. Choose rows with start and stop."
            )
        kind = np.float32 if any(capture["average"] > 1 for capture in self.captures) else np.uint16
        return self._npy("frames", kind, shapes[0], (each.pixels for each in rounds.StoredFrames(self.rows)))

    def _npy(self, name: str, kind: type, shape: tuple[int, int], arrays: Iterable[np.ndarray]) -> Download:
        dtype, whole = np.dtype(kind), (len(self.rows), *shape)
        facts = {"descr": dtype.str, "fortran_order": False, "shape": whole}
        np.lib.format.write_array_header_1_0(header := io.BytesIO(), facts)

        def pieces() -> Iterator[bytes]:
            yield header.getvalue()
            yield from (array.astype(dtype, copy=False).tobytes() for array in arrays)

        response = download(in_turns(pieces()), saved_as(self.run, f"{name}.npy"), NPY)
        response["Content-Length"] = header.tell() + math.prod(whole) * dtype.itemsize
        return response

    def picture(self) -> bytes:
        """Of the first row. Each of its pixels is the brightest of a square, so that no spot is lost."""
        if not self.rows:
            raise Http404
        frame, setup = rounds.read_frame(self.rows[0], self.captures[0]), rounds.calibration_of(self.run)
        image = develop(frame, setup)
        clear = ~zero_order_mask(image, setup, setup.mapping.depth_um(frame.capture.z_um))
        # A frame that holds no light must look dark, not like amplified noise.
        brightest = image.counts.max(where=clear, initial=0.01 * image.full_scale)
        side = math.ceil(max(image.counts.shape) / PICTURE_PX)
        pooled = image.counts
        for axis, length in enumerate(image.counts.shape):
            pooled = np.maximum.reduceat(pooled, np.arange(0, length, side), axis)
        return coloured_png(pooled / brightest)
