"""The speckle patterns that a twin learns from and is tested on, and their frames as the fit takes them."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from hologen.procedures.bench.frames import Capture, Frame
from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.patterns import steering_rad, to_levels
from hologen.procedures.bench.properties import Dark, Depths
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import constellation, rounds
from hologen.procedures.planning import capture_at
from hologen.procedures.summary import Map
from hologen.propagation.twin.observations import Comparison, Observation

# Over the camera's view. Crosstalk shows in how the light changes as the wraps come closer together.
_BANDWIDTHS = (1.0, 0.55, 1.4)
# From the nearest calibrated plane to the farthest.
_DEPTHS = (0.5, 0, 1, 0.25, 0.75)
_UNSEEN_DEPTHS = (0.4, 0.85)
_SHOWN_PX = 64  # the side of the part of a frame that a page shows


@dataclass(frozen=True)
class Shot:
    """The phase of noise whose light fills a rectangle round the camera's view, in the plane at `z_um`."""

    seed: int
    z_um: float
    bandwidth: float = 1
    every_grey: bool = False  # not just those of the look-up table, which may be too few

    def _sides_um(self, setup: Setup) -> np.ndarray:
        sides_um = np.ptp(constellation.field_um(setup, 0), axis=0) * self.bandwidth
        return sides_um.clip(max=setup.optics.field_um)

    def greys(self, setup: Setup) -> np.ndarray:
        optics, rng = setup.optics, np.random.default_rng(self.seed)
        columns, rows = np.rint(self._sides_um(setup) / optics.spot_um).astype(int)
        noise = fft.ifft2(
            np.exp(2j * np.pi * rng.random((rows, columns), np.float32)), (optics.height, optics.width)
        )
        x_um, y_um = constellation.field_um(setup, 0).mean(axis=0) - self._sides_um(setup) / 2
        levels = to_levels(np.angle(noise) + steering_rad(optics, x_um, y_um, self.z_um))
        if not self.every_grey:
            return setup.shown(levels)
        levels += setup.flattening
        return levels if setup.response_rad[-1] > setup.response_rad[0] else 255 - levels

    def capture(self, setup: Setup, pattern: int, exposure_ms: float) -> Capture:
        """`exposure_ms` suits a bandwidth of 1."""
        exposure_ms *= self._sides_um(setup).prod() / Shot(0, 0)._sides_um(setup).prod()
        capture = capture_at(setup, setup.mapping.stage_um(self.z_um), exposure_ms, pattern=pattern)
        # Speckle shows an unsettled phase in first order, and the spots that timed the SLM only in second.
        return capture.model_copy(update={"settle_ms": 2 * capture.settle_ms if capture.settle_ms else None})

    def observation(self, setup: Setup, frame: Frame) -> Observation:
        import cv2

        image, dark = develop(frame, setup), setup.get(Dark)
        assert dark
        # A saturated pixel spills into its neighbours.
        usable = cv2.dilate(image.saturated.view(np.uint8), np.ones((3, 3), np.uint8)) == 0
        columns, rows = np.reshape(dark.hot_pixels, (-1, 2)).astype(int).T
        usable[rows, columns] = False
        pixels = np.moveaxis(np.indices(usable.shape, np.float32)[::-1], 0, -1)
        usable &= (abs(setup.mapping.to_target(pixels, self.z_um)) < setup.optics.field_um / 2).all(axis=-1)
        return Observation(self.greys(setup), self.z_um, frame.exposure_ms, image.counts, usable)


def first_exposure_ms(setup: Setup) -> float:
    return rounds.speckle_exposure_ms(setup, Shot(0, 0)._sides_um(setup).prod())


def _depth_um(setup: Setup, share: float) -> float:
    depths = setup.get(Depths)
    return float(np.interp(share, (0, 1), (depths.planes[0].z_um, depths.planes[-1].z_um))) if depths else 0.0


def to_learn(setup: Setup, count: int) -> list[Shot]:
    return [
        Shot(n, _depth_um(setup, _DEPTHS[n % len(_DEPTHS)]), _BANDWIDTHS[n % len(_BANDWIDTHS)], n % 4 == 3)
        for n in range(count)
    ]


def to_test(setup: Setup) -> list[Shot]:
    """Two, at depths that the fit does not see."""
    return [Shot(100 + n, _depth_um(setup, share)) for n, share in enumerate(_UNSEEN_DEPTHS)]


def pictures(frame: Observation, comparison: Comparison) -> tuple[Map, ...]:
    """A part of a frame, between the axis and the edge of the view, beside its prediction."""
    rows, columns = (np.flatnonzero(frame.usable.any(axis=axis)) for axis in (1, 0))
    rows, columns = (
        lines[max(0, len(lines) // 4 - _SHOWN_PX // 2) :][:_SHOWN_PX] for lines in (rows, columns)
    )
    part, axes = np.ix_(rows, columns), {"column_px": columns, "row_px": rows}
    seen, predicted = frame.counts[part], comparison.predicted[part]
    # With one brightest value, the two are drawn on one scale.
    most = np.quantile(seen, 0.998)
    return (
        Map.of("A frame that was not used in the fit", "counts", seen.clip(0, most).round(), **axes),
        Map.of("The twin's prediction", "counts", predicted.clip(0, most).round(), **axes),
        Map.of("Frame minus prediction", "× the shot noise", comparison.residuals[part].round(1), **axes),
    )
