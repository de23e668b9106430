"""PNG, JPEG, BMP and TIFF files as grey pages. Sizes are checked before any pixel is unpacked."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from hologen.errors import InputError
from hologen.extras import require
from hologen.files.disk import in_words
from hologen.files.readings import Reading

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
MAX_UNPACKED_BYTES = 256 * 2**20

_PNG, _JPEG, _BMP, _TIFF = b"\x89PNG", b"\xff\xd8\xff", b"BM", (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PNG_DEPTH, _ORIENTATION = 24, 274
_MOST_CHANNELS = 4


@dataclass(frozen=True)
class PageLimits:
    side: int
    pages: int
    advice: str = ""  # what to do about a picture that is too large

    def check_count(self, pages: int) -> None:
        if pages > self.pages:
            raise InputError(f"It has more than {self.pages:,} {'pages' if self.pages > 1 else 'page'}.")

    def check_sizes(self, sizes: Sequence[tuple[int, int, int]]) -> None:
        """Each is a page's width, height and bytes for a pixel."""
        for width, height, _ in sizes:
            if max(width, height) > self.side:
                size = f"The picture has {width:,} × {height:,} pixels"
                raise InputError(f"{size}. A side may have at most {self.side:,}. {self.advice}".strip())
        check_unpacked(sum(width * height * depth for width, height, depth in sizes))


def check_unpacked(size_bytes: int) -> None:
    if size_bytes > MAX_UNPACKED_BYTES:
        most = in_words(MAX_UNPACKED_BYTES)
        raise InputError(f"Its pixels take more than {most} when unpacked. Save it with fewer pixels.")


def is_picture(data: bytes) -> bool:
    return data.startswith((_PNG, _JPEG, *_TIFF)) or (data.startswith(_BMP) and b"\0" in data[:20])


def parse_pages(data: bytes, max_side: int, max_pages: int) -> list[np.ndarray]:
    """Pages whose every level counts, as those of a phase do."""
    if data.startswith(_JPEG):
        raise InputError("JPEG changes grey levels, and these must be exact. Use a PNG, BMP or TIFF.")
    return read_pages(data, PageLimits(max_side, max_pages)).value


def read_pages(data: bytes, limits: PageLimits) -> Reading[list[np.ndarray]]:
    """Return each page upright as (rows, columns). Colour becomes luminance, and transparency black."""
    try:
        return _tiff_pages(data, limits) if data.startswith(_TIFF) else Reading(_bitmap_pages(data, limits))
    except InputError:
        raise
    except Exception as error:  # the decoders have no one error for a damaged file
        raise InputError("This is not a PNG, JPEG, BMP or TIFF picture, or it is damaged.") from error


def _bitmap_pages(data: bytes, limits: PageLimits) -> list[np.ndarray]:
    import cv2
    from PIL import BmpImagePlugin, ImageChops, ImageSequence, JpegImagePlugin, PngImagePlugin

    kinds = {_BMP: BmpImagePlugin.BmpImageFile, _JPEG[:2]: JpegImagePlugin.JpegImageFile}
    with kinds.get(data[:2], PngImagePlugin.PngImageFile)(io.BytesIO(data)) as image:
        count, is_deep = getattr(image, "n_frames", 1), data.startswith(_PNG) and data[_PNG_DEPTH] == 16
        limits.check_count(count)
        limits.check_sizes([(*image.size, 8 if is_deep else 4)] * count)
        pages = []
        for page in ImageSequence.Iterator(image):
            if page.mode == "I;16":
                grey = np.array(page)
            elif is_deep and count == 1:  # Pillow keeps only 8 of a colour's 16 bits
                grey = _grey(np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)))
            elif page.has_transparency_data:
                grey = np.array(ImageChops.multiply(*page.convert("RGBA").convert("LA").split()))
            else:
                grey = np.array(page.convert("L"))
            pages.append(_upright(grey, page.getexif().get(_ORIENTATION)))
        return pages


def _upright(grey: np.ndarray, orientation: int | None) -> np.ndarray:
    from PIL import Image, ImageOps

    image = Image.fromarray(grey)
    image.getexif()[_ORIENTATION] = orientation or 1
    return np.array(ImageOps.exif_transpose(image))


def _tiff_pages(data: bytes, limits: PageLimits) -> Reading[list[np.ndarray]]:
    require("tifffile", "Reading a TIFF")
    # tifffile reads the sizes alone; OpenCV has the decoders, LZW among them.
    from tifffile import PLANARCONFIG, TiffFile

    with TiffFile(io.BytesIO(data)) as file:
        most = 2 * _MOST_CHANNELS * limits.pages  # each may have a thumbnail
        every = [page.aspage() for page in islice(file.pages, most + 1)]
        pages = {at: page for at, page in enumerate(every) if not (at and (page.is_reduced or page.is_mask))}
        channels, channels_first = _channels(file, every[0].samplesperpixel)
        limits.check_count(len(every) if len(every) > most else len(pages) // channels)
        limits.check_sizes(
            [
                (p.imagewidth, p.imagelength, p.nbytes // max(p.imagewidth * p.imagelength, 1))
                for p in pages.values()
            ]
        )
        # Both libraries take a file that was cut short for a shorter stack. A whole one ends in a null link.
        link, size = file.pages.next_page_offset or 0, file.tiff.offsetsize
        if data[link : link + size] != bytes(size):
            raise ValueError("pages are missing")
    if any(page.samplesperpixel > 1 and page.planarconfig == PLANARCONFIG.SEPARATE for page in every):
        raise InputError(
            "It is not clear whether its layers are colours or planes. If they are planes, save the TIFF "
            "with photometric='minisblack'."
        )
    greys = [_tiff_page(data, at, page) for at, page in pages.items()]
    if channels == 1:
        return Reading(greys)
    order = np.arange(len(greys))
    planes = order.reshape(-1, channels) if channels_first else order.reshape(channels, -1).T
    added = [np.stack([greys[at] for at in plane]).sum(axis=0, dtype=np.float32) for plane in planes]
    return Reading(added, notes=[f"The {channels} channels of each plane are added together."])


def _channels(file: Any, samples: int) -> tuple[int, bool]:
    """How many pages make one plane of an ImageJ or OME stack, and whether they follow one another."""
    if file.is_imagej:
        sizes, order = (
            [int(file.imagej_metadata.get(key, 1)) for key in ("channels", "slices", "frames")],
            "C",
        )
    elif file.is_ome:
        said = dict(re.findall(r'\b(Size[CZT]|DimensionOrder)="(\w+)"', file.ome_metadata))
        sizes = [int(said.get(f"Size{axis}", 1)) for axis in "CZT"]
        sizes[0] = max(sizes[0] // samples, 1)
        order = "".join(
            axis
            for axis in said.get("DimensionOrder", "C")
            if int(said.get(f"Size{axis}", 1)) > 1 and axis in "CZT"
        )
    else:
        return 1, True
    channels, depths, times = sizes
    if depths > 1 and times > 1:
        raise InputError(
            f"It has {depths:,} planes at each of {times:,} times. Save only one of these times."
        )
    # Programs that are not told otherwise call the pages of a plain stack channels.
    return (channels if depths * times > 1 else 1), order.startswith("C")


def _tiff_page(data: bytes, index: int, page: Any) -> np.ndarray:
    import cv2
    from tifffile import PHOTOMETRIC

    _, (pixels,) = cv2.imdecodemulti(
        np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, None, (index, index + 1)
    )
    grey = pixels if pixels.ndim == 2 else _grey(pixels[..., :3])
    # OpenCV turns white-is-zero round only for pages of up to 8 bits.
    if page.photometric != PHOTOMETRIC.MINISWHITE or grey.itemsize == 1:
        return grey
    return (256**grey.itemsize - 1 if grey.dtype.kind == "u" else grey.max()) - grey


def _grey(colour: np.ndarray) -> np.ndarray:
    """(rows, columns, BGR or 16-bit BGRA) to grey of the same type. A grey picture keeps its exact values."""
    weights = np.array([0.114, 0.587, 0.299], np.float32)
    grey = sum(colour[..., channel] * weight for channel, weight in enumerate(weights))
    if colour.shape[2] == 4:
        grey *= colour[..., 3] / np.float32(65535)
    return (np.asarray(grey) if colour.dtype.kind == "f" else np.round(grey)).astype(colour.dtype)
