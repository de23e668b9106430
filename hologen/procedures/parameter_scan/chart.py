"""A parameter scan's frames as one chart."""

import numpy as np

from hologen.procedures.bench import exposure
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.measuring import Image, develop, zero_order_mask
from hologen.procedures.bench.stack import measurable
from hologen.procedures.parameter_scan.request import Step, offset_um, steps_of
from hologen.procedures.parameter_scan.zernike import name_of
from hologen.procedures.procedure import Job, Taken
from hologen.procedures.summary import Curve, Summary, figures

_LABELS = {
    "zernike_rad": "coefficient (rad r.m.s.)",
    "x_um": "offset in x (µm)",
    "y_um": "offset in y (µm)",
    "z_um": "offset in z (µm)",
    "power": "factor on the power",
    "exposure_ms": "exposure (ms)",
    "design": "design",
}
# These move light about within a spot's window, so that its sum says little.
_BLURRING = {"zernike_rad": "rad", "z_um": "µm"}


def _region(job: Job, step: Step, image: Image) -> tuple[np.ndarray, bool]:
    """The pixels to measure, and whether they are windows round spots. If not, all but the zero order."""
    setup, bench = job.setup, job.setup.bench
    clear = ~zero_order_mask(image, setup, step.z_um)
    spots = step.spots if job.parameters.spot else step.spots[measurable(step.spots, setup)]
    if not (len(spots) and setup.fitted_planes):
        return clear, False
    x_um, y_um, _ = offset_um(job, step.value)
    centres = np.rint(setup.mapping.to_pixels(spots.x_um + x_um, spots.y_um + y_um, step.z_um)).astype(int)
    windows = np.zeros(clear.shape, bool)
    halves = (bench.window_px + bench.ring_px(spots.charge)) // 2
    for (column, row), half in zip(centres.tolist(), halves.tolist(), strict=True):
        windows[max(row - half, 0) : row + half + 1, max(column - half, 0) : column + half + 1] = True
    return windows, True


def fullness(job: Job, step: Step, frame: Frame) -> float:
    image = develop(frame, job.setup)
    return exposure.fullness([(image, _region(job, step, image)[0])])


def summarise(job: Job, taken: Taken) -> Summary:
    parameters, steps = job.parameters, steps_of(job)
    blurs, readings, full, windowed = parameters.vary in _BLURRING, [], [], []
    for step, frame in zip(steps, taken.frames, strict=True):
        image = develop(frame, job.setup)
        region, in_windows = _region(job, step, image)
        counts = image.counts[region].astype(float)
        readings.append(np.linalg.norm(counts) if blurs else counts.sum())
        full.append(exposure.fullness([(image, region)]))
        windowed.append(in_windows)
    terms = parameters.terms or [0]
    rows = np.reshape(readings, (len(terms), -1))
    values = np.array([step.value for step in steps[: rows.shape[1]]])
    quantity = "Sharpness" if blurs else "Light"
    where = "round the spots" if all(windowed) else "of the frame, without the zero order"
    where = "round the spots, or of the whole frame if there are none" if len(set(windowed)) > 1 else where
    order = np.argsort(values, kind="stable")
    chart = Curve(
        title=f"{quantity} of spot {parameters.spot}" if parameters.spot and all(windowed) else quantity,
        x_label=_LABELS[parameters.vary],
        y_label="counts",
        x=values[order].tolist(),
        series={
            name_of(term) if term else quantity.lower(): row[order].round(2).tolist()
            for term, row in zip(terms, rows, strict=True)
        },
        caption=f"The {'root of the summed squares' if blurs else 'sum'} of the counts {where}.",
    )
    facts = figures(steps=("Steps", len(steps), ""))
    if parameters.vary != "exposure_ms":
        facts += figures(exposure_ms=("Exposure", taken.frames[0].exposure_ms, "ms"))
    summary = Summary(
        figures=facts, curves=(chart,), warnings=_warnings(full), findings=_findings(job, taken)
    )
    for term, row in zip(terms, rows, strict=True) if blurs else ():
        summary += _sharpest(term, values[order], row[order], _BLURRING[parameters.vary])
    return summary


def _sharpest(term: int, values: np.ndarray, sharpness: np.ndarray, unit: str) -> Summary:
    """The top of a Gaussian through the highest point and its two neighbours."""
    values, place = np.unique(values, return_inverse=True)
    sharpness = np.bincount(place, sharpness) / np.bincount(place)
    top, name = int(sharpness.argmax()), name_of(term) if term else "offset"
    best, warnings = float(values[top]), []
    if top in (0, len(values) - 1):
        warnings.append(f"The {name} is sharpest at an end of the scan. Scan beyond {best:g} {unit}.")
    else:
        near = slice(top - 1, top + 2)
        bend, slope, _ = np.polyfit(values[near] - best, np.log(sharpness[near] + 1e-9), 2)
        best -= slope / (2 * bend)
    key = f"sharpest_z{term}_rad" if term else "sharpest_z_um"
    return Summary(figures=figures(**{key: (f"Sharpest {name}", best, unit)}), warnings=tuple(warnings))


def _warnings(full: list[float]) -> tuple[str, ...]:
    if saturated := full.count(1):
        return (
            f"There are saturated pixels in {saturated:,} of the steps, so the chart is too low there. "
            "Use a shorter exposure.",
        )
    if max(full) < 0.05:
        return ("The frames are almost dark. Check the exposure, the laser and the shutter.",)
    return ()


def _findings(job: Job, taken: Taken) -> tuple[str, ...]:
    findings = [f"Solved with {' and '.join(taken.notes['methods'])}. The rig's calibration is unchanged."]
    if designs := job.parameters.designs:
        names = (f"{number}: {design.name or 'no name'}" for number, design in enumerate(designs, 1))
        findings.append(f"The designs are {'; '.join(names)}.")
    return tuple(findings)
