"""What slmsuite saves of an SLM: with `save_calibration`, with `save`, or as `save_h5` of its source."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hologen.errors import InputError
from hologen.extras import require
from hologen.files.disk import within_limits
from hologen.files.hdf5.reader import SIGNATURE, hdf5_arrays
from hologen.files.hdf5.superpixels import MEASURED, Superpixels
from hologen.files.isolated import read_isolated
from hologen.files.readings import Column, Reading
from hologen.optics import Optics

_NEEDED = {
    *MEASURED,
    *("amplitude", "superpixel_size", "reference_superpixels", "previous_phase_correction"),
    *("gamma", "levels", "shape", "pitch", "center", "wav_um", "bitresolution"),
}
# Each of its other calibrations, by an entry that only that one has.
_LEFT_OUT = {
    "M": (
        "Fourier calibration",
        "Its Fourier calibration does not cover depth, so calibrate the camera's mapping in this lab.",
    ),
    "times": ("Settle time", "The settle time includes slmsuite's own delays. Measure it in this lab."),
    "zernike_indices": ("Zernike calibration", "Zernike terms for single spots cannot be used in this lab."),
    "periods": (
        "Grating powers of the pixel calibration",
        "From a pixel calibration, only the phase response (gamma) can be used.",
    ),
}
_FORMS = (
    'Save a calibration with save_calibration("wavefront_superpixel"), or, after '
    'pixel_calibration_process(), with save_calibration("pixel"). Or save the SLM with slm.save().'
)

_Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class SlmsuiteFile:
    """A part is None if the file lacks it. Maps are (height, width), the way up that the SLM gets them."""

    correction_rad: np.ndarray | None  # it rises with the grey level that the SLM gets
    amplitude: np.ndarray | None
    response: tuple[np.ndarray, np.ndarray] | None  # the SLM's grey levels as 8 bits, and their turns


def parse_slmsuite(data: bytes, optics: Optics) -> Reading[SlmsuiteFile]:
    if not within_limits(data).startswith(SIGNATURE):
        raise InputError(f"This is not an .h5 file. {_FORMS}")
    require("h5py", "Reading an HDF5 file")
    entries = read_isolated(_load, data, "HDF5 file")
    arrays = {path: array for path, array in entries.items() if array is not None}
    slm = _under(arrays, "__meta__/slm/") or _under(arrays, "__meta__/")
    if "wav_um" in slm and not np.isclose(made_nm := 1e3 * _one(slm, "wav_um"), optics.wavelength_nm, 0.01):
        raise InputError(f"It was made at {made_nm:g} nm, but the rig works at {optics.wavelength_nm:g} nm.")

    raw = _under(arrays, "__meta__/calibrations/wavefront_superpixel/") or arrays
    # At the top of a file, "phase" may also be raw data, or a hologram beside its "display".
    source = _under(slm, "source/") or ({} if {"display", "r2_fit"} & set(entries) else arrays)
    phase, amplitude = (_map(source, name, optics) for name in ("phase", "amplitude"))
    notes: list[str] = []
    if phase is None and "superpixel_size" in raw:
        phase, amplitude, notes = _from_superpixels(raw, slm, optics)
    response = _response(_under(arrays, "__meta__/calibrations/pixel/") or arrays, slm)

    names = {path.rpartition("/")[2] for path in entries if "/" not in path or "/calibrations/" in path}
    left_out = [part for name, part in _LEFT_OUT.items() if name in names]
    if phase is None and amplitude is None and response is None:
        reasons = [reason for _, reason in left_out]
        raise InputError(" ".join(["It holds no wavefront, beam or gamma.", *reasons, _FORMS]))
    # slmsuite adds this phase to a hologram, and then lowers the grey level where the phase is higher.
    value = SlmsuiteFile(None if phase is None else -phase, amplitude, response)
    return Reading(
        value, [Column(title, None) for title, _ in left_out], notes + [why for _, why in left_out]
    )


def _load(data: bytes) -> dict[str, np.ndarray | None]:
    return hdf5_arrays(
        data, lambda path, attrs: path.rpartition("/")[2] in _NEEDED and "__none__" not in attrs
    )


def _under(arrays: _Arrays, prefix: str) -> _Arrays:
    return {path.removeprefix(prefix): array for path, array in arrays.items() if path.startswith(prefix)}


def _numbers(arrays: _Arrays, name: str, count: int | None = None) -> np.ndarray:
    if name not in arrays or count not in (None, arrays[name].size) or not np.isfinite(arrays[name]).all():
        raise InputError(
            f'Its entry "{name}" is missing, or is not as slmsuite 0.5 writes it. Load and process the '
            "calibration in slmsuite, and save the SLM with slm.save()."
        )
    return arrays[name].astype(float).ravel()


def _one(arrays: _Arrays, name: str) -> float:
    return float(_numbers(arrays, name, 1)[0])


def _check_shape(shape: tuple[float, ...], optics: Optics) -> None:
    if shape != (optics.height, optics.width):
        size = " × ".join(f"{side:g}" for side in reversed(shape)) or "1"
        raise InputError(
            f"It is for an SLM of {size} pixels, but this one has {optics.width} × {optics.height}. "
            "It is never resized."
        )


def _map(arrays: _Arrays, name: str, optics: Optics) -> np.ndarray | None:
    if name not in arrays:
        return None
    _check_shape(arrays[name].shape, optics)
    return _numbers(arrays, name).reshape(arrays[name].shape)


def _from_superpixels(
    raw: _Arrays, slm: _Arrays, optics: Optics
) -> tuple[np.ndarray | None, np.ndarray, list[str]]:
    _check_shape(tuple(_numbers(slm, "shape", 2)), optics)
    side, references = int(_one(raw, "superpixel_size")), _numbers(raw, "reference_superpixels")
    fits = 1 <= side <= min(optics.width, optics.height)
    shape = (-(-optics.height // side), -(-optics.width // side)) if fits else (0, 0)
    shapes = {raw[name].shape if name in raw else () for name in MEASURED}
    if shapes != {(len(references), *shape)} or not 0 <= references[0] < shape[0] * shape[1]:
        raise InputError(f"Its measurements do not fit superpixels of {side} pixels on this SLM.")
    centre = _numbers(slm, "aperture/center", 2) if "aperture/center" in slm else (0, 0)
    x, y = (
        (np.arange(count) - (count - 1) / 2) * pitch - middle
        for count, pitch, middle in zip(
            (optics.width, optics.height), _numbers(slm, "pitch", 2), centre, strict=True
        )
    )
    measured = {
        name: np.where(np.isfinite(raw[name][0]), raw[name][0], np.nan).astype(float) for name in MEASURED
    }
    squares = Superpixels(side, divmod(int(references[0]), shape[1]), measured, x, y)
    good = int(squares.is_good.sum())
    notes = [
        f"The measurements of {shape[1]} × {shape[0]} superpixels of {side} pixels are joined smoothly. "
        f"{good} of them gave a phase{', and the others follow from their neighbours' if good else ''}."
    ]
    if len(references) > 1:
        notes.append(f"Of its {len(references)} points in the field, only the first is used.")
    phase = squares.phase_rad() if good else None
    # It is False unless the calibration was measured on top of an earlier one.
    if phase is not None and np.ndim(raw.get("previous_phase_correction", 0)):
        phase = phase + _map(raw, "previous_phase_correction", optics)
    return phase, squares.amplitude(), notes


def _response(pixel: _Arrays, slm: _Arrays) -> tuple[np.ndarray, np.ndarray] | None:
    if "gamma" not in pixel:
        return None
    turns, count = _numbers(pixel, "gamma"), _one(slm, "bitresolution")
    levels = _numbers(pixel, "levels", len(turns))
    if count < 256 or levels.min() < 0 or levels.max() >= count:
        raise InputError("Its gamma is not for the grey levels of an SLM of 8 bits or more.")
    return (levels * 256 / count).clip(max=255), turns
