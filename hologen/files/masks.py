"""Cells and spots from a mask of regions: a label image or a binary one, of one plane or of a stack."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np

from hologen.errors import InputError
from hologen.files.arrays import NPY_SIGNATURE, parse_npy
from hologen.files.disk import about, read_bytes, within_limits
from hologen.files.images import parse_pages
from hologen.files.readings import Reading
from hologen.files.stacks import MAX_SIDE_TO_SHRINK
from hologen.files.targets import target_name
from hologen.target import MAX_AREAS, MAX_DISCS, MAX_NAME_LENGTH, MAX_SPOTS, Target

MAX_MASK_PIXELS = 2**26
# Of the largest piece of a label. A smaller piece of it is a crumb.
_CRUMB_SHARE = 0.25
# The boxes round all labels may hold this many pixels, since each is searched.
_MOST_SEARCHED = 8 * MAX_MASK_PIXELS
_NOT_A_MASK = "In a mask, each region has one value. Segment the picture first, as with Cellpose or ImageJ."


@dataclass(frozen=True)
class MaskScale:
    """What a mask's file does not say. Its middle is put at the focus, and its first page nearest the lens.

    A region becomes a disc of its own area, or of `diameter_um`, or with `as_spots` a spot.
    """

    pixel_um: float
    spacing_um: float | None = None  # from page to page
    as_spots: bool = False
    diameter_um: float | None = None

    def __post_init__(self) -> None:
        sizes_um = (self.pixel_um, self.spacing_um, self.diameter_um)
        if not all(0 < size < math.inf for size in sizes_um if size is not None):
            raise InputError("The size of a pixel, the spacing of the pages and a diameter must be above 0.")
        if self.as_spots and self.diameter_um:
            raise InputError("A spot has no diameter. Leave that out, or ask for discs.")


def read_mask(path: str | Path, scale: MaskScale) -> Target:
    """A disc or a spot for each region of a PNG, BMP, TIFF or .npy file."""
    path = Path(path)
    with about(path):
        data = read_bytes(path)
    return explain_mask(data, path.name, scale).value


def explain_mask(data: bytes, filename: str, scale: MaskScale) -> Reading[Target]:
    """`read_mask` for an upload, with notes on how it was read."""
    with about(filename[-MAX_NAME_LENGTH:]):
        return mask_target(
            _stack_of(within_limits(data), filename), scale, target_name(PurePath(filename).stem)
        )


def _stack_of(data: bytes, filename: str) -> np.ndarray:
    if filename.lower().endswith("_seg.npy"):
        raise InputError("Cellpose's _seg.npy holds Python objects. Save the masks as PNG or TIFF instead.")
    if data.startswith(NPY_SIGNATURE):
        return parse_npy(data)
    pages = parse_pages(data, MAX_SIDE_TO_SHRINK, MAX_AREAS)
    if len({page.shape for page in pages}) > 1:
        raise InputError("The pages of a mask must all have the same size.")
    return np.array(pages)


def mask_target(mask: np.ndarray, scale: MaskScale, name: str = "") -> Reading[Target]:
    """From (rows, columns) or (pages, rows, columns). Each region lies at its centroid."""
    stack = _checked(np.asarray(mask))
    if len(stack) > 1 and scale.spacing_um is None:
        raise InputError(f"The mask has {len(stack):,} pages. Say how far apart they are.")
    labels, notes = _labelled(stack)
    noun, most = ("spot", MAX_SPOTS) if scale.as_spots else ("disc", MAX_DISCS)
    regions = np.concatenate(list(_regions(labels, most, noun)))
    steps_um = (scale.spacing_um or 0, scale.pixel_um, scale.pixel_um)
    rows = np.tile([0, 0, 0, 1, 0, math.nan, 0], (len(regions), 1))
    rows[:, :3] = ((regions[:, :3] - (np.array(stack.shape) - 1) / 2) * steps_um)[:, ::-1]
    if not scale.as_spots:
        rows[:, 6] = scale.diameter_um or 2 * scale.pixel_um * np.sqrt(regions[:, 3] / math.pi)
    notes.append(
        f"Regions found: {len(rows):,}. Each is a {noun}, and the middle of the mask is at the focus."
    )
    return Reading(Target.from_rows(rows.round(4) + 0.0, name), notes=notes)


def _checked(mask: np.ndarray) -> np.ndarray:
    if mask.ndim not in (2, 3) or not mask.size or mask.dtype.kind not in "biuf":
        raise InputError("A mask must be a 2D or 3D array of whole numbers.")
    if mask.size > MAX_MASK_PIXELS:
        raise InputError(
            f"The mask has {mask.size:,} pixels. It may have at most {MAX_MASK_PIXELS:,}, so reduce its "
            "size first."
        )
    if mask.dtype.kind == "f" and not (np.isfinite(mask) & (mask == mask.round())).all():
        raise InputError(f"Its values are not whole numbers. {_NOT_A_MASK}")
    return mask.reshape(-1, *mask.shape[-2:])


def _labelled(stack: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """0 for the background, and 1, 2, … for the other values. ImageJ may draw black on white."""
    values, counts = np.unique(
        np.hstack((stack[:, [0, -1]].ravel(), stack[:, :, [0, -1]].ravel())), return_counts=True
    )
    background = values[counts.argmax()] if 2 * counts.max() > counts.sum() else 0
    inside = stack != background
    if not inside.any():
        raise InputError("All of its pixels have the same value, so there is no region in it.")
    beside = inside[..., 1:] & inside[..., :-1]
    if np.count_nonzero(beside & (stack[..., 1:] != stack[..., :-1])) > 0.4 * np.count_nonzero(beside) + 20:
        raise InputError(f"This looks like a photograph. {_NOT_A_MASK}")
    labels, found = np.zeros(stack.shape, np.int32), stack[inside]
    labels[inside] = np.unique(found).searchsorted(found) + 1
    note = f"The value {background:g} fills most of the border, so it is taken as the background."
    return labels, [note] if background else []


def _regions(labels: np.ndarray, most: int, noun: str) -> Iterator[np.ndarray]:
    """For each label, its pieces as rows of page, row, column and the pixels of the largest cross-section."""
    from scipy import ndimage

    too_many = InputError(f"It has more regions than the {most:,} {noun}s that a target may have.")
    if labels.max() > most:
        raise too_many
    boxes = ndimage.find_objects(labels)
    if sum(labels[box].size for box in boxes) > _MOST_SEARCHED:
        raise InputError(f"Its values are scattered all over it. {_NOT_A_MASK}")
    for label, box in enumerate(boxes, 1):
        pieces, count = ndimage.label(labels[box] == label, np.ones((3, 3, 3)))
        if count > most:
            raise too_many
        places = pieces.nonzero()
        piece = pieces[places] - 1
        sizes = np.bincount(piece)
        centroids = [
            np.bincount(piece, at) / sizes + side.start for at, side in zip(places, box, strict=True)
        ]
        sections = np.max([np.bincount(page.ravel(), minlength=count + 1)[1:] for page in pieces], axis=0)
        kept = sizes >= (_CRUMB_SHARE * sizes.max() if len(boxes) > 1 else 0)
        most -= int(kept.sum())
        yield np.column_stack((*centroids, sections))[kept]
