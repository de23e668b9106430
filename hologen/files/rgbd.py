"""A picture with a depth map, as a stack of planes in each of which another part of the scene is sharp."""

import math
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from hologen.errors import InputError
from hologen.files.disk import about, within_limits
from hologen.files.images import read_pages
from hologen.files.readings import Reading
from hologen.files.stacks import StackScale, shrunk, stack_target
from hologen.files.targets import target_name
from hologen.optics import Optics
from hologen.target import MAX_NAME_LENGTH, PICTURE_PIXEL_UM, Target, check_intensities

MAX_SCENE_PLANES = 32
# Of red, green and blue, as in the readers of picture files.
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class SceneScale:
    """`planes` are spread over `depth_um` about the focus. The least depth is nearest the lens."""

    depth_um: float = 2000.0
    planes: int = 5
    pixel_um: float = PICTURE_PIXEL_UM
    shrink_to: int | None = None

    def __post_init__(self) -> None:
        if not 2 <= self.planes <= MAX_SCENE_PLANES:
            raise InputError(f"A scene must have 2 to {MAX_SCENE_PLANES} planes, not {self.planes:,}.")
        if not 0 < self.depth_um < math.inf:
            raise InputError("The depth of a scene must be above 0.")
        _ = self.stack  # which checks the rest

    @property
    def stack(self) -> StackScale:
        return StackScale(self.depth_um / (self.planes - 1), self.pixel_um, self.shrink_to)


def rgbd_target(
    picture: np.ndarray,
    depth: np.ndarray,
    scale: SceneScale | None = None,
    optics: Optics | None = None,
    name: str = "",
) -> Target:
    """Make a target from a grey or RGB picture and its depth map, which is NaN where the depth is unknown.

    Each pixel is sharp in the plane nearest its depth. In the others it is blurred as a glowing point would
    be, by a lens with the aperture of `optics`. Solve it with several frames, such as `frames=4`.
    """
    return _scene(
        np.asarray(picture), np.asarray(depth), scale or SceneScale(), optics or Optics(), name
    ).value


def explain_rgbd(
    picture: bytes,
    filename: str,
    depth: bytes,
    depth_filename: str,
    scale: SceneScale | None = None,
    optics: Optics | None = None,
) -> Reading[Target]:
    """`rgbd_target` for the contents of two picture files, with notes on how they were read."""
    scale = scale or SceneScale()
    pages: list[np.ndarray] = []
    notes: list[str] = []
    for data, name in ((picture, filename), (depth, depth_filename)):
        with about(name[-MAX_NAME_LENGTH:]):
            read = read_pages(within_limits(data), scale.stack.limits(pages=1))
        pages += read.value
        notes += read.notes
    scene = _scene(pages[0], pages[1], scale, optics or Optics(), target_name(PurePath(filename).stem))
    return Reading(scene.value, notes=[*notes, *scene.notes])


def _scene(
    picture: np.ndarray, depth: np.ndarray, scale: SceneScale, optics: Optics, name: str
) -> Reading[Target]:
    if picture.ndim == 3 and picture.shape[2] in (3, 4) and picture.dtype.kind in "iuf":
        picture = picture[..., :3] @ _LUMINANCE
    check_intensities(picture)
    scale.stack.limits().check_sizes([(picture.shape[1], picture.shape[0], 4)])
    if depth.shape != picture.shape or depth.dtype.kind not in "biuf":
        sizes = [" × ".join(map(str, each.shape[::-1])) for each in (depth, picture)]
        raise InputError(
            f"The depth map has {sizes[0]} values. It needs a number for each of {sizes[1]} pixels."
        )
    factor, notes = min(1, (scale.shrink_to or math.inf) / max(picture.shape)), []
    plane, light = _planes_of(depth, scale.planes), (picture / (picture.max() or 1)).astype(np.float32)
    layers = [shrunk(light * (plane == index), factor) for index in range(scale.planes)]
    if factor < 1:
        notes.append("Shrunk to {1:,} × {0:,} pixels.".format(*layers[0].shape))
    half_um = scale.depth_um / 2
    notes.append(
        f"The smallest depth is put at z = {-half_um:g} µm, nearest to the lens, and the largest at "
        f"{half_um:g} µm."
    )
    return stack_target(Reading(_focal_stack(layers, scale.stack, optics), notes=notes), name, scale.stack)


def _planes_of(depth: np.ndarray, count: int) -> np.ndarray:
    """The plane of each pixel. One of unknown depth takes that of the nearest pixel which has one."""
    from scipy.ndimage import distance_transform_edt

    if (unknown := ~np.isfinite(depth)).all():
        raise InputError("The depth map has no finite value.")
    if unknown.any():
        depth = depth[tuple(distance_transform_edt(unknown, return_distances=False, return_indices=True))]
    least, span = float(depth.min()), float(depth.max()) - float(depth.min())
    share = (depth.astype(float) - least) / span if span else np.full(depth.shape, 0.5)
    return np.round(share * (count - 1)).astype(np.uint8)


def _focal_stack(layers: list[np.ndarray], scale: StackScale, optics: Optics) -> list[np.ndarray]:
    """Each plane's sum of all layers. Cosine transforms blur as if the scene went on past its edges."""
    from scipy.fft import dctn, idctn

    spectra = [dctn(layer) for layer in layers]
    blurs = [
        _transfer(layers[0].shape, k * scale.spacing_um, scale.pixel_um, optics) for k in range(len(layers))
    ]
    return [
        idctn(sum(spectrum * blurs[abs(k - here)] for k, spectrum in enumerate(spectra))).clip(0)
        for here in range(len(layers))
    ]


def _transfer(shape: tuple[int, ...], distance_um: float, pixel_um: float, optics: Optics) -> np.ndarray:
    """The spectrum of the patch into which a point spreads: the SLM's shape, or an objective's disc."""
    from scipy.special import j1

    width, height = 2 * np.subtract(optics.reach_um(0), optics.reach_um(distance_um)) / pixel_um
    down, across = (np.arange(n) / (2 * n) for n in shape)
    if optics.lit_na() == optics.corner_na:
        return np.outer(np.sinc(height * down), np.sinc(width * across)).astype(np.float32)
    angle = (np.pi * np.hypot(height * down[:, None], width * across)).clip(1e-9)
    return (2 * j1(angle) / angle).astype(np.float32)
