import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from hologen.analysis.images import image_scores


def brute_force_ssim(first, second):
    a, b = (sliding_window_view(np.pad(image, 3, "symmetric"), (7, 7)) for image in (first, second))
    mean_a, mean_b = a.mean((2, 3)), b.mean((2, 3))
    covariance = ((a * b).mean((2, 3)) - mean_a * mean_b) * 49 / 48
    variances = a.var((2, 3), ddof=1) + b.var((2, 3), ddof=1)
    luminance = (2 * mean_a * mean_b + 1e-4) / (mean_a**2 + mean_b**2 + 1e-4)
    return (luminance * (2 * covariance + 9e-4) / (variances + 9e-4)).mean()


def test_psnr_and_ssim_follow_their_formulas_after_one_scale_for_the_stack():
    rng = np.random.default_rng(0)
    targets = 5 * rng.random((2, 20, 24)) ** 8
    images = (targets + 0.3 * rng.random(targets.shape)) * np.array([40, 25])[:, None, None]
    scaled = images * (targets * images).sum() / (images**2).sum() / targets.max()
    wanted = targets / targets.max()

    scores = image_scores(targets, images)

    assert scores.psnr_db == pytest.approx(-10 * np.log10(((scaled - wanted) ** 2).mean()), abs=1e-3)
    assert scores.black_psnr_db == pytest.approx(-10 * np.log10((wanted**2).mean()), abs=1e-3)
    for plane, target, image in zip(scores.planes, wanted, scaled, strict=True):
        assert plane.psnr_db == pytest.approx(-10 * np.log10(((image - target) ** 2).mean()), abs=1e-3)
        assert plane.ssim == pytest.approx(brute_force_ssim(target, image), abs=1e-4)
        assert plane.black_ssim == pytest.approx(brute_force_ssim(target, 0 * image), abs=1e-4)


def test_a_black_image_scores_what_the_black_figures_say():
    target = np.zeros((1, 32, 32))
    target[0, 10, 10] = 1
    scores = image_scores(target, 0 * target)
    assert scores.psnr_db == scores.black_psnr_db == pytest.approx(10 * np.log10(32 * 32))
    assert scores.ssim == pytest.approx(scores.black_ssim)
    assert scores.planes[0].contrast is None


def test_contrast_and_dark_ratio_leave_out_pixels_that_are_not_counted():
    target, image = np.zeros((32, 32)), np.full((32, 32), 2.0)
    target[5, 5], image[5, 5], image[16, 16], image[24:, 24:] = 1, 100, 1e6, 0.5
    counted, dark = image < 1e6, image < 1
    plane = image_scores([target], [image], [counted], [dark]).planes[0]
    assert plane.contrast == pytest.approx(100 / ((958 * 2 + 64 * 0.5) / 1022))
    assert plane.dark_ratio == pytest.approx(0.25)
