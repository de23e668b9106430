"""The light that a phase image makes: at spots, or in any window of any plane. Always float32."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch

from hologen.area_figures import AreaFigures, area_figures
from hologen.optics import Optics
from hologen.propagation.discs import DiscLayer
from hologen.propagation.fourier import FourierLayer, as_parts
from hologen.propagation.plane import Renderer, fft_steps_um
from hologen.propagation.pupil import Pupil
from hologen.target import Area, Discs, Spots


def spot_fields(
    levels: np.ndarray, spots: Spots, optics: Optics, beam: np.ndarray | None = None
) -> np.ndarray:
    """Each spot's complex amplitude (K,), whose square is its share of the light. `beam` may be complex."""
    if not len(spots):
        return np.zeros(0, np.complex64)
    pupil = Pupil.of(optics, beam)
    return FourierLayer(pupil, spots, torch.float32).to_spots(as_parts(pupil.field(levels))).cpu().numpy()


def disc_light(
    frames: Sequence[np.ndarray], discs: Discs, optics: Optics, beam: np.ndarray | None = None
) -> np.ndarray:
    """(2, K): each disc's share of the light and its two-photon signal, as means over the frames."""
    pupil = Pupil.of(optics, beam)
    layer = DiscLayer(pupil, discs)
    samples = (layer.to_discs(pupil.field(levels)) for levels in frames)
    each = [torch.stack((layer.powers(part), layer.signals(part))).cpu().numpy() for part in samples]
    return np.mean(each, axis=0, dtype=float)


def judge_area(
    frames: Sequence[np.ndarray],
    area: Area,
    z_um: float,
    optics: Optics,
    beam: np.ndarray | None = None,
    transmission: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> tuple[AreaFigures | None, float]:
    """An area's figures for the mean of the frames, and the share of the light in its box.

    The points are finer than the solver's, and elsewhere. `transmission` is as for `solve`.
    """
    steps_um = fft_steps_um(optics, (optics.spot_um[0] / 2.4, optics.spot_um[1] / 2.4))
    x_um, y_um = (
        centre_um + (np.arange(count) - (count - 1) / 2) * min(step_um, size_um)
        for centre_um, size_um, step_um in zip(
            (area.x_um, area.y_um), (area.width_um, area.height_um), steps_um, strict=True
        )
        for count in [max(1, round(size_um / step_um))]
    )
    got = np.mean([plane_intensity(levels, optics, z_um, x_um, y_um, beam) for levels in frames], axis=0)
    if transmission:
        got = got * transmission(x_um, y_um[:, None])
    spot_um2 = math.prod(optics.spot_um) * Pupil.of(optics, beam).spot_area
    return area_figures(area, x_um, y_um, got, optics), float(
        got.mean()
    ) * area.width_um * area.height_um / spot_um2


def plane_intensity(
    levels: np.ndarray,
    optics: Optics,
    z_um: float,
    x_um: np.ndarray,
    y_um: np.ndarray,
    beam: np.ndarray | None = None,
) -> np.ndarray:
    """|V|² as (len(y_um), len(x_um)): 1 is the peak of a spot that holds all of the light."""
    return Renderer(levels, optics, beam).intensity(z_um, x_um, y_um)
