import numpy as np
import tifffile
from PIL import Image

from hologen import Optics, Picture, Plane, Target

OPTICS = Optics(width=128, height=128, focal_length_mm=10)
PICTURE = np.outer(*2 * [np.arange(4, 16, dtype=np.uint8)])


def prepare(reader):
    planes = [Plane(z_um=z, pictures=[Picture.from_pixels(PICTURE, pixel_um=6)]) for z in (0, 1000)]
    reader.names.update(pixels=PICTURE, picture=PICTURE, depth=PICTURE.T, stack=Target(planes=planes))
    reader.names.update(optics=OPTICS, show=[].append)
    reader.write("optics.json", OPTICS.model_dump())
    tifffile.imwrite("planes.tif", [PICTURE, PICTURE], photometric="minisblack")
    for name in ("photo.jpg", "depth.png"):
        Image.fromarray(PICTURE).save(name)
    reader.instead("solve(photo", "solve(photo, optics")
    reader.instead("solve(stack", "solve(stack, optics")
    reader.instead("frames=4", "frames=2, passes=5")
    reader.instead("--spacing-um 10000", "--spacing-um 1000")
    reader.instead("-o phase.png", "-o phase.png --optics optics.json --passes 5")


def check(reader):
    assert (reader.folder / "phase-4.png").exists()
