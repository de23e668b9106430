"""A stack of images against its target: where it is judged, and each area's figures."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from hologen.analysis.images import image_scores
from hologen.analysis.record import AreaScores, ImageScores
from hologen.analysis.window import Grid, Region, pictured_planes
from hologen.area_figures import figures_at, is_inner
from hologen.optics import Optics
from hologen.target import Area, Target

# A spot's own light reaches this many spot widths.
NEAR_SPOT_WIDTHS = 3


def lit_by_spots(
    target: Target, optics: Optics, grid: Grid, z_um: float, within_um: float = 0, round_discs: bool = True
) -> np.ndarray:
    """True where the spots and discs within a distance of a plane light it."""
    spots, discs = target.spots, target.discs
    places_um = np.hstack([(each.x_um, each.y_um, each.z_um) for each in (spots, discs)])
    spot_um = np.array(optics.spot_um)
    rings_um = np.outer(abs(spots.charge) + NEAR_SPOT_WIDTHS, spot_um)
    discs_um = discs.diameter_um[:, None] / 2 + round_discs * NEAR_SPOT_WIDTHS * spot_um
    off_um = abs(places_um[2] - z_um)
    near = off_um <= within_um
    halves_um = np.vstack((rings_um, discs_um))[near] + off_um[near, None] * optics.lit_na()
    centres = grid.pixels_of(*places_um[:2, near]).T
    halves = halves_um @ abs(grid.to_pixels[:, :2]).T
    boxes = np.hstack((np.rint(centres - halves), np.rint(centres + halves) + 1)).clip(0).astype(int)
    mask = np.zeros((grid.rows, grid.columns), bool)
    for left, top, right, bottom in boxes.tolist():
        mask[top:bottom, left:right] = True
    return mask


@dataclass(frozen=True)
class Shown:
    """What is the same in each source's image of one pictured plane."""

    grid: Grid
    target: np.ndarray
    counted: np.ndarray | None = None  # everywhere, if None
    dark: np.ndarray | None = None


class Judge:
    """Scores images of a target's pictured planes, which lie on the grids of `shown`.

    Pictures, shapes and discs send their spare light all round them on purpose. A target that has any is
    therefore scored only inside them, and at its spots.
    """

    def __init__(self, target: Target, optics: Optics, shown: Sequence[Shown]) -> None:
        self._target, self._optics, self._shown = target, optics, shown
        self._planes = pictured_planes(target)
        self._counted = [
            np.ones(each.target.shape, bool) if each.counted is None else each.counted for each in shown
        ]
        self._own = [self._lit(k) & counted for k, counted in enumerate(self._counted)]

    def _lit(self, k: int, round_discs: bool = True) -> np.ndarray:
        z_um = self._target.planes[self._planes[k]].z_um
        return lit_by_spots(self._target, self._optics, self._shown[k].grid, z_um, round_discs=round_discs)

    def _areas(self, k: int) -> Iterator[tuple[Area, tuple[slice, slice], np.ndarray, np.ndarray]]:
        """Each area with its rows and columns, and of those the pixels in its box and the inner ones."""
        for area in self._target.planes[self._planes[k]].areas:
            grid, box = self._shown[k].grid.cropped(Region.round(area))
            x_um, y_um = grid.places_um()
            within = (abs(x_um - area.x_um) <= area.width_um / 2) & (
                abs(y_um - area.y_um) <= area.height_um / 2
            )
            yield area, box, within, is_inner(area, x_um, y_um, self._optics) & self._counted[k][box]

    def scores(
        self,
        images: Sequence[np.ndarray],
        whole_um2: float = 0,
        variances: Sequence[np.ndarray] | None = None,
    ) -> ImageScores:
        """`whole_um2` is the integral of an image that holds all of the light, where that is known.

        `variances` are those of the pixels' noise, which is taken out of a ripple.
        """
        inside = [self._lit(k, round_discs=False) & counted for k, counted in enumerate(self._counted)]
        areas = []
        for k, (shown, image) in enumerate(zip(self._shown, images, strict=True)):
            for number, (area, box, within, inner) in enumerate(self._areas(k)):
                inside[k][box] |= inner
                alone = inner & ~self._own[k][box]
                variance = variances[k][box][alone] if variances else None
                figures = figures_at(area, image[box][alone], shown.target[box][alone], variance)
                light_um2 = image[box][within].sum(dtype=float) * shown.grid.pixel_um2
                areas.append(
                    AreaScores(
                        plane=self._planes[k],
                        index=number,
                        noun=area.noun,
                        efficiency=min(light_um2 / whole_um2, 1) if whole_um2 else None,
                        **(asdict(figures) if figures else {}),
                    )
                )
        dark = [each.dark for each in self._shown if each.dark is not None]
        scores = image_scores(
            [each.target for each in self._shown],
            images,
            None if self._shown[0].counted is None else self._counted,
            dark or None,
            inside if areas or self._target.has_discs else None,
        )
        return scores.model_copy(update={"areas": areas})
