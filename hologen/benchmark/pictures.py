"""Three greyscale pictures, one behind another."""

import cv2
import numpy as np

from hologen.benchmark.trials import OPTICS, Trials, print_head, print_row
from hologen.planes import plane_intensity
from hologen.solving import solve
from hologen.target import Picture, Plane, Target

SIDE = 256
# Points to a pixel's side at which the result is judged: finer than the solver's, and elsewhere.
FINE = 7


def _pictures(rng: np.random.Generator) -> dict[str, np.ndarray]:
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(SIDE), np.fft.fftfreq(SIDE))) + 1 / SIDE
    clouds = np.fft.ifft2(np.fft.fft2(rng.normal(size=(SIDE, SIDE))) / frequency**1.5).real
    y, x = np.indices((SIDE, SIDE)) / SIDE - rng.uniform(0.3, 0.7, (2, 1, 1))
    shapes = np.zeros((SIDE, SIDE), np.uint8)
    for column, row, radius, grey in rng.integers((0, 0, 5, 40), (SIDE, SIDE, 50, 256), (25, 4)).tolist():
        cv2.circle(shapes, (column, row), radius, (grey,), -1)
    return {
        "clouds": (clouds - clouds.min()) / np.ptp(clouds),
        "zone plate": np.cos(80 * (x**2 + y**2)) ** 2,
        "discs on black": shapes / shapes.max(),
    }


def run(trials: Trials) -> None:
    pictures = _pictures(np.random.default_rng(trials.seed))
    planes = tuple(
        Plane(z_um=z_um, pictures=(Picture.from_pixels(pixels),))
        for z_um, pixels in zip((-10_000, 0, 10_000), pictures.values(), strict=True)
    )
    solve(trials.target("cloud", 30), OPTICS)
    hologram = solve(Target(planes=planes), OPTICS)
    print(f"{hologram.passes} passes of {hologram.method} took {hologram.seconds:.1f} s.\n")
    print_head("Picture", "PSNR inside it", "Share of the light")
    for plane, (name, wanted) in zip(planes, pictures.items(), strict=True):
        pixel_um = plane.pictures[0].pixel_um
        axis_um = (np.arange(SIDE * FINE) - (SIDE * FINE - 1) / 2) * pixel_um / FINE
        fine = plane_intensity(hologram.levels, OPTICS, plane.z_um, axis_um, axis_um)
        image = fine.reshape(SIDE, FINE, SIDE, FINE).mean((1, 3))
        error = image * (image * wanted).sum() / (image**2).sum() - wanted
        share = image.sum() * pixel_um**2 / np.prod(OPTICS.spot_um)
        print_row([name, f"{-10 * np.log10(np.mean(error**2)):.1f} dB", f"{share:.2f}"])
