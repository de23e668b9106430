import numpy as np
from PIL import Image

import hologen
from tests.support.manual.twins import save_plain_twin

OPTICS = hologen.Optics(width=128, height=96, focal_length_mm=10)


def prepare(reader):
    reader.write("spots.csv", "x_um,y_um,z_um\n40,25,0\n-150,60,300\n")
    reader.write("traps.csv", "label,x,y,z (mm),weight\nfirst,40,25,0,1\nsecond,-150,60,0.3,2\n")
    reader.write("optics.toml", "width = 128\nheight = 96\nfocal_length_mm = 10\n")
    reader.write("lut.csv", "214")
    Image.new("L", (OPTICS.width, OPTICS.height)).save("flatness.bmp")
    save_plain_twin("twin.safetensors", OPTICS)
    cells = np.zeros((64, 64), np.uint8)
    cells[10:25, 10:25], cells[40:55, 35:50] = 1, 2
    Image.fromarray(cells).save("field_cp_masks.png")


def check(reader):
    assert reader.names["target"].planes == hologen.read_target("cells.json").planes
