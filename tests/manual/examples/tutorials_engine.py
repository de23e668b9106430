import numpy as np
from PIL import Image


def prepare(reader):
    reader.instead("cd my-holograms", "ls my-holograms")  # Python blocks do not follow a `cd`.
    reader.instead("--pixel-um 10", "--pixel-um 10 --passes 3")


def check(reader):
    """The frame for the real SLM lights the spots of the focal plane, by a plain sum over its pixels."""
    frame = np.array(Image.open(reader.folder / "frame.bmp"))
    assert frame.shape == (1024, 1272)
    assert frame.max() <= 214
    y_um, x_um = (12.5 * np.arange(count) for count in frame.shape)
    waves = np.exp(-2j * np.pi / (1064 * 100) * np.outer(x_um, [200, 300, 400]))
    rows = np.exp(-2j * np.pi / (1064 * 100) * y_um * 200) @ np.exp(2j * np.pi * frame / 214)
    np.testing.assert_allclose(abs(rows @ waves / frame.size) ** 2, 0.9 / 6, rtol=0.05)
