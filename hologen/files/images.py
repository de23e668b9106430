"""PNG, BMP and TIFF files as grey pages. Sizes are checked before any pixel is unpacked."""

import io
from collections.abc import Sequence

import numpy as np

from hologen.errors import InputError

IMAGE_SUFFIXES = (".png", ".bmp", ".tif", ".tiff")


def parse_pages(data: bytes, max_side: int, max_pages: int) -> list[np.ndarray]:
    """Return each page as (rows, columns). Colour becomes luminance, and what is transparent is black."""
    read = _tiff_pages if data[:2] in (b"II", b"MM") else _bitmap_pages
    try:
        return read(data, max_side, max_pages)
    except InputError:
        raise
    except Exception as error:  # the decoders have no one error for a damaged file
        raise InputError("This is not a PNG, BMP or TIFF picture, or it is damaged.") from error


def _check_sizes(sizes: Sequence[tuple[int, int]], max_side: int, max_pages: int) -> None:
    if len(sizes) > max_pages:
        raise InputError(f"It has more than {max_pages} {'pages' if max_pages > 1 else 'page'}.")
    for width, height in sizes:
        if max(width, height) > max_side:
            raise InputError(f"The picture has {width:,} × {height:,} pixels. A side may have {max_side:,}.")


def _bitmap_pages(data: bytes, max_side: int, max_pages: int) -> list[np.ndarray]:
    from PIL import BmpImagePlugin, ImageSequence, PngImagePlugin

    kind = BmpImagePlugin.BmpImageFile if data.startswith(b"BM") else PngImagePlugin.PngImageFile
    with kind(io.BytesIO(data)) as image:
        _check_sizes([image.size] * min(getattr(image, "n_frames", 1), max_pages + 1), max_side, max_pages)
        return [
            np.array(page) if page.mode == "I;16" else _grey(np.array(page.convert("RGBA")))
            for page in ImageSequence.Iterator(image)
        ]


def _tiff_pages(data: bytes, max_side: int, max_pages: int) -> list[np.ndarray]:
    # tifffile reads the sizes alone; OpenCV has the decoders, LZW among them.
    import cv2
    from tifffile import PLANARCONFIG, TiffFile

    with TiffFile(io.BytesIO(data)) as file:
        pages = [page.aspage() for _, page in zip(range(max_pages + 1), file.pages, strict=False)]
        _check_sizes([(page.imagewidth, page.imagelength) for page in pages], max_side, max_pages)
        # Both libraries take a file that was cut short for a shorter stack. A whole one ends in a null link.
        link, size = file.pages.next_page_offset or 0, file.tiff.offsetsize
        if data[link : link + size] != bytes(size):
            raise ValueError("pages are missing")
    if any(page.samplesperpixel > 1 and page.planarconfig == PLANARCONFIG.SEPARATE for page in pages):
        raise InputError("Its layers may be colours or planes. Save planes with photometric='minisblack'.")
    _, decoded = cv2.imdecodemulti(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, None, (0, len(pages)))
    if len(decoded) != len(pages):
        raise ValueError("a page cannot be decoded")
    return [page if page.ndim == 2 else _grey(page[..., 2::-1]) for page in decoded]


def _grey(colour: np.ndarray) -> np.ndarray:
    """(rows, columns, RGB or 8-bit RGBA) to grey of the same type. A grey picture keeps its exact values."""
    grey = colour[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32)
    if colour.shape[2] == 4:
        grey *= colour[..., 3] / np.float32(255)
    return (grey if colour.dtype.kind == "f" else grey.round()).astype(colour.dtype)
