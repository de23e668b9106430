"""The brightest spot that a frame would make at a stage position, from the rig file alone.

The worker knows no calibration, and a frame that corrects an aberration looks aberrated to it. So a "spot" is
all the light in a patch many spots wide, sought through every depth at which the camera might really be.
"""

import math
from bisect import bisect_right
from functools import partial
from typing import Self

import numpy as np

from hardware.errors import LimitError
from hardware.rigfile import Laser, RigFile
from hardware.safety.patches import Aperture, FarField, aperture_of

AXIAL_SCALE_ERROR = 0.05
# Up to so many depths, trying them all is quicker than working out bounds.
_FEW_DEPTHS = 16
_LONGEST_REACH = 24


def spreading_pattern(rig: RigFile) -> np.ndarray:
    """Return random levels, which scatter the modulated light over the whole field at every depth."""
    top = min(256, round(rig.slm.two_pi_level))
    return np.random.default_rng(0).integers(top, size=(rig.optics.height, rig.optics.width), dtype=np.uint8)


def missing_attenuation(power_mw: float, limit_mw: float) -> str:
    return f"{math.ceil(10 * math.log10(power_mw / limit_mw)) / 10:.1f} OD"


def enforce_power(rig: RigFile, levels: np.ndarray, z_um: float) -> None:
    """Raise `LimitError` if the frame could harm the camera at that position."""
    if limit := PowerLimit.of(rig, z_um):
        limit.enforce(limit.bound(limit.field(levels), limit.allowed), "this frame")


def enforce_settling(rig: RigFile, settle_ms: float | None) -> None:
    """An SLM that has not settled shows the last frame, or a blend that nobody has checked."""
    if rig.can_harm_camera and settle_ms is not None and settle_ms < rig.slm.settle_ms:
        raise LimitError(
            f"A wait of {settle_ms:g} ms would open the shutter before the SLM has settled, which takes "
            f"{rig.slm.settle_ms:g} ms. That is allowed only with enough attenuation for a flat phase. "
            "`hololab-rig check` says how much is missing."
        )


def brightest_share(
    rig: RigFile, laser: Laser, levels: np.ndarray, z_um: float, at_least: float = 0
) -> float:
    limit = PowerLimit(rig, laser, z_um)
    return limit.brightest(limit.field(levels), at_least)


class PowerLimit:
    """What fields on the SLM can do to the camera at one stage position. Shares are of the whole beam."""

    def __init__(self, rig: RigFile, laser: Laser, z_um: float) -> None:
        self._beam_mw, self._limit_mw, self._z_um = laser.at_camera_mw, rig.camera.limit_mw or math.inf, z_um
        self._doubt_um = rig.stage.focus_error_um + AXIAL_SCALE_ERROR * abs(z_um)
        self.allowed = self._limit_mw / self._beam_mw
        self.zero_order = math.sqrt(laser.zero_order)  # its amplitude
        self.rad_per_level = 2 * np.pi / rig.slm.two_pi_level
        self.aperture = aperture_of(rig.optics, rig.geometry.pupil_mm, laser.beam_diameter_mm)

    @classmethod
    def of(cls, rig: RigFile, z_um: float) -> Self | None:
        """Return None if no frame can pass the limit."""
        return cls(rig, rig.laser, z_um) if rig.laser and rig.can_harm_camera else None

    def field(self, levels: np.ndarray) -> np.ndarray:
        phasors = np.exp(1j * np.arange(256) * self.rad_per_level).astype(np.complex64)
        return phasors.take(levels[self.aperture.pixels])

    def enforce(self, share: float, what: str) -> None:
        if share > self.allowed:
            spot_mw = share * self._beam_mw
            missing = missing_attenuation(spot_mw, self._limit_mw)
            raise LimitError(
                f"At z = {self._z_um:,.0f} µm {what} could put {spot_mw:.3g} mW in one spot, zero order "
                f"included, and the camera's limit is {self._limit_mw:g} mW. Share the light among more "
                f"spots, or have the operator add {missing} of attenuation."
            )

    def bound(self, field: np.ndarray, enough: float) -> float:
        """Return a share that no patch passes. It is at most `enough`, or else it is `brightest`."""
        aperture, steps = self.aperture, math.ceil(self._doubt_um / self.aperture.step_um)
        if steps <= _LONGEST_REACH:  # The middle depth may speak for all.
            share = _bound(aperture, *aperture.far_fields(field, self._z_um), self.zero_order, steps)
            if share <= enough:
                return share
        return self.brightest(field, enough)

    def brightest(self, field: np.ndarray, at_least: float = 0) -> float:
        """Return the largest share in any patch, with the zero order adding in phase, or `at_least`.

        A depth is passed over only where a bound shows that it cannot raise the answer.
        """
        aperture, doubt_um, zero_order, z_um = self.aperture, self._doubt_um, self.zero_order, self._z_um
        last = math.ceil(2 * doubt_um / aperture.step_um)

        # Bounds are for whole steps, so with them only the last step is shorter, and its depth stands alone.
        is_long = last > _FEW_DEPTHS
        step_um = aperture.step_um if is_long else 2 * doubt_um / max(last, 1)
        waiting, brightest, reach = [(last, last), (0, last - 1)], at_least, last
        while waiting and brightest < 1:
            low, high = waiting.pop()
            if low > high:
                continue
            at = min(low + reach, (low + high) // 2)
            modulated, flat = aperture.far_fields(field, z_um + min(at * step_um - doubt_um, doubt_um))
            longest = min(high - at, _LONGEST_REACH) if is_long else 0
            reach = _reach(aperture, modulated, flat, zero_order, brightest, longest)
            if not reach:
                amplitudes = modulated.in_patches() + zero_order * flat.in_patches()
                brightest = max(brightest, float(amplitudes.max()) ** 2)
            waiting += [(at + reach + 1, high), (low, at - reach - 1)]
        return min(1.0, brightest)


def _bound(aperture: Aperture, modulated: FarField, flat: FarField, zero_order: float, steps: int) -> float:
    """Return the most that a patch can hold, at any depth within so many steps."""
    spread = aperture.spread(steps)
    return float((modulated.bound(spread) + zero_order * flat.bound(spread).clip(max=1)).max()) ** 2


def _reach(
    aperture: Aperture, modulated: FarField, flat: FarField, zero_order: float, share: float, longest: int
) -> int:
    """Return for how many steps to either side of a depth no patch can hold more than `share`."""
    return bisect_right(
        range(1, longest + 1), share, key=partial(_bound, aperture, modulated, flat, zero_order)
    )
