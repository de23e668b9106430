"""One area by itself: its smooth phase, and passes on far fewer points than the SLM has pixels.

The passes may dim the light anywhere on the SLM, which takes them a third as long as with phase alone. A
checkerboard of phase then does that dimming, by sending the spare light half a field away in x and in y.
Dimming also leaves no vortices, so with no checkerboard it still gives a start where phase alone is stuck.
"""

import math
from dataclasses import replace

import torch
from torch import Tensor

from hologen.propagation.pupil import Pupil, phasor
from hologen.solvers.light.grids import enlarged, reduced
from hologen.solvers.light.loss import Loss
from hologen.solvers.light.passes import Passes
from hologen.solvers.light.transport import Transport, lens_sign
from hologen.solvers.light.windows import Window, is_even
from hologen.target import Area, Picture

# The passes keep this much of the light in the area.
EFFICIENCY, _SLACK = 0.77, 0.01
# How many times as wide as the area the field of the reduced grid is. A small area can afford more.
ROOM, _SMALL_ROOM, _SMALL_POINTS = 1.3, 3, 100_000
# The spare light is first sent evenly over the area. That keeps the transport smooth across black parts.
_FOG = 0.3
# An area wider and higher than this share of the field gets some of the checkerboard's light.
_CLEAR_SHARE = 0.36
# Enlarging costs up to 2 dB. Light with less than this share of the goal's ripple needs no check after it.
_TRUSTED = 0.8
# The rate and the momentum of each pass on a quarter of the points, and of those on all points.
# The first were tuned by descent through the passes themselves, on made-up pictures and benches.
_DIMMING_RATES = (0.9, 0.8, 1.05, 0.8, 0.85, 0.9, 0.85, 0.7, 0.75, 0.55)
_DIMMING_MOMENTA = (0.15, 0.5, 0.8, 0.7, 0.85, 0.55, 0.55, 0.15, 0.35, 0.0)
_DIMMING_STEPS = list(zip(_DIMMING_RATES, _DIMMING_MOMENTA, strict=True))
_PHASE_STEPS = [(1.2, 0.85)] * 28
_LATER_STEPS = [(1.1, 0.85)] * 40
_SMALL_STEPS = [(1.0, 0.9)] * 400
# Light that stays far from its goal gives up this share of its efficiency, as long as that pays so well.
_YIELDED, _YIELDS, _WORTH = 0.2, 5, 0.7
# Light with more than this many times the goal's ripple, after the passes with phase alone, has vortices.
_STUCK = 5


def least_efficiency(window: Window) -> float:
    """`EFFICIENCY`, less what a free rim is likely to get."""
    wanted = window.amplitude.square()
    counted = float((wanted * window.weight).sum() / wanted.sum())
    return EFFICIENCY * counted / (counted + 0.7 * (1 - counted))


def solve_alone(loss: Loss, passes: Passes, frames: int, checkerboard: bool, dims: bool) -> Tensor:
    """The phases (frames, H, W). `passes.reached` says whether they are known to need no more passes.

    Without `checkerboard`, light that the passes have dimmed is made as bright as the beam again.
    """
    (window,), pupil = loss.windows, loss.pupil
    (area,), z_um = window.areas, window.z_um
    intensity = window.amplitude[window.covered_by(area)].square()
    intensity += _FOG * dims * intensity.mean()
    signs = [lens_sign(z_um, frame) for frame in range(frames)]
    transports = {sign: Transport.onto(area, intensity, pupil, sign) for sign in set(signs)}

    def smooth(on: Pupil) -> Tensor:
        return torch.stack([transports[sign].slm_phase(on, z_um) for sign in signs])

    few = reduced(pupil, window, _SMALL_ROOM)
    if not (small := few.size <= _SMALL_POINTS):
        few = reduced(pupil, window, ROOM if dims else 1.3 * ROOM)
    coarse, first = loss.on(few), phasor(smooth(few))
    light = first * math.sqrt(EFFICIENCY if dims else 1) * (1 if few.beam is None else few.beam)
    if not small:
        losses = coarse.quarters() if _quarters_agree(window) else [coarse]
        light = passes.fista(losses, light, _DIMMING_STEPS if dims else _PHASE_STEPS, dims)
        if not dims and _is_stuck(area, passes):
            return solve_alone(loss, passes, frames, checkerboard, dims=True)
    if small or dims:
        light = _refined(coarse, passes, light, _SMALL_STEPS if small else _LATER_STEPS, dims)
        loss.least_efficiency = coarse.least_efficiency
    if dims and not checkerboard:
        light = passes.fista(
            [coarse], light.sgn() * (1 if few.beam is None else few.beam), _PHASE_STEPS, False
        )
    # The reduced grid does not see a beam's fine structure, nor all of a small area's light.
    clear = min(window.size_um) < _CLEAR_SHARE * pupil.optics.field_um
    margin = bool(passes.goal and passes.ripple < _TRUSTED * passes.goal.ripple)
    passes.reached = margin and checkerboard and clear and not small and pupil.beam is None
    if small and passes.goal:  # Where so many passes fell short, the dear ones would too.
        passes.goal = replace(passes.goal, ripple=max(passes.goal.ripple, 1.05 * passes.ripple))
    change = light * first.conj()
    real, imaginary = enlarged(torch.stack((change.real, change.imag)), pupil)
    phase = smooth(pupil).add_(torch.atan2(imaginary, real))
    if not checkerboard:
        return phase
    return _checkered(phase, real.square_().addcmul_(imaginary, imaginary).sqrt_(), pupil)


def _is_stuck(area: Area, passes: Passes) -> bool:
    """Phase alone leaves vortices beside sharp edges on black, such as those of text."""
    is_picture = isinstance(area, Picture) and not is_even(area)
    return bool(
        is_picture and passes.goal and not passes.spent and passes.ripple > _STUCK * passes.goal.ripple
    )


def _quarters_agree(window: Window) -> bool:
    """They do not where the light has parts that are finer than a spot."""
    wanted = window.amplitude.square() * window.weight
    shares = [float(wanted[row::2, column::2].sum()) for row in (0, 1) for column in (0, 1)]
    return min(shares) > 0.8 * max(shares)


def _refined(
    loss: Loss, passes: Passes, light: Tensor, steps: list[tuple[float, float]], dims: bool
) -> Tensor:
    """Passes on all points. A thin line, for one, is true to its shape only at a lower efficiency."""
    light, (window,) = passes.fista([loss], light, steps, dims), loss.windows
    if is_even(window.areas[0]) and (lack := EFFICIENCY - _caught(window, light)) > _SLACK:
        loss.least_efficiency += lack
        light = passes.fista([loss], light, steps, dims)
    for _ in range(_YIELDS):
        if not passes.goal or passes.spent or (ripple := passes.ripple) < 2 * passes.goal.ripple:
            break
        loss.least_efficiency *= 1 - _YIELDED
        dimmer = passes.fista([loss], light * math.sqrt(1 - _YIELDED) if dims else light, steps, dims)
        if passes.ripple > _WORTH * ripple:
            loss.least_efficiency /= 1 - _YIELDED
            break
        light = dimmer
    return light


def _caught(window: Window, light: Tensor) -> float:
    """The share of the first frame's light inside an even area, with its rim."""
    inside = torch.from_numpy(window.areas[0].intensity(window.x_um, window.y_um) > 0).to(light.device)
    return float(window.propagator.to_plane(light[0])[inside].abs().square().sum()) * window.cell


def _checkered(phase: Tensor, amplitude: Tensor, pupil: Pupil) -> Tensor:
    """Two neighbours that are turned by ±a have the mean amplitude cos a. Both arguments are overwritten."""
    share = amplitude if pupil.beam is None else amplitude.div_(pupil.beam.clamp_min(1e-12))
    across, down = (1 - 2 * (torch.arange(n, device=phase.device) % 2).float() for n in phase.shape[:0:-1])
    return phase.addcmul_(share.clamp_max_(1).acos_().mul_(across), down[:, None])
