import tifffile


def prepare(reader):
    reader.sign_in()


def check(reader):
    assert tifffile.imread("plane-0.tif").shape == (160, 176)
