"""How like its target a stack of images is: PSNR, SSIM and contrast."""

from collections.abc import Sequence

import cv2
import numpy as np
from pydantic import BaseModel

# SSIM's constants for a range of 1 (Wang et al. 2004), over a uniform window as in scikit-image.
_SSIM_SIDE = 7
_C1, _C2 = 0.01**2, 0.03**2
_SAMPLE_VARIANCE = _SSIM_SIDE**2 / (_SSIM_SIDE**2 - 1)
LIT_SHARE = 0.5
UNLIT_SHARE = 1e-3

Stack = Sequence[np.ndarray] | np.ndarray


class Likeness(BaseModel):
    """Mostly dark images flatter both scores, so each comes with what a black image gets."""

    psnr_db: float | None = None
    ssim: float | None = None
    black_psnr_db: float | None = None
    black_ssim: float | None = None


class PlaneScores(Likeness):
    contrast: float | None
    dark_ratio: float | None


class ImageScores(Likeness):
    scale: float
    planes: list[PlaneScores]


def image_scores(
    targets: Stack, images: Stack, counted: Stack | None = None, dark: Stack | None = None
) -> ImageScores:
    """Score 2D intensities after one least-squares scale. The peak is the whole target's brightest pixel.

    `counted` masks say which pixels are scored, and `dark` masks which were to be kept dark.
    """
    masks = [np.ones(target.shape, bool) for target in targets] if counted is None else counted
    pairs = [
        (np.asarray(target, np.float32), np.asarray(image, np.float32))
        for target, image in zip(targets, images, strict=True)
    ]
    if counted is not None:
        pairs = [(target * mask, image * mask) for (target, image), mask in zip(pairs, masks, strict=True)]
    peak = max(float(target.max()) for target, _ in pairs) or 1.0
    energy = sum(_dot(image, image) for _, image in pairs)
    scale = sum(_dot(target, image) for target, image in pairs) / energy if energy else 0.0

    planes, sums = [], []
    for index, ((target, image), mask) in enumerate(zip(pairs, masks, strict=True)):
        sums.append(_sums(target * np.float32(1 / peak), image * np.float32(scale / peak), mask))
        contrast, dark_ratio = _contrasts(target, image, mask, None if dark is None else dark[index])
        planes.append(PlaneScores(**_likeness(*sums[-1]), contrast=contrast, dark_ratio=dark_ratio))
    return ImageScores(**_likeness(*np.sum(sums, axis=0)), scale=scale, planes=planes)


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.einsum("ij,ij->i", first, second).sum(dtype=float))


def _sums(target: np.ndarray, image: np.ndarray, mask: np.ndarray) -> tuple[float, ...]:
    """The count of pixels; then the squared error and the summed SSIM of the image, and of black."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (_SSIM_SIDE, _SSIM_SIDE), borderType=cv2.BORDER_REFLECT)

    # With d = target − image, SSIM is (1 − mean(d)² / (means² + C1)) · (1 − var(d) / (variances + C2)).
    error = target - image
    c2 = _C2 / _SAMPLE_VARIANCE
    target_mean, image_mean = mean(target), mean(image)
    bias, target_level, image_level = (target_mean - image_mean) ** 2, target_mean**2, image_mean**2
    target_variance = mean(target * target) - target_level + c2
    variances = mean(image * image) - image_level + target_variance
    target_level += _C1
    ssim = (1 - bias / (target_level + image_level)) * (1 - (mean(error * error) - bias) / variances)
    black_ssim = _C1 * c2 / (target_level * target_variance)
    count = int(np.count_nonzero(mask))
    means = [cv2.mean(values, mask.view(np.uint8))[0] for values in (ssim, black_ssim)]
    return count, _dot(error, error), means[0] * count, _dot(target, target), means[1] * count


def _likeness(
    count: float, error: float, ssim: float, black_error: float, black_ssim: float
) -> dict[str, float | None]:
    return {
        "psnr_db": 10 * np.log10(count / error) if error else None,
        "ssim": ssim / count if count else None,
        "black_psnr_db": 10 * np.log10(count / black_error) if black_error else None,
        "black_ssim": black_ssim / count if count else None,
    }


def _contrasts(
    target: np.ndarray, image: np.ndarray, mask: np.ndarray, dark: np.ndarray | None
) -> tuple[float | None, float | None]:
    """The lit pixels over the unlit ones, and the keep-dark pixels over the other unlit ones."""

    def ratio(above: np.ndarray, below: np.ndarray) -> float | None:
        top, bottom = (cv2.mean(image, (where & mask).view(np.uint8))[0] for where in (above, below))
        return top / bottom if bottom > 0 and (above & mask).any() else None

    brightest = target.max()
    unlit = target <= UNLIT_SHARE * brightest
    contrast = ratio(target > LIT_SHARE * brightest, unlit)
    return contrast, None if dark is None else ratio(dark, unlit & ~dark)
