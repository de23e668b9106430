from PIL import Image


def prepare(reader):
    reader.instead("YOUR-TOKEN", reader.sign_in().token)


def check(reader):
    assert reader.names["stack"].images.shape == (2, 160, 176)
    with Image.open("phase.png") as phase:
        assert phase.size == (128, 128)
